/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pass: one bounded stretch of work on a ring's backlog, with interrupts off
 * and under ring->lock. It takes a snapshot, asks the policy, acts, and repeats
 * until there is nothing to do or its budget is spent. Never in an NMI.
 */
#ifndef ZENPMU_PASS_H
#define ZENPMU_PASS_H

#include "policy.h"
#include "ring.h"

/*
 * Interrupts are off for a whole pass, so it has a budget. The unit is about
 * one instruction, or one byte that is copied. An action goes on until it is
 * done or the budget is spent, and the next pass takes it up where it was.
 */
#define ZENPMU_PASS_BUDGET	32000

enum zenpmu_pass_result {
	ZENPMU_PASS_DONE,
	ZENPMU_PASS_MORE,
	ZENPMU_PASS_ELSEWHERE,	/* what is left needs the ring's CPU */
};

/* The passes of one visit to a ring share it. */
struct zenpmu_pass {
	struct zenpmu_ring *ring;

	/*
	 * From the probe: the reader's system call. A pass clears what it has
	 * seen to.
	 */
	bool is_call;
	enum zenpmu_signal signal;
	enum zenpmu_write write;

	long budget;		/* of each pass, at most ZENPMU_PASS_BUDGET */
	bool hurried;		/* do only what cannot wait until after that call */
	bool cpu_is_held_offline;	/* so any CPU may stand in for the ring's */
	bool ignores_pause;

	enum zenpmu_pass_result result;
	long spent;		/* by all of them */
	bool in_guest;		/* it could not write, in an interrupt of a KVM guest */
	bool delays_rt_task;	/* it ran in an interrupt of a real-time task */
};

void zenpmu_pass_run(struct zenpmu_pass *pass);

#endif
