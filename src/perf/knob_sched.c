// SPDX-License-Identifier: GPL-2.0
/* The test knobs that act when a group goes on or off a CPU. */
#include <linux/cpu.h>

#include <zenpmu/borrow.h>
#include <zenpmu/knob_sched.h>
#include <zenpmu/mux.h>
#include <zenpmu/sample.h>

static struct zenpmu_knob *zenpmu_knob_sched_get(struct perf_event *event,
						 enum zenpmu_knob_id id)
{
	return &zenpmu_event(event)->parent->knob[id];
}

/* A knob on any member acts on the whole group. NULL if none has it set. */
static struct zenpmu_knob *zenpmu_knob_sched_get_group(struct perf_event *event,
						       enum zenpmu_knob_id id)
{
	for (event = zenpmu_first_member(event); event;
	     event = zenpmu_next_member(event)) {
		if (zenpmu_knob_value(zenpmu_knob_sched_get(event, id)))
			return zenpmu_knob_sched_get(event, id);
	}
	return NULL;
}

static int zenpmu_knob_sched_members_on(struct perf_event *event)
{
	int on = 0;

	for (event = zenpmu_first_member(event); event;
	     event = zenpmu_next_member(event))
		on += !!zenpmu_event(event)->counter;
	return on;
}

bool zenpmu_knob_sched_refuses(struct perf_event *event)
{
	struct zenpmu_knob *knob =
		zenpmu_knob_sched_get_group(event, ZENPMU_HOLD_EVICTED);

	if (!knob) {
		knob = zenpmu_knob_sched_get_group(event,
						   ZENPMU_FAIL_START_AFTER);
		if (!knob || zenpmu_knob_sched_members_on(event) <
				     zenpmu_knob_value(knob))
			return false;
	}
	atomic_inc(&knob->acks);
	return true;
}

/*
 * The caller has the event stopped. Otherwise its NMI could produce a sample in
 * the middle of an injected one.
 */
static void zenpmu_knob_sched_inject_pending(struct perf_event *event)
{
	struct zenpmu_knob *knob =
		zenpmu_knob_sched_get(event, ZENPMU_INJECT_SAMPLE);

	lockdep_assert_irqs_disabled();
	while (!event->pending_disable && zenpmu_knob_take(knob)) {
		if (!zenpmu_parent_is_own(zenpmu_event(event)->parent))
			zenpmu_borrow_inject(event);
		else
			zenpmu_sample_accept_here(event, 0);
	}
}

void zenpmu_knob_sched_add(struct perf_event *event)
{
	struct zenpmu_knob *hold =
		zenpmu_knob_sched_get(event, ZENPMU_HOLD_RESIDENT);

	lockdep_assert_irqs_disabled();
	if (zenpmu_knob_value(hold)) {
		zenpmu_event(event)->holds_rotation = true;
		zenpmu_mux_hold(event->pmu);
		atomic_inc(&hold->acks);
	}
	zenpmu_knob_sched_inject_pending(event);
}

void zenpmu_knob_sched_del(struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);

	lockdep_assert_irqs_disabled();
	if (ze->holds_rotation) {
		ze->holds_rotation = false;
		zenpmu_mux_release(event->pmu);
	}
}

static void zenpmu_knob_sched_inject_if_here(void *info)
{
	struct perf_event *event = info;

	if (READ_ONCE(event->oncpu) != smp_processor_id() ||
	    READ_ONCE(event->hw.state) & PERF_HES_STOPPED)
		return;
	event->pmu->stop(event, PERF_EF_UPDATE);
	zenpmu_knob_sched_inject_pending(event);
	event->pmu->start(event, PERF_EF_RELOAD);
}

/* What is left over is injected when the event is next added. */
void zenpmu_knob_sched_inject(struct zenpmu_parent *parent)
{
	int cpu = READ_ONCE(parent->event->oncpu);

	lockdep_assert_held(&zenpmu_parents_lock);
	if (cpu >= 0)
		smp_call_function_single(cpu, zenpmu_knob_sched_inject_if_here,
					 parent->event, true);
}

/*
 * The overflow handler of the dummy event, which is never called. It tells the
 * dummy from other events: unlike an attribute, no user can set it.
 */
static void zenpmu_knob_sched_mark(struct perf_event *event,
				   struct perf_sample_data *data,
				   struct pt_regs *regs)
{
}

bool zenpmu_knob_sched_is_dummy(const struct perf_event *event)
{
	return event->overflow_handler == zenpmu_knob_sched_mark;
}

/*
 * The core exports no way to reschedule a CPU. But for a new pinned event it
 * takes all flexible groups off and adds them again, and add is where the knobs
 * act.
 */
static int zenpmu_knob_sched_open_dummy(const struct pmu *pmu, int cpu)
{
	struct perf_event_attr attr = {
		.type = pmu->type,
		.size = sizeof(attr),
		.pinned = 1,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL,
						 zenpmu_knob_sched_mark, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	return perf_event_release_kernel(event);
}

int zenpmu_knob_sched_reschedule(const struct pmu *pmu, int cpu)
{
	int err = 0;
	int each;

	cpus_read_lock();
	for_each_online_cpu(each) {
		if (!err && (cpu < 0 || cpu == each))
			err = zenpmu_knob_sched_open_dummy(pmu, each);
	}
	cpus_read_unlock();
	return err;
}
