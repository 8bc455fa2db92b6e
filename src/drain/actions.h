/* SPDX-License-Identifier: GPL-2.0 */
/* Carrying out what the policy has decided, under ring->lock. */
#ifndef ZENPMU_ACTIONS_H
#define ZENPMU_ACTIONS_H

#include "backlog.h"

/*
 * Interrupts are off for a whole pass, so it has a budget. The unit is about one
 * instruction, or one byte that is copied. An action goes on until it is done
 * or the budget is spent, and the next pass takes it up where it was.
 */
#define ZENPMU_PASS_BUDGET	32000

struct zenpmu_work {
	struct zenpmu_ring *ring;
	struct zenpmu_backlog *backlog;
	struct zenpmu_snapshot snapshot;
	long budget;
	bool ignores_pause;
};

/*
 * Returns false if it is held up by something that the policy cannot see, and
 * the pass should end. Verbs from ZENPMU_REPLAY_ONE on need the ring's CPU.
 */
bool zenpmu_action_run(struct zenpmu_work *work, struct zenpmu_action action);

#endif
