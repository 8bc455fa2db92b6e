/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of counting events have in common. */
#ifndef TESTS_COUNTING_H
#define TESTS_COUNTING_H

#include <stdbool.h>

#include "check.h"
#include "event.h"
#include "host.h"
#include "work.h"

/* Instructions in a unit of work: enough to make an exec a rounding error. */
#define WORK		50000000LL
#define WORK_ERROR	(WORK / 100)

/* "zenpmu", or $ZENPMU_TESTED: "cpu" puts a test before the in-tree driver. */
const char *tested_pmu(void);

bool has_perfmon_v2(void);
/* What the CPU has, and what the NMI watchdog leaves of that. */
unsigned int hardware_counters(void);
unsigned int free_counters(void);

/* A disabled counting event of the tested PMU, for user mode only. */
struct perf_event_attr user_attr(uint64_t config);
/* Open an event on its own and enable it. */
int event_start(struct perf_event_attr attr, pid_t pid, int cpu);
/* Open one more member of @leader's group: -1 and errno on failure. */
int sibling_try_open(struct perf_event_attr attr, pid_t pid, int cpu,
		     int leader);
int sibling_open(struct perf_event_attr attr, pid_t pid, int cpu, int leader);
/* Has this pinned event lost its place? */
bool event_in_error(int fd);

/* What the event or group gains while the caller retires @instructions. */
struct reading gain_over(int fd, uint64_t instructions);
struct reading reading_since(int fd, const struct reading *before);
/* Did it count, and hold a counter for all the time that it was enabled? */
bool ran_throughout(struct reading reading);

/* @count is that of @units of WORK. */
bool check_work(unsigned int units, uint64_t count, const char *name);
/* In the rig: over @instructions, does @fd count at the model's rate? */
bool counts_truly(int fd, uint64_t instructions);

/* Retire one unit of WORK. */
void work(void);

#endif
