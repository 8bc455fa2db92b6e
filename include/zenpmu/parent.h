/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's records of events. There is one zenpmu_parent for each event
 * that a user opened, and it outlives that event. Its instances are the event
 * and each inherited child. Every instance has a zenpmu_event with a ledger of
 * its own, so that children on many CPUs write no shared cache line.
 *
 * Lock order: the core's ctx->mutex and mmap_lock, zenpmu_parents_lock,
 * parent->lock.
 */
#ifndef ZENPMU_PARENT_H
#define ZENPMU_PARENT_H

#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/xarray.h>

#include <zenpmu/knobs.h>
#include <zenpmu/ledger.h>
#include <zenpmu/period.h>
#include <zenpmu/slices.h>

struct zenpmu_counter;
struct zenpmu_stream;

enum zenpmu_mode {
	ZENPMU_MODE_OWN,	/* it runs on our counters */
	ZENPMU_MODE_BORROW,	/* it named us, and the in-tree driver runs it */
	ZENPMU_MODE_ADOPT,	/* it named another PMU, which runs it */
};

/* How an event came to us. */
struct zenpmu_origin {
	enum zenpmu_mode mode;
	bool steady;		/* it has asked that no sample be merged */
	bool named_us;		/* and not another PMU */
	const char *pmu;	/* that runs it; a name that outlasts the event */
	u64 config;
};

struct zenpmu_parent {
	u64 id;			/* as PERF_EVENT_IOC_ID gives it */
	struct zenpmu_origin origin;
	int cpu;
	pid_t pid;		/* the task observed, or -1 */
	pid_t owner;
	char comm[TASK_COMM_LEN];	/* the owner's */
	bool sampling;
	perf_overflow_handler_t output;	/* if bpf.c has replaced the handler */

	/* Under zenpmu_parents_lock. */
	struct perf_event *event;	/* NULL once it is closed */
	struct zenpmu_stream *stream;	/* while a sampler is open */
	struct list_head closed_entry;
	unsigned long closed_at;	/* its archive's count of opens, then */
	struct zenpmu_knob knob[ZENPMU_NR_KNOBS];

	struct mutex lock;		/* guards the next four */
	struct list_head instances;
	struct zenpmu_slice_sums slices;	/* of freed instances */
	u64 leftover;		/* unfinished periods of freed instances */
	unsigned long nr_leftovers;

	/* The drain's entries, and those of freed instances. */
	struct zenpmu_ledger ledger;
	struct zenpmu_stream_stats stream_stats;
};

/* What the slow check has done about an overflow that had no NMI. */
enum zenpmu_retry {
	ZENPMU_RETRY_NONE,
	ZENPMU_RETRY_WANTED,	/* the stop that follows is to keep its weight */
	ZENPMU_RETRY_ARMED,	/* the next event overflows, and takes it */
};

/* What event->pmu_private points to. */
struct zenpmu_event {
	struct zenpmu_stream *stream;	/* of a sampler that is no child */
	struct zenpmu_counter *counter;	/* from add to del */
	struct zenpmu_parent *parent;
	struct list_head instance_entry;
	bool in_exclusive_group;	/* it counts in zenpmu_nr_exclusive */
	bool holds_rotation;		/* for the hold_resident knob */
	struct zenpmu_slices slices;

	/* The rest is for samplers. */
	u64 unfinished;		/* events that no sample stands for yet */
	u64 armed_at;		/* the counter's value when they were added up */
	u64 due;		/* its value when it overflows */
	u64 stretch;		/* the period that the limits impose, or 0 */
	enum zenpmu_retry retry;
	struct zenpmu_limiter rate;
	struct zenpmu_ledger ledger;

	/* What event->destroy was, if borrowing or adoption has replaced it. */
	void (*wrapped_destroy)(struct perf_event *event);
};

static inline bool zenpmu_parent_is_own(const struct zenpmu_parent *parent)
{
	return parent->origin.mode == ZENPMU_MODE_OWN;
}

static inline struct zenpmu_event *zenpmu_event(const struct perf_event *event)
{
	return event->pmu_private;
}

static inline struct perf_event *zenpmu_parent_event(struct perf_event *event)
{
	return event->parent ?: event;
}

/* A group's members are one circular list. Hold ctx->lock or ctx->mutex. */
static inline struct perf_event *zenpmu_next_in_group(struct perf_event *event)
{
	struct perf_event *next = list_next_entry(event, sibling_list);

	return next == event->group_leader ? NULL : next;
}

/* The first event of @pmu in a group, from @event on. */
static inline struct perf_event *zenpmu_member_from(struct perf_event *event,
						    const struct pmu *pmu)
{
	while (event && event->pmu != pmu)
		event = zenpmu_next_in_group(event);
	return event;
}

static inline struct perf_event *zenpmu_first_member(struct perf_event *event)
{
	return zenpmu_member_from(event->group_leader, event->pmu);
}

static inline struct perf_event *zenpmu_next_member(struct perf_event *event)
{
	return zenpmu_member_from(zenpmu_next_in_group(event), event->pmu);
}

/* Open and lately closed parents, by id. */
extern struct xarray zenpmu_parents;
extern struct mutex zenpmu_parents_lock;

/* All of these may sleep. */
int zenpmu_parent_join(struct perf_event *event,
		       const struct zenpmu_origin *origin);
void zenpmu_parent_leave(struct perf_event *event);
void zenpmu_parent_sum(struct zenpmu_parent *parent,
		       struct zenpmu_ledger *total);
void zenpmu_parent_sum_slices(struct zenpmu_parent *parent,
			      struct zenpmu_slice_sums *total);
void zenpmu_parent_sum_all(struct zenpmu_ledger *total);
int zenpmu_parent_init(void);
void zenpmu_parent_exit(void);

#endif
