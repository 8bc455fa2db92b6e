/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A small model of a ring and its backlog, driven by the real policy as
 * overflow.c, pass.c and actions.c drive it. It has no pointers, so that a copy
 * can be played on in another way. One task lives; a second one exits, and a
 * new one takes its place each time.
 */
#ifndef UNIT_RING_MODEL_H
#define UNIT_RING_MODEL_H

#include <string.h>

#include "../../src/drain/policy.c"
#include "property.h"

#define RING		4096U
#define MAX_WAITING	192
/* The task that never exits. The others count up from 0. */
#define LIVING		0xffff
/* Each entry may be checked, merged, and replayed, by an action of its own. */
#define MAX_ACTIONS	(4 * MAX_WAITING)

struct setup {
	const char *name;
	u32 watermark;
	u32 smallest, largest;	/* records take turns */
	u32 memory;		/* of the backlog; 0 is ample */
	bool no_period;		/* so nothing can be merged, or be at risk */
	bool compresses;	/* so its writes do not tell the ring */
	bool piecemeal;		/* a pass's budget runs out after each entry */
};

struct entry {
	u16 bytes, task;
	bool at_risk;
};

struct model {
	enum zenpmu_state state;
	u64 head, tail, seen_tail;
	u32 waiting, at_risk, gaps, nr_entries;
	bool check_due, compacting, exhausted, at_risk_exhausted;
	u16 nr_exits;
	u32 produced, merged, refused;
	struct entry entries[MAX_WAITING];
};

enum rule {
	COMES_TO_WAIT,
	MERGES_ONLY_WHAT_CANNOT_FIT,
	MERGES_ONLY_FOR_A_CAUSE,
	NO_WORSE_THAN_MAINLINE,
	READER_FINDS_MORE,
	NOTHING_WAITS_BELOW_WATERMARK,
	AT_RISK_BY_NEXT_ROUND,
	ALL_IN_AT_HANG_UP,
	LAST_QUARTER_FREE,
	NR_RULES,
};

static const struct setup *setup;

/* The test's: books that @rule applied, and whether it held. */
static bool judge(enum rule rule, bool held);

static inline u64 fill(const struct model *m)
{
	return m->head - m->tail;
}

static inline bool fits(const struct model *m, u64 bytes)
{
	return fill(m) + bytes < RING;
}

static inline bool is_crowded(const struct model *m)
{
	return setup->memory && m->waiting + m->gaps + 2 * setup->largest > setup->memory;
}

static inline u32 memory_target(void)
{
	return (setup->memory - 2 * setup->largest) / 4 * 3;
}

static inline struct zenpmu_snapshot snapshot(const struct model *m, enum zenpmu_write write)
{
	return (struct zenpmu_snapshot){
		.size = RING,
		.fill = fill(m),
		.watermark = setup->watermark,
		.waiting = m->waiting,
		.at_risk = m->at_risk,
		.oldest = m->nr_entries ? m->entries[0].bytes : 0,
		.largest = setup->largest,
		.write = write,
		.check_due = m->check_due,
		.can_merge = !setup->no_period && m->nr_entries > 1 && !m->exhausted,
		.can_merge_at_risk = !m->at_risk_exhausted,
		.crowded = is_crowded(m),
		.over_target = setup->memory && m->waiting > memory_target(),
		.has_gaps = m->gaps,
		.compacting = m->compacting,
	};
}

static inline void remove_entry(struct model *m, u32 index)
{
	struct entry *entry = &m->entries[index];

	m->waiting -= entry->bytes;
	m->at_risk -= entry->at_risk ? entry->bytes : 0;
	m->gaps += index ? entry->bytes : 0;
	memmove(entry, entry + 1, (--m->nr_entries - index) * sizeof(*entry));
}

/* The first entry from @index on, or the first at risk. nr_entries if none. */
static inline u32 next_entry(const struct model *m, u32 index, bool at_risk)
{
	while (index < m->nr_entries && at_risk && !m->entries[index].at_risk)
		index++;
	return min(index, m->nr_entries);
}

/* Which two are merged is not the policy's concern, so it is the oldest two. */
static inline void merge_to(struct model *m, bool at_risk, u64 target)
{
	judge(MERGES_ONLY_WHAT_CANNOT_FIT, !setup->no_period && !fits(m, m->waiting));
	m->compacting = false;
	while ((at_risk ? m->at_risk : m->waiting) > target) {
		u32 older = next_entry(m, 0, at_risk), newer = next_entry(m, older + 1, at_risk);

		if (newer == m->nr_entries) {
			*(at_risk ? &m->at_risk_exhausted : &m->exhausted) = true;
			return;
		}
		m->merged++;
		remove_entry(m, newer);
		if (setup->piecemeal)
			return;
	}
}

/* Returns whether an entry went in. */
static inline bool replay(struct model *m, struct zenpmu_action action)
{
	bool at_risk = action.verb == ZENPMU_REPLAY_AT_RISK, any = false;

	for (u32 at; (at = next_entry(m, 0, at_risk)) < m->nr_entries;) {
		struct zenpmu_snapshot now = snapshot(m, ZENPMU_WRITE_NONE);

		if (!zenpmu_policy_may_replay(&now, action.bytes, m->entries[at].bytes))
			break;
		judge(NO_WORSE_THAN_MAINLINE, fits(m, m->entries[at].bytes));
		m->head += m->entries[at].bytes;
		remove_entry(m, at);
		any = true;
		if (action.verb == ZENPMU_REPLAY_ONE || setup->piecemeal)
			break;
	}
	/* The policy knows the size of the oldest entry, but of no other. */
	judge(COMES_TO_WAIT, any || (at_risk && !m->entries[0].at_risk));
	return any;
}

static inline void check_tasks(struct model *m)
{
	for (struct entry *entry = m->entries; entry < m->entries + m->nr_entries; entry++) {
		if (entry->at_risk || entry->task >= m->nr_exits)
			continue;
		entry->at_risk = true;
		m->at_risk += entry->bytes;
		m->at_risk_exhausted = false;
	}
	m->check_due = false;
}

/* Returns false if the pass is over. */
static inline bool act(struct model *m, enum zenpmu_write *write)
{
	struct zenpmu_snapshot now = snapshot(m, *write);
	struct zenpmu_action action = zenpmu_policy_action(m->state, &now);

	switch (action.verb) {
	case ZENPMU_WAIT:
		return false;
	case ZENPMU_CHECK_TASKS:
		check_tasks(m);
		break;
	case ZENPMU_COMPACT:
		m->compacting = setup->piecemeal && !m->compacting;
		m->gaps = m->compacting ? m->gaps : 0;
		break;
	case ZENPMU_MERGE_FOR_MEMORY:
		merge_to(m, false, memory_target());
		break;
	case ZENPMU_MERGE_FOR_LAST_READ:
	case ZENPMU_MERGE_AT_RISK:
		merge_to(m, action.verb == ZENPMU_MERGE_AT_RISK, action.bytes);
		break;
	default:
		*write = ZENPMU_WRITE_NONE;
		return replay(m, action);
	}
	return true;
}

static inline void signal_reader(struct model *m, enum zenpmu_signal signal)
{
	m->state = zenpmu_policy_state(m->state, signal, m->nr_entries);
}

static inline void run_pass(struct model *m, enum zenpmu_signal signal,
			    enum zenpmu_write write)
{
	bool has_read = m->seen_tail != m->tail;
	unsigned int actions = 0;

	m->seen_tail = m->tail;
	if (has_read)
		signal_reader(m, ZENPMU_SIGNAL_READ);
	if (has_read || signal == ZENPMU_SIGNAL_ROUND_END)
		m->check_due |= !setup->no_period;
	signal_reader(m, signal);

	while (act(m, &write) && judge(COMES_TO_WAIT, ++actions < MAX_ACTIONS))
		;
	if (m->nr_entries) {
		/* A record at risk that has no room may hold up a smaller one. */
		if (fill(m) <= setup->watermark && (!m->at_risk || fits(m, setup->largest)))
			judge(NOTHING_WAITS_BELOW_WATERMARK, !fits(m, m->entries[0].bytes));
		return;
	}
	signal_reader(m, ZENPMU_SIGNAL_NONE);
	m->gaps = 0;
	m->check_due = false;
	m->compacting = false;
}

/* Returns whether the producer asks for a pass. */
static inline bool overflow(struct model *m, u16 task, u16 bytes)
{
	bool waits = m->nr_entries || !zenpmu_policy_admits(fill(m), setup->watermark,
							    zenpmu_policy_mark(RING),
							    setup->largest);
	bool has_memory = !setup->memory || m->waiting + m->gaps + bytes <= setup->memory;

	m->produced++;
	if (waits && has_memory) {
		m->entries[m->nr_entries++] = (struct entry){ bytes, task, false };
		m->waiting += bytes;
		m->exhausted = false;
	} else if (!m->nr_entries && fits(m, bytes)) {
		m->head += bytes;
	} else {
		m->refused++;
	}
	return waits && (m->nr_entries == 1 || m->seen_tail != m->tail || is_crowded(m));
}

#endif
