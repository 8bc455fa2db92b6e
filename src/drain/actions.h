/* SPDX-License-Identifier: GPL-2.0 */
/* Carrying out what the policy has decided, under ring->lock. */
#ifndef ZENPMU_ACTIONS_H
#define ZENPMU_ACTIONS_H

#include "backlog.h"

struct zenpmu_work {
	struct zenpmu_ring *ring;
	struct zenpmu_backlog *backlog;
	struct zenpmu_snapshot snapshot;
	long budget;		/* what is left of it */
	long fresh_budget;
	bool ignores_pause;
	bool in_guest;		/* a replay was put off for that */
};

/*
 * Returns false if it is held up by something that the policy cannot see, and
 * the pass should end. Verbs from ZENPMU_REPLAY_ONE on need the ring's CPU.
 */
bool zenpmu_action_run(struct zenpmu_work *work, struct zenpmu_action action);

#endif
