/* SPDX-License-Identifier: GPL-2.0 */
/* One run of perf stat, and of the measured command beside it. */
#ifndef ZENPMU_MEASURE_RUN_H
#define ZENPMU_MEASURE_RUN_H

#include "options.h"

struct run_end {
	bool was_interrupted;
	/* The command's, as a shell gives it; -1 if there was none, or we ended it. */
	int status;
};

/*
 * perf writes its records to @fd: as a file, or as a pipe if there are intervals.
 * It goes on until the command ends, or a signal tells us to. @cgroups may be NULL.
 * Returns false if such a signal has come since the run before.
 */
bool run_start(const struct target *target, const char *events,
	       const char *cgroups, int fd);
/* Waits for both. Exits if the command did not start. */
struct run_end run_finish(const struct target *target);

#endif
