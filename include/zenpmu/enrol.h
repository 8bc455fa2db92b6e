/* SPDX-License-Identifier: GPL-2.0 */
/* An event's place in the books, and its stream if it samples. May sleep. */
#ifndef ZENPMU_ENROL_H
#define ZENPMU_ENROL_H

#include <linux/perf_event.h>

int zenpmu_enrol(struct perf_event *event, u64 config);
void zenpmu_unenrol(struct perf_event *event);

#endif
