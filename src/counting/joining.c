// SPDX-License-Identifier: GPL-2.0
/*
 * When a CPU goes offline, the core detaches the groups of its context. Once
 * the CPU is back, the core would still add a member to such a leader, and later
 * free the leader without unlinking that member.
 *
 * event_init refuses a leader that is detached. But the core drops ctx->mutex
 * between event_init and adding the member, and the CPU can go and come back
 * in that time. Hotplug cannot wait for the open, which may need the hotplug
 * lock. So the member is marked, in a way that makes the core refuse it.
 */
#include <linux/cpumask.h>

#include <zenpmu/joining.h>
#include <zenpmu/parent.h>

/* Hotplug leaves a task's context alone. The core sets ctx as it adds one. */
static bool zenpmu_joining_is_exposed(struct perf_event *event)
{
	return !event->hw.target && !READ_ONCE(event->ctx) &&
	       READ_ONCE(event->group_leader) != event;
}

/*
 * The core does not call a driver again before it adds the member. But under
 * ctx->mutex it gives EINVAL to one that wants AUX samples from a leader that
 * has none, and no leader that we can join has any.
 *
 * If the core is past that check, it holds the mutex, and adds the member
 * before it can detach the group. That is safe, and the mark then does nothing:
 * an event with no aux_event gets empty AUX samples, whatever their size.
 */
static void zenpmu_joining_refuse(struct perf_event *event)
{
	WRITE_ONCE(event->attr.aux_sample_size, 1);
}

/*
 * For a member that comes after the walk below, and before the core detaches
 * the group. The CPU was marked as dying before the walk, and
 * zenpmu_parents_lock orders that before this. It cannot have gone and come
 * back since, because event_init holds the mutex of the leader's context.
 */
void zenpmu_joining_begin(struct perf_event *event)
{
	if (zenpmu_joining_is_exposed(event) && cpu_dying(event->cpu))
		zenpmu_joining_refuse(event);
}

void zenpmu_joining_cpu_offline(unsigned int cpu)
{
	struct zenpmu_parent *parent;
	unsigned long id;

	mutex_lock(&zenpmu_parents_lock);
	xa_for_each(&zenpmu_parents, id, parent) {
		/* An adopted event is to fare as it would without us. */
		if (parent->event && parent->cpu == cpu &&
		    parent->origin.mode != ZENPMU_MODE_ADOPT &&
		    zenpmu_joining_is_exposed(parent->event))
			zenpmu_joining_refuse(parent->event);
	}
	mutex_unlock(&zenpmu_parents_lock);
}
