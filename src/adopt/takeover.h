/* SPDX-License-Identifier: GPL-2.0 */
/* Running the in-tree driver's events on our counters. May sleep. */
#ifndef ZENPMU_TAKEOVER_H
#define ZENPMU_TAKEOVER_H

#include "hook.h"

/* Without this, or if it fails, no event is taken over. */
void __init zenpmu_takeover_prepare(void);

/*
 * In the place of that driver's event_init, which it calls if we may not or
 * cannot run @event. After a success, event->pmu says who does.
 */
int zenpmu_takeover_event_init(struct perf_event *event);

#endif
