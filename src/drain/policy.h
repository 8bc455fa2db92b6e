/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What to do next with a ring's backlog. These are pure functions of a state
 * and a snapshot: locks, timers and perf's fields stay with the caller, and the
 * unit tests play every schedule of a reader against them.
 *
 * Much of the policy follows from perf's rounds. perf record copies its rings
 * to the file one after another, and then writes a mark: that is a round. The
 * rings are not in step, so perf report sorts records by time, but only as far
 * as it has to. At each mark it processes whatever is no newer than the newest
 * record of the round before. A task's EXIT record that perf read in round N is
 * thus processed at the end of round N + 1, and perf then forgets the task's
 * name and mappings. An exec or a new mapping replaces them in the same way.
 *
 * Those records are not ours, so they go into the ring at once, and overtake
 * the samples that wait. The samples of such a task are "at risk": they have to
 * be in the ring when perf next reads it, or they are counted without a name.
 * All others may take as many rounds as they need.
 */
#ifndef ZENPMU_POLICY_H
#define ZENPMU_POLICY_H

#include <linux/minmax.h>
#include <linux/types.h>

/* Later states know more of the reader. A read takes each back to HOLDING. */
enum zenpmu_state {
	/* Nothing waits, and samples go straight into the ring. */
	ZENPMU_FLOWING,
	/* Samples wait, and are replayed as the reader makes room. */
	ZENPMU_HOLDING,
	/*
	 * The reader has handled a signal, and may switch files after its next
	 * read.
	 */
	ZENPMU_INTERRUPTED,
	/* A round has ended: the next read is the last for samples at risk. */
	ZENPMU_LAST_ROUND,
	/* The reader has disabled its events, and may not read much longer. */
	ZENPMU_STOPPING,
	/* The reader will read once more, and leave. */
	ZENPMU_LAST_READ,
};

/* What has been seen of the reader. */
enum zenpmu_signal {
	ZENPMU_SIGNAL_NONE,
	ZENPMU_SIGNAL_READ,		/* it has moved the ring's tail */
	ZENPMU_SIGNAL_INTERRUPT,	/* it returns from a signal handler */
	ZENPMU_SIGNAL_ROUND_END,
	ZENPMU_SIGNAL_DISABLE,
	ZENPMU_SIGNAL_ENABLE,
	ZENPMU_SIGNAL_HANG_UP,		/* it has been told to finish */
};

/* Whether the reader is entering write(), and with what. */
enum zenpmu_write {
	ZENPMU_WRITE_NONE,
	ZENPMU_WRITE_COMPRESSED,	/* this ring's data, or another's */
	ZENPMU_WRITE_THIS_RING,
};

/* Sizes are bytes in the ring. */
struct zenpmu_snapshot {
	u64 size, fill;
	u64 watermark;		/* up to here the reader has not been woken */
	u64 waiting;		/* all of the backlog */
	u64 at_risk;		/* the part of it that is */
	u32 oldest, largest;	/* the oldest record; a bound on any record */
	enum zenpmu_write write;
	bool check_due;		/* tasks may have gone since the last look */
	bool can_merge, can_merge_at_risk;
	/* The backlog's memory. */
	bool crowded;		/* is nearly used up */
	bool over_target;	/* would soon be again, even without its gaps */
	bool has_gaps, compacting;
};

enum zenpmu_verb {
	ZENPMU_WAIT,
	ZENPMU_CHECK_TASKS,
	ZENPMU_COMPACT,
	ZENPMU_MERGE_FOR_MEMORY,
	/* Until what waits, or what is at risk, is down to @bytes. */
	ZENPMU_MERGE_FOR_LAST_READ,
	ZENPMU_MERGE_AT_RISK,
	/* While the ring's fill stays within @bytes. These write the ring. */
	ZENPMU_REPLAY_ONE,
	ZENPMU_REPLAY_AT_RISK,
	ZENPMU_REPLAY,
};

struct zenpmu_action {
	enum zenpmu_verb verb;
	u64 bytes;
};

/*
 * Samples fill a ring up to here. The rest is for fork, exec and mmap records.
 */
static inline u64 zenpmu_policy_mark(u64 size)
{
	return size / 4 * 3;
}

/*
 * Whether a record of @bytes may go into the ring, if samples are to fill it no
 * further than @limit. Below the watermark it always may, whatever its size:
 * the reader is not late then, but waits to be called.
 */
static inline bool zenpmu_policy_admits(u64 fill, u64 watermark, u64 limit,
					u64 bytes)
{
	return fill + bytes <= limit || fill <= watermark;
}

/* The same for a waiting record, which must not be offered unless it fits. */
static inline bool zenpmu_policy_may_replay(const struct zenpmu_snapshot *s,
					    u64 limit, u64 bytes)
{
	return s->fill + bytes < s->size &&
	       zenpmu_policy_admits(s->fill, s->watermark, limit, bytes);
}

enum zenpmu_state zenpmu_policy_state(enum zenpmu_state state,
				      enum zenpmu_signal signal, bool waiting);
struct zenpmu_action zenpmu_policy_action(enum zenpmu_state state,
					  const struct zenpmu_snapshot *s);

#endif
