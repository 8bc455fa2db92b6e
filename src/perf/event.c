// SPDX-License-Identifier: GPL-2.0
/* Opening, inheriting, mapping and closing an event. */
#include <linux/module.h>

#include <zenpmu/borrow.h>
#include <zenpmu/claim.h>
#include <zenpmu/config.h>
#include <zenpmu/drain.h>
#include <zenpmu/event.h>
#include <zenpmu/generic.h>
#include <zenpmu/knob_sched.h>
#include <zenpmu/log.h>
#include <zenpmu/parent.h>
#include <zenpmu/track.h>

static void zenpmu_event_destroy(struct perf_event *event)
{
	if (!event->parent)
		zenpmu_claim_put();
	zenpmu_untrack_event(event);
}

/*
 * 6.1 leaves a pointer to our PMU in a task's context, which outlives its
 * events and holds no module reference. Unloading would oops at a later switch.
 */
static void zenpmu_event_pin_module(struct perf_event *event)
{
	static atomic_t pinned;

	if (ZENPMU_SHARED_CONTEXT && event->attach_state & PERF_ATTACH_TASK &&
	    !atomic_xchg(&pinned, 1))
		__module_get(THIS_MODULE);
}

/* -EBUSY if the counters are not to be had, and then @obstacle says why. */
static int zenpmu_event_open_own(struct perf_event *event, u64 config,
				 const char **obstacle)
{
	int err;

	event->hw.config = zenpmu_config_ctl(event, config);
	err = zenpmu_config_check_group(event);
	if (err)
		return err;

	err = zenpmu_claim_get(event->hw.config, obstacle);
	if (err)
		return err;
	err = zenpmu_track_event(event, config);
	if (err) {
		zenpmu_claim_put();
		return err;
	}
	event->destroy = zenpmu_event_destroy;
	zenpmu_event_pin_module(event);
	return 0;
}

static void zenpmu_event_explain_busy(void)
{
	if (!zenpmu_log_is_due())
		return;
	if (READ_ONCE(zenpmu_params.counters) == ZENPMU_COUNTERS_BORROW)
		pr_notice("there is no cpu driver to borrow from: set counters=auto\n");
	else
		pr_notice("the cpu driver holds the counters: switch off the NMI watchdog (sysctl kernel.nmi_watchdog=0) and end other perf users and KVM guests, or set counters=auto\n");
}

/*
 * Hotplug, or on some kernels an exec, has detached the leader. The core would
 * still add a member, and later free the leader without unlinking it.
 */
static bool zenpmu_event_leader_is_detached(struct perf_event *event)
{
	return event->group_leader != event &&
	       !(event->group_leader->attach_state & PERF_ATTACH_GROUP);
}

static int zenpmu_event_open(struct perf_event *event)
{
	bool may_borrow = zenpmu_borrow_is_allowed();
	const char *obstacle = NULL;
	u64 config;
	int err;

	if (zenpmu_event_leader_is_detached(event))
		return -ENODEV;
	err = zenpmu_config_decode(event, &config);
	if (err)
		return err;
	if (may_borrow && zenpmu_borrow_has_group(event))
		return zenpmu_borrow(event, config, "the event's group is cpu's");

	err = zenpmu_event_open_own(event, config, &obstacle);
	if (!obstacle)
		return err;
	if (may_borrow)
		return zenpmu_borrow(event, config, obstacle);
	zenpmu_event_explain_busy();
	return err;
}

/* The parent has been validated, and holds the claim. */
static int zenpmu_event_inherit(struct perf_event *event)
{
	int err = zenpmu_track_event(event, 0);

	if (err)
		return err;
	event->hw.config = event->parent->hw.config;
	event->destroy = zenpmu_event_destroy;
	return 0;
}

int zenpmu_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type &&
	    !zenpmu_generic_serves(&event->attr))
		return -ENOENT;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (zenpmu_knobs_present() && zenpmu_knob_sched_is_dummy(event))
		return 0;
	return event->parent ? zenpmu_event_inherit(event) :
			       zenpmu_event_open(event);
}

void zenpmu_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	if (is_sampling_event(event))
		zenpmu_stream_mapped(zenpmu_event(event)->stream, mm);
}
