/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's record of an event, and of its family: the event that a user
 * opened and all that inherit from it. Each member keeps a ledger of its own,
 * so that a family spread over many CPUs writes no shared cache line.
 *
 * Lock order: the core's ctx->mutex and mmap_lock, zenpmu_families_lock,
 * family->lock.
 */
#ifndef ZENPMU_FAMILY_H
#define ZENPMU_FAMILY_H

#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/xarray.h>

#include <zenpmu/knobs.h>
#include <zenpmu/ledger.h>
#include <zenpmu/period.h>
#include <zenpmu/slices.h>

struct zenpmu_counter;
struct zenpmu_stream;

struct zenpmu_family {
	u64 id;			/* as PERF_EVENT_IOC_ID gives it */
	u64 config;
	int cpu;
	pid_t pid;		/* the task observed, or -1 */
	pid_t owner;
	char comm[TASK_COMM_LEN];	/* the owner's */
	bool sampling;
	bool borrowed;		/* its counter is the in-tree driver's */

	/* Under zenpmu_families_lock. */
	struct perf_event *parent;	/* NULL once it is closed */
	struct list_head closed_entry;
	struct zenpmu_knob knob[ZENPMU_NR_KNOBS];

	struct mutex lock;		/* guards the next four */
	struct list_head members;
	struct zenpmu_moments slices;	/* of members that are gone */
	u64 bequest;		/* unfinished periods of members that are gone */
	unsigned long bequeathers;

	/* The drain's entries, and those of members that are gone. */
	struct zenpmu_ledger ledger;
	struct rcu_head rcu;
};

/* What event->pmu_private points to. */
struct zenpmu_event {
	struct zenpmu_counter *counter;	/* from add to del */
	struct zenpmu_family *family;
	struct list_head member_entry;
	bool holds_rotation;		/* for the hold_resident knob */
	struct zenpmu_slices slices;

	/* The rest is for samplers. */
	struct zenpmu_stream *stream;	/* the parent's */
	u64 unfinished;		/* events that no sample stands for yet */
	u64 armed_at;		/* the counter's value when they were added up */
	u64 due;		/* its value when it overflows */
	u64 stretch;		/* the period that the limits impose, or 0 */
	struct zenpmu_limiter rate;
	struct zenpmu_ledger ledger;
	void (*lender_destroy)(struct perf_event *event);
};

static inline struct zenpmu_event *zenpmu_event(const struct perf_event *event)
{
	return event->pmu_private;
}

static inline struct perf_event *zenpmu_parent(struct perf_event *event)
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

/* Open and lately closed families, by id. */
extern struct xarray zenpmu_families;
extern struct mutex zenpmu_families_lock;

/* All of these may sleep. */
int zenpmu_family_join(struct perf_event *event, u64 config);
void zenpmu_family_leave(struct perf_event *event);
void zenpmu_family_sum(struct zenpmu_family *family,
		       struct zenpmu_ledger *total);
void zenpmu_family_sum_slices(struct zenpmu_family *family,
			      struct zenpmu_moments *total);
void zenpmu_family_sum_all(struct zenpmu_ledger *total);
void zenpmu_family_exit(void);

#endif
