/* SPDX-License-Identifier: GPL-2.0 */
/* A sampler that another driver runs, and whose samples go through the drain. */
#ifndef ZENPMU_WRAP_H
#define ZENPMU_WRAP_H

#include <zenpmu/parent.h>

/*
 * After that driver's event_init has succeeded. @overflow has to call the drain,
 * and @destroy has to call zenpmu_unwrap_event(). A failure changes nothing.
 */
int zenpmu_wrap_event(struct perf_event *event,
		      const struct zenpmu_origin *origin,
		      perf_overflow_handler_t overflow,
		      void (*destroy)(struct perf_event *event));

/* Ends with the other driver's destroy, if it has one. */
void zenpmu_unwrap_event(struct perf_event *event);

#endif
