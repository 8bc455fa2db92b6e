// SPDX-License-Identifier: GPL-2.0
/*
 * The callbacks that put events on a CPU and take them off. The core calls them
 * there, with interrupts off; read and stop may also come from the NMI.
 *
 * Groups need no transactions, which 6.1 would not send us anyway: add only
 * takes a counter, and the last member's add starts them all.
 */
#include <linux/module.h>

#include <zenpmu/borrow.h>
#include <zenpmu/drain.h>
#include <zenpmu/event.h>
#include <zenpmu/generic.h>
#include <zenpmu/log.h>
#include <zenpmu/mux.h>
#include <zenpmu/pmu.h>
#include <zenpmu/sampler.h>
#include <zenpmu/steer.h>
#include <zenpmu/sysfs.h>
#include <zenpmu/watch.h>

static __always_inline bool is_running(const struct perf_event *event)
{
	return !(READ_ONCE(event->hw.state) & PERF_HES_STOPPED);
}

static __always_inline void start(struct zenpmu_cpu *cpu,
				  struct perf_event *event)
{
	struct zenpmu_counter *c = zenpmu_event(event)->counter;

	if (c->sampler) {
		/* It has reached IOC_REFRESH's limit and is being disabled. */
		if (event->pending_disable)
			return;
		zenpmu_log("start", event, ZENPMU_NO_COUNTER);
		zenpmu_sampler_start(cpu, event);
		return;
	}

	zenpmu_log("start", event, ZENPMU_NO_COUNTER);
	zenpmu_counter_run(cpu, c);
	local64_set(&event->hw.prev_count, zenpmu_counter_fold(c));
	/* After the baseline: a sample of the group may read us at any time. */
	WRITE_ONCE(event->hw.state, 0);
}

static __always_inline void stop(struct zenpmu_cpu *cpu,
				 struct perf_event *event, bool is_read)
{
	if (!is_running(event))
		return;

	zenpmu_log("stop", event, ZENPMU_NO_COUNTER);
	if (is_sampling_event(event)) {
		zenpmu_sampler_stop(cpu, event);
		return;
	}
	if (!is_read)
		zenpmu_counter_update(event);
	WRITE_ONCE(event->hw.state, PERF_HES_STOPPED | PERF_HES_UPTODATE);
}

static void zenpmu_pmu_start(struct perf_event *event, int flags)
{
	if (!is_running(event))
		start(this_cpu_ptr(&zenpmu_cpus), event);
}

static void zenpmu_pmu_stop(struct perf_event *event, int flags)
{
	stop(this_cpu_ptr(&zenpmu_cpus), event, false);
}

static void zenpmu_pmu_read(struct perf_event *event)
{
	if (is_running(event))
		zenpmu_counter_update(event);
}

/* The core adds a group's members in order, and passes over disabled ones. */
static __always_inline bool completes_group(struct perf_event *event)
{
	while ((event = zenpmu_next_member(event))) {
		if (event->state > PERF_EVENT_STATE_OFF)
			return false;
	}
	return true;
}

static void start_group(struct zenpmu_cpu *cpu, struct perf_event *last)
{
	struct perf_event *event;

	for (event = zenpmu_first_member(last); event;
	     event = zenpmu_next_member(event)) {
		struct zenpmu_event *ze = zenpmu_event(event);

		if (!ze->counter)
			continue;
		zenpmu_slices_resume(&ze->slices, event);
		start(cpu, event);
		if (READ_ONCE(event->rb))
			perf_event_update_userpage(event);
		if (ze->stream)
			zenpmu_stream_notice(ze->stream, zenpmu_parent(event));
	}
}

static int zenpmu_pmu_add(struct perf_event *event, int flags)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	struct zenpmu_event *ze = zenpmu_event(event);
	struct zenpmu_counter *c;

	if (zenpmu_knobs_present()) {
		if (zenpmu_steer_is_nudge(event))
			return 0;
		if (zenpmu_steer_refuses(event))
			return -EAGAIN;
	}

	zenpmu_watch_before_get();
	c = zenpmu_counter_get(cpu, event);
	if (!c) {
		zenpmu_mux_vary(event->pmu);
		return -EAGAIN;
	}
	WRITE_ONCE(ze->counter, c);
	cpu->read_together = NULL;
	zenpmu_log("allocate", event, c->idx);

	if (zenpmu_knobs_present())
		zenpmu_steer_added(event);
	if (flags & PERF_EF_START && completes_group(event))
		start_group(cpu, event);
	return 0;
}

/*
 * A group that started back to back should end so, but the core works between
 * one del and the next. So the leader's del reads every counting member, and
 * theirs do not read again. If the leader is leaving alone, the core gives the
 * others new leaders, and for them this was one more read.
 */
static void read_group(struct zenpmu_cpu *cpu, struct perf_event *leader)
{
	struct perf_event *event;

	for (event = leader; event; event = zenpmu_next_member(event)) {
		if (is_running(event) && !is_sampling_event(event))
			zenpmu_counter_update(event);
	}
	cpu->read_together = leader;
}

static void zenpmu_pmu_del(struct perf_event *event, int flags)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	struct zenpmu_event *ze = zenpmu_event(event);
	struct zenpmu_counter *c;

	if (zenpmu_knobs_present()) {
		if (zenpmu_steer_is_nudge(event))
			return;
		zenpmu_steer_removed(event);
	}

	if (event == event->group_leader)
		read_group(cpu, event);
	stop(cpu, event, cpu->read_together == event->group_leader);
	/* After the stop, which may have queued one more. */
	if (ze->stream)
		zenpmu_drain_evict(ze->stream);

	c = ze->counter;
	zenpmu_log("release", event, c->idx);
	WRITE_ONCE(ze->counter, NULL);
	zenpmu_counter_put(cpu, c);
	zenpmu_watch_after_put();
	if (READ_ONCE(event->rb))
		perf_event_update_userpage(event);
}

/* No event_idx: a user's RDPMC on a shared counter would show others' counts. */
struct pmu zenpmu_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_hw_context,
	.capabilities	= PERF_PMU_CAP_HETEROGENEOUS_CPUS |
			  PERF_PMU_CAP_MEDIATED_VPMU,
	.event_init	= zenpmu_event_init,
	.event_mapped	= zenpmu_event_mapped,
	.event_unmapped	= zenpmu_event_unmapped,
	.add		= zenpmu_pmu_add,
	.del		= zenpmu_pmu_del,
	.start		= zenpmu_pmu_start,
	.stop		= zenpmu_pmu_stop,
	.read		= zenpmu_pmu_read,
};

static int register_as_cpu(void)
{
	return zenpmu_generic_check_vacancy() ?:
	       perf_pmu_register(&zenpmu_pmu, "cpu", PERF_TYPE_RAW);
}

int zenpmu_pmu_register(void)
{
	int err;

	zenpmu_pmu.attr_groups = zenpmu_sysfs_create();
	if (!zenpmu_pmu.attr_groups)
		return -ENOMEM;
	err = zenpmu_params.primary ? register_as_cpu() :
				      perf_pmu_register(&zenpmu_pmu, "zenpmu", -1);
	if (err) {
		zenpmu_sysfs_free();
		return err;
	}
	zenpmu_borrow_init(&zenpmu_pmu);
	return 0;
}

void zenpmu_pmu_unregister(void)
{
	zenpmu_mux_exit(&zenpmu_pmu);
	perf_pmu_unregister(&zenpmu_pmu);
	zenpmu_borrow_exit();
	zenpmu_sysfs_free();
}
