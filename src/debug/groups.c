// SPDX-License-Identifier: GPL-2.0
/* The `groups` file: who has which counters, and who waits. */
#include <zenpmu/counter.h>
#include <zenpmu/debugfs.h>

static const char *zenpmu_groups_state(const struct perf_event *leader)
{
	switch (leader->state) {
	case PERF_EVENT_STATE_ACTIVE:
		return "resident";
	case PERF_EVENT_STATE_INACTIVE:
		return "evicted";
	case PERF_EVENT_STATE_ERROR:
		return "error";
	default:
		return "off";
	}
}

static void zenpmu_groups_show_members(struct seq_file *m,
				       struct perf_event *leader)
{
	struct perf_event *event;

	for (event = leader; event; event = zenpmu_next_in_group(event))
		seq_printf(m, "%s%llu", event == leader ? " members=" : ",",
			   event->id);
}

static void zenpmu_groups_show_counters(struct seq_file *m,
					struct perf_event *event)
{
	const char *separator = "";
	unsigned long slots = 0;
	unsigned int idx;

	for (; event; event = zenpmu_next_member(event)) {
		struct zenpmu_counter *c = zenpmu_event(event)->counter;

		if (c)
			slots |= c->slots;
	}

	seq_puts(m, slots ? " counters=" : " counters=-");
	for_each_set_bit(idx, &slots, ZENPMU_MAX_COUNTERS) {
		seq_printf(m, "%s%u", separator, idx);
		separator = ",";
	}
}

/* The core adds to an event's times only when it switches or is read. */
static u64 zenpmu_groups_time_not_added(const struct perf_event *leader)
{
#ifdef CONFIG_CGROUP_PERF
	/*
	 * A cgroup's event runs on the cgroup's clock, not on the context's.
	 * Its times are shown as the core last updated them.
	 */
	if (leader->cgrp)
		return 0;
#endif
	if (leader->state < PERF_EVENT_STATE_INACTIVE || !leader->ctx->is_active)
		return 0;
	return max_t(s64, zenpmu_context_time(leader->ctx) - leader->tstamp, 0);
}

static void zenpmu_groups_show_times(struct seq_file *m,
				     const struct perf_event *leader)
{
	bool resident = leader->state == PERF_EVENT_STATE_ACTIVE;
	u64 since = zenpmu_groups_time_not_added(leader);

	seq_printf(m, " time_enabled=%llu time_running=%llu",
		   leader->total_time_enabled + since,
		   leader->total_time_running + (resident ? since : 0));
}

static void zenpmu_groups_show_line(struct seq_file *m,
				    struct zenpmu_parent *parent)
{
	struct perf_event *leader = parent->event->group_leader;

	lockdep_assert_held(&leader->ctx->lock);
	seq_printf(m, "id=%llu owner=%d cpu=%d pid=%d state=%s", leader->id,
		   parent->owner, parent->cpu, parent->pid,
		   zenpmu_groups_state(leader));
	zenpmu_groups_show_members(m, leader);
	zenpmu_groups_show_counters(m, parent->event);
	zenpmu_groups_show_times(m, leader);
	zenpmu_debugfs_show_comm(m, parent->comm);
}

void zenpmu_groups_show(struct seq_file *m, struct zenpmu_parent *parent)
{
	struct perf_event *event = parent->event;
	struct perf_event_context *ctx;

	/*
	 * The event may be closing. Its destroy takes this lock to clear
	 * parent->event, and the core drops the event's context only after
	 * destroy, so both stay valid while we hold it.
	 */
	lockdep_assert_held(&zenpmu_parents_lock);
	ctx = event && zenpmu_parent_is_own(parent) ? READ_ONCE(event->ctx) : NULL;
	if (!ctx)
		return;

	/*
	 * The group may be followed only under ctx->lock, and only while the
	 * event is attached to it: afterwards its leader may have been freed.
	 */
	raw_spin_lock_irq(&ctx->lock);
	if (event->attach_state & PERF_ATTACH_GROUP &&
	    zenpmu_first_member(event) == event)
		zenpmu_groups_show_line(m, parent);
	raw_spin_unlock_irq(&ctx->lock);
}
