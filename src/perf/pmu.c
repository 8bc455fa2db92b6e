// SPDX-License-Identifier: GPL-2.0
/*
 * The callbacks that put events on a CPU and take them off. The core calls them
 * there, with interrupts off; read and stop may also come from the NMI.
 *
 * Groups need no transactions, which 6.1 would not send us anyway: add only
 * takes a counter, and the last member's add starts them all. pmu_disable stops
 * no counter either. It only tells us where an operation of the core begins.
 */
#include <linux/module.h>

#include <zenpmu/borrow.h>
#include <zenpmu/context.h>
#include <zenpmu/drain.h>
#include <zenpmu/event.h>
#include <zenpmu/generic.h>
#include <zenpmu/knob_sched.h>
#include <zenpmu/log.h>
#include <zenpmu/mux.h>
#include <zenpmu/pmu.h>
#include <zenpmu/precise.h>
#include <zenpmu/sampler.h>
#include <zenpmu/sysfs.h>
#include <zenpmu/watch.h>

static __always_inline bool
zenpmu_pmu_is_running(const struct perf_event *event)
{
	return !(READ_ONCE(event->hw.state) & PERF_HES_STOPPED);
}

static __always_inline bool zenpmu_pmu_is_mapped(const struct perf_event *event)
{
	/* Only a hint: the core looks again, under RCU. */
	return data_race(event->rb);
}

static __always_inline void zenpmu_pmu_update_userpage(struct perf_event *event)
{
	if (unlikely(zenpmu_pmu_is_mapped(event)))
		perf_event_update_userpage(event);
}

static __always_inline void zenpmu_pmu_start_counting(struct zenpmu_cpu *cpu,
						      struct perf_event *event,
						      struct zenpmu_counter *c,
						      u64 reading)
{
	zenpmu_log("start", event, ZENPMU_NO_COUNTER);
	zenpmu_counter_run(cpu, c);
	local64_set(&event->hw.prev_count, zenpmu_counter_value_in(c, reading));
	/* After the baseline: a sample of the group may read us at any time. */
	WRITE_ONCE(event->hw.state, 0);
}

static void zenpmu_pmu_start_sampling(struct zenpmu_cpu *cpu,
				      struct perf_event *event)
{
	/* It has reached IOC_REFRESH's limit and is being disabled. */
	if (event->pending_disable)
		return;
	zenpmu_log("start", event, ZENPMU_NO_COUNTER);
	zenpmu_sampler_start(cpu, event);
}

static __always_inline void zenpmu_pmu_mark_stopped(struct perf_event *event)
{
	if (zenpmu_log_is_on() && zenpmu_pmu_is_running(event))
		zenpmu_log("stop", event, ZENPMU_NO_COUNTER);
	WRITE_ONCE(event->hw.state, PERF_HES_STOPPED | PERF_HES_UPTODATE);
}

static void zenpmu_pmu_start(struct perf_event *event, int flags)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);

	if (zenpmu_pmu_is_running(event))
		return;
	if (is_sampling_event(event))
		zenpmu_pmu_start_sampling(cpu, event);
	else
		zenpmu_pmu_start_counting(cpu, event,
					  zenpmu_event(event)->counter,
					  zenpmu_counter_new_reading(cpu));
}

static noinline void zenpmu_pmu_stop(struct perf_event *event, int flags)
{
	if (!zenpmu_pmu_is_running(event))
		return;
	if (is_sampling_event(event)) {
		zenpmu_log("stop", event, ZENPMU_NO_COUNTER);
		zenpmu_sampler_stop(this_cpu_ptr(&zenpmu_cpus), event);
	} else {
		zenpmu_counter_update(event, ZENPMU_COUNTING);
		zenpmu_pmu_mark_stopped(event);
	}
}

static void zenpmu_pmu_read(struct perf_event *event)
{
	/* Another PMU's NMI, or a tracepoint, can read during a self-test. */
	if (!zenpmu_pmu_is_running(event) ||
	    __this_cpu_read(zenpmu_watches.unreadable))
		return;
	if (is_sampling_event(event))
		zenpmu_counter_update(event, ZENPMU_SAMPLING);
	else
		zenpmu_counter_update(event, ZENPMU_COUNTING);
}

/* The core adds a group's members in order, and passes over disabled ones. */
static __always_inline bool zenpmu_pmu_completes_group(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;

	while ((event = list_next_entry(event, sibling_list)) != leader) {
		if (event->pmu == &zenpmu_pmu &&
		    event->state > PERF_EVENT_STATE_OFF)
			return false;
	}
	return true;
}

/*
 * The reading at which a group starts or stops. An earlier one will do only if
 * it has all of the group's counters. Members that took their values from
 * different readings would count different stretches of kernel code.
 */
static __always_inline u64 zenpmu_pmu_choose_reading(struct zenpmu_cpu *cpu,
						     struct perf_event *leader)
{
	struct perf_event *event = leader;
	u64 reading = 0;

	do {
		if (likely(event->pmu == &zenpmu_pmu &&
			   zenpmu_event(event)->counter)) {
			u64 last = zenpmu_event(event)->counter->reading;

			if (reading ? last != reading : last < cpu->first_reusable)
				return zenpmu_counter_new_reading(cpu);
			reading = last;
		}
		event = list_next_entry(event, sibling_list);
	} while (event != leader);
	return reading;
}

static __always_inline void zenpmu_pmu_start_member(struct zenpmu_cpu *cpu,
						    struct perf_event *event,
						    u64 reading)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	struct zenpmu_counter *c = ze->counter;

	if (unlikely(!c))
		return;
	zenpmu_slices_resume(&ze->slices, event);
	if (likely(!is_sampling_event(event))) {
		zenpmu_pmu_start_counting(cpu, event, c, reading);
	} else {
		zenpmu_pmu_start_sampling(cpu, event);
		zenpmu_drain_sched_in(event);
	}
	zenpmu_pmu_update_userpage(event);
}

/* Out of line, as is zenpmu_pmu_read_group(): the other members save fewer registers. */
static noinline void zenpmu_pmu_start_group(struct perf_event *leader)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	u64 reading = zenpmu_pmu_choose_reading(cpu, leader);
	struct perf_event *event = leader;

	cpu->read_together = NULL;
	do {
		if (likely(event->pmu == &zenpmu_pmu))
			zenpmu_pmu_start_member(cpu, event, reading);
		event = list_next_entry(event, sibling_list);
	} while (event != leader);
}

static __always_inline void zenpmu_pmu_allocate(struct zenpmu_cpu *cpu,
						struct perf_event *event,
						struct zenpmu_counter *c)
{
	zenpmu_counter_get(cpu, c);
	WRITE_ONCE(zenpmu_event(event)->counter, c);
}

static __always_inline int zenpmu_pmu_finish_add(struct perf_event *event,
						 int flags)
{
	if (zenpmu_pmu_completes_group(event) && flags & PERF_EF_START)
		zenpmu_pmu_start_group(event->group_leader);
	return 0;
}

static noinline int zenpmu_pmu_add_slow(struct perf_event *event, int flags)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	struct zenpmu_counter *c;

	if (zenpmu_knobs_present()) {
		if (zenpmu_knob_sched_is_dummy(event))
			return 0;
		if (zenpmu_knob_sched_refuses(event))
			goto refuse;
	}

	zenpmu_watch_before_get();
	c = cpu->slot[event->hw.idx];
	if (!zenpmu_counter_take_back(cpu, c, event))
		c = zenpmu_counter_find(cpu, event);
	if (!c) {
		zenpmu_mux_vary(event->pmu);
		goto refuse;
	}
	zenpmu_pmu_allocate(cpu, event, c);
	zenpmu_log("allocate", event, c->idx);
	if (zenpmu_knobs_present())
		zenpmu_knob_sched_add(event);
	return zenpmu_pmu_finish_add(event, flags);

refuse:
	/* The core disables a pinned group now; see zenpmu_pmu_disable(). */
	zenpmu_counter_end_reuse();
	return -EAGAIN;
}

static __always_inline bool zenpmu_pmu_is_debugged(void)
{
	return zenpmu_log_is_on() || zenpmu_knobs_present();
}

/* At a switch or a rotation, a counting event gets its last counter back. */
static int zenpmu_pmu_add(struct perf_event *event, int flags)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	struct zenpmu_counter *c = cpu->slot[event->hw.idx];

	if (zenpmu_pmu_is_debugged() || unlikely(!zenpmu_watch_is_running()) ||
	    !zenpmu_counter_take_back(cpu, c, event))
		return zenpmu_pmu_add_slow(event, flags);
	zenpmu_pmu_allocate(cpu, event, c);
	return zenpmu_pmu_finish_add(event, flags);
}

/*
 * A group that started back to back should end so, but the core works between
 * one del and the next. So the leader's del reads every counting member, and
 * theirs do not read again. If the leader is leaving alone, the core gives the
 * others new leaders, and for them this was one more read.
 */
static noinline void zenpmu_pmu_read_group(struct perf_event *leader)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	u64 reading = zenpmu_pmu_choose_reading(cpu, leader);
	struct perf_event *event = leader;

	do {
		if (likely(event->pmu == &zenpmu_pmu &&
			   zenpmu_pmu_is_running(event) &&
			   !is_sampling_event(event))) {
			struct zenpmu_counter *c = zenpmu_event(event)->counter;
			u64 value = zenpmu_counter_value_in(c, reading);

			zenpmu_counter_update_to(event, value);
		}
		event = list_next_entry(event, sibling_list);
	} while (event != leader);
	cpu->read_together = leader;
}

static noinline void zenpmu_pmu_evict_sampler(struct perf_event *event)
{
	zenpmu_pmu_stop(event, PERF_EF_UPDATE);
	/* After the stop, which may have queued one more. */
	zenpmu_drain_sched_out(event);
	/* The core disables it after this del; see zenpmu_pmu_disable(). */
	if (event->pending_disable)
		zenpmu_counter_end_reuse();
}

static __always_inline void zenpmu_pmu_release(struct perf_event *event,
					       bool sampling)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	struct zenpmu_counter *c = zenpmu_event(event)->counter;

	WRITE_ONCE(zenpmu_event(event)->counter, NULL);
	zenpmu_counter_put(cpu, c);
	if (sampling)
		zenpmu_counter_put_sampler(cpu, c);
	zenpmu_watch_after_put();
}

static __always_inline bool zenpmu_pmu_was_read(struct perf_event *event)
{
	return !is_sampling_event(event) &&
	       event->group_leader == __this_cpu_read(zenpmu_cpus.read_together);
}

static noinline void zenpmu_pmu_del_slow(struct perf_event *event)
{
	if (zenpmu_knobs_present()) {
		if (zenpmu_knob_sched_is_dummy(event))
			return;
		zenpmu_knob_sched_del(event);
	}

	if (event == event->group_leader)
		zenpmu_pmu_read_group(event);
	if (zenpmu_pmu_was_read(event))
		zenpmu_pmu_mark_stopped(event);
	else if (is_sampling_event(event))
		zenpmu_pmu_evict_sampler(event);
	else
		zenpmu_pmu_stop(event, PERF_EF_UPDATE);

	zenpmu_log("release", event, zenpmu_event(event)->counter->idx);
	zenpmu_pmu_release(event, is_sampling_event(event));
	zenpmu_pmu_update_userpage(event);
}

/* Most events are members whose leader's del has read them. */
static void zenpmu_pmu_del(struct perf_event *event, int flags)
{
	if (zenpmu_pmu_is_debugged() ||
	    unlikely(event == event->group_leader ||
		     !zenpmu_pmu_was_read(event) || zenpmu_pmu_is_mapped(event))) {
		zenpmu_pmu_del_slow(event);
		return;
	}
	WRITE_ONCE(event->hw.state, PERF_HES_STOPPED | PERF_HES_UPTODATE);
	zenpmu_pmu_release(event, false);
}

/*
 * The core brackets a switch, a rotation or the like with these two calls, and
 * keeps interrupts off between them. Readings may be reused for that long. On
 * Linux 6.1 the outer calls go to the in-tree driver, and ours span one event.
 *
 * But a cgroup switch enables only the PMUs that still have a cgroup event. If
 * it has disabled our last one, neither call comes again on this CPU. So reuse
 * also ends where the core is about to disable an event: when add refuses one,
 * and when del finds one at its limit. Over exclusive groups the core decides
 * without asking us, so nothing is reused while one is open. What it does to a
 * group's software events we cannot see; after that, the slow check ends reuse.
 */
static void zenpmu_pmu_disable(struct pmu *pmu)
{
	if (likely(!atomic_read(&zenpmu_nr_exclusive)))
		zenpmu_counter_begin_reuse();
}

static void zenpmu_pmu_enable(struct pmu *pmu)
{
	zenpmu_counter_end_reuse();
}

/* Without these three, the core would disable the PMU once more for each group. */
static void zenpmu_pmu_start_txn(struct pmu *pmu, unsigned int flags)
{
}

static int zenpmu_pmu_commit_txn(struct pmu *pmu)
{
	return 0;
}

static void zenpmu_pmu_cancel_txn(struct pmu *pmu)
{
}

/* No event_idx: a user's RDPMC on a shared counter would show others' counts. */
struct pmu zenpmu_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_hw_context,
	.capabilities	= PERF_PMU_CAP_HETEROGENEOUS_CPUS |
			  PERF_PMU_CAP_MEDIATED_VPMU,
	.pmu_enable	= zenpmu_pmu_enable,
	.pmu_disable	= zenpmu_pmu_disable,
	.event_init	= zenpmu_event_init,
	.event_mapped	= zenpmu_event_mapped,
	.add		= zenpmu_pmu_add,
	.del		= zenpmu_pmu_del,
	.start		= zenpmu_pmu_start,
	.stop		= zenpmu_pmu_stop,
	.read		= zenpmu_pmu_read,
	.start_txn	= zenpmu_pmu_start_txn,
	.commit_txn	= zenpmu_pmu_commit_txn,
	.cancel_txn	= zenpmu_pmu_cancel_txn,
};

static int zenpmu_pmu_register_as_cpu(void)
{
	return zenpmu_generic_check_vacancy() ?:
	       perf_pmu_register(&zenpmu_pmu, "cpu", PERF_TYPE_RAW);
}

int __init zenpmu_pmu_register(void)
{
	int err;

	zenpmu_borrow_init(&zenpmu_pmu);
	zenpmu_precise_init();
	zenpmu_pmu.attr_groups = zenpmu_sysfs_create();
	if (!zenpmu_pmu.attr_groups)
		return -ENOMEM;
	err = zenpmu_params.primary ?
		      zenpmu_pmu_register_as_cpu() :
		      perf_pmu_register(&zenpmu_pmu, "zenpmu", -1);
	if (err)
		zenpmu_sysfs_free();
	return err;
}

void zenpmu_pmu_unregister(void)
{
	zenpmu_context_wait_unused(&zenpmu_pmu);
	zenpmu_mux_exit(&zenpmu_pmu);
	perf_pmu_unregister(&zenpmu_pmu);
	zenpmu_borrow_exit();
	zenpmu_sysfs_free();
}
