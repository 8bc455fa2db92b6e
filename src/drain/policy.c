// SPDX-License-Identifier: GPL-2.0
/* When waiting samples are replayed, and when they are merged. */
#include "policy.h"

/* The core may put a LOST record of up to this size ahead of any other. */
#define LOST_RECORD_BYTES 72

#define zenpmu_do(verb, bytes) ((struct zenpmu_action){ verb, bytes })

enum zenpmu_state zenpmu_policy_state(enum zenpmu_state state,
				      enum zenpmu_signal signal, bool waiting)
{
	switch (signal) {
	case ZENPMU_SIGNAL_READ:
	case ZENPMU_SIGNAL_ENABLE:
		state = ZENPMU_HOLDING;
		break;
	case ZENPMU_SIGNAL_INTERRUPT:
		state = max(state, (enum zenpmu_state)ZENPMU_INTERRUPTED);
		break;
	case ZENPMU_SIGNAL_ROUND_END:
		state = max(state, (enum zenpmu_state)ZENPMU_LAST_ROUND);
		break;
	case ZENPMU_SIGNAL_DISABLE:
		state = max(state, (enum zenpmu_state)ZENPMU_STOPPING);
		break;
	case ZENPMU_SIGNAL_HANG_UP:
		return ZENPMU_LAST_READ;
	case ZENPMU_SIGNAL_NONE:
		break;
	}

	/* These last while nothing waits, for a sample that is on its way. */
	if (state >= ZENPMU_STOPPING)
		return state;
	if (!waiting)
		return ZENPMU_FLOWING;
	return state == ZENPMU_FLOWING ? ZENPMU_HOLDING : state;
}

static u64 zenpmu_policy_room(const struct zenpmu_snapshot *s, u64 limit)
{
	return limit - min(limit, s->fill);
}

/* Then mainline's driver would have lost nothing, and we must merge nothing. */
static bool zenpmu_policy_all_fits(const struct zenpmu_snapshot *s)
{
	return s->fill + s->waiting < s->size;
}

/* How far samples may fill the ring. */
static u64 zenpmu_policy_limit(enum zenpmu_state state,
			       const struct zenpmu_snapshot *s)
{
	u64 mark = zenpmu_policy_mark(s->size);

	/*
	 * There may be no other read, so use the ring as mainline would have.
	 * But leave room for the one record that has to follow at its write.
	 */
	if (state >= ZENPMU_STOPPING)
		return max(mark, s->size - min(s->size, s->largest + 1ULL));
	/*
	 * perf stalled in mid-round, after it had passed this ring. The room
	 * that its next read makes will come too late for the samples at risk.
	 */
	if (state == ZENPMU_LAST_ROUND && s->at_risk && s->fill > mark / 2)
		return s->size / 16 * 15;
	return mark;
}

/*
 * A reader leaves when it finds the ring empty, and perf makes no system call
 * between moving the tail and looking at the head. So while it writes out what
 * it has read, one more record has to go in. A write that may be another ring's
 * gets only a part of the room, or the one that matters would find none left.
 */
static u64 zenpmu_policy_write_limit(const struct zenpmu_snapshot *s, u64 limit)
{
	if (s->write == ZENPMU_WRITE_THIS_RING)
		return s->size;
	return max(limit + s->largest, s->size / 8 * 7);
}

static struct zenpmu_action
zenpmu_policy_replay(const struct zenpmu_snapshot *s, enum zenpmu_verb verb,
		     u64 limit)
{
	if (!zenpmu_policy_may_replay(s, limit, s->oldest))
		return zenpmu_do(ZENPMU_WAIT, 0);
	return zenpmu_do(verb, limit);
}

/*
 * What is at risk has to reach the reader in one ringful. It is merged down to
 * that while the reader is still away, and goes ahead of the other samples.
 */
static struct zenpmu_action
zenpmu_policy_at_risk(enum zenpmu_state state, const struct zenpmu_snapshot *s,
		      u64 limit)
{
	u64 target = state == ZENPMU_LAST_ROUND ? zenpmu_policy_room(s, limit) :
						  limit;

	if (s->at_risk > target && zenpmu_policy_all_fits(s))
		return zenpmu_do(ZENPMU_REPLAY, s->size);
	if (s->at_risk > target && target >= s->oldest && s->can_merge_at_risk)
		return zenpmu_do(ZENPMU_MERGE_AT_RISK, target);
	/*
	 * The oldest record may be another task's, and larger than all of
	 * these.
	 */
	if (s->at_risk <= zenpmu_policy_room(s, limit))
		return zenpmu_do(ZENPMU_REPLAY_AT_RISK, limit);
	return zenpmu_policy_replay(s, ZENPMU_REPLAY_AT_RISK, limit);
}

struct zenpmu_action zenpmu_policy_action(enum zenpmu_state state,
					  const struct zenpmu_snapshot *s)
{
	u64 limit = zenpmu_policy_limit(state, s);
	u64 last_room = zenpmu_policy_room(s, s->size - LOST_RECORD_BYTES - 1);
	struct zenpmu_action action;

	if (!s->waiting)
		return zenpmu_do(ZENPMU_WAIT, 0);

	if (s->write) {
		action = zenpmu_policy_replay(s, ZENPMU_REPLAY_ONE,
					      zenpmu_policy_write_limit(s,
									limit));
		if (action.verb != ZENPMU_WAIT)
			return action;
	}

	if (zenpmu_policy_all_fits(s) &&
	    (state == ZENPMU_INTERRUPTED || state >= ZENPMU_STOPPING ||
	     s->crowded))
		return zenpmu_do(ZENPMU_REPLAY, s->size);
	if (state == ZENPMU_LAST_READ && s->can_merge && last_room >= s->oldest)
		return zenpmu_do(ZENPMU_MERGE_FOR_LAST_READ, last_room);

	/* Merge only as much as a replay cannot make room for. */
	if (s->crowded && !s->at_risk && !s->check_due &&
	    zenpmu_policy_may_replay(s, limit, s->oldest))
		return zenpmu_do(ZENPMU_REPLAY, limit);
	if (s->compacting)
		return zenpmu_do(ZENPMU_COMPACT, 0);
	if (s->crowded && s->over_target && s->can_merge)
		return zenpmu_do(ZENPMU_MERGE_FOR_MEMORY, 0);
	if (s->crowded && s->has_gaps)
		return zenpmu_do(ZENPMU_COMPACT, 0);

	if (s->check_due)
		return zenpmu_do(ZENPMU_CHECK_TASKS, 0);
	if (s->at_risk)
		return zenpmu_policy_at_risk(state, s, limit);
	return zenpmu_policy_replay(s, ZENPMU_REPLAY, limit);
}
