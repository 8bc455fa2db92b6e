/* SPDX-License-Identifier: GPL-2.0 */
/* The event codes that the in-tree driver gives to perf's generic events. */
#ifndef ZENPMU_ENCODING_H
#define ZENPMU_ENCODING_H

#include "hook.h"

/* Asks that driver, which has to be able to reserve the counters. May sleep. */
int __init zenpmu_encoding_learn(const struct zenpmu_hook *cpu);

/*
 * The code that it would count for a generic, cache or raw event, in config's
 * bits; or the error that it would give.
 */
int zenpmu_encoding_find(const struct perf_event_attr *attr, u64 *config);

#endif
