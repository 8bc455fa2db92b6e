/* SPDX-License-Identifier: GPL-2.0 */
/* What an event's attributes ask of a counter, and what is refused. */
#ifndef ZENPMU_CONFIG_H
#define ZENPMU_CONFIG_H

#include <linux/perf_event.h>

#include <zenpmu/attr.h>

/* Checks @event, and gives the event code that it names, in config's bits. */
int zenpmu_config_decode(struct perf_event *event, u64 *config);

/* Whether it asks for what only the in-tree driver can do with a counter. */
bool zenpmu_config_needs_cpu(struct perf_event *event);

/*
 * The same checks for an event that named cpu, and whose code is known. What
 * cpu ignores is ignored, and what only cpu can do gets EOPNOTSUPP.
 */
int zenpmu_config_check_taken(struct perf_event *event, u64 config);

/*
 * The core refuses these after event_init, and then drops the module of the PMU
 * that it called. So an event that has them must not change its PMU.
 */
bool zenpmu_config_has_vector_regs(const struct perf_event_attr *attr);

/* The control value for that code under @event's attributes. */
u64 zenpmu_config_ctl(struct perf_event *event, u64 config);

/* Whether @event, with hw.config set, can ever run with its group. */
int zenpmu_config_check_group(struct perf_event *event);

#endif
