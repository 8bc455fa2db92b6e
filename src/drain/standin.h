/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core exports neither the routine that fills in a sample nor the one that
 * writes a record. But an event's overflow handler runs both, for whichever
 * event it is given. A stand-in is a struct perf_event that exists only to be
 * given to it, with the few fields that those routines read. The core has never
 * heard of it, so it is in no context and never scheduled.
 *
 * Each CPU has its own, and uses them with interrupts off.
 */
#ifndef ZENPMU_STANDIN_H
#define ZENPMU_STANDIN_H

#include <linux/percpu.h>
#include <linux/perf_event.h>

struct zenpmu_replay;

struct zenpmu_standins {
	/* With no ring, to fill in a sample: outside an NMI, and in one. */
	struct perf_event prepare[2];
	/* With a ring that it is lent, to write a record. Never in an NMI. */
	struct perf_event output;
	struct zenpmu_replay *replay;	/* that @output is writing */
};

extern struct zenpmu_standins __percpu *zenpmu_standins;

int zenpmu_standin_init(void);
void zenpmu_standin_exit(void);

#endif
