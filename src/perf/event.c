// SPDX-License-Identifier: GPL-2.0
/* Opening, inheriting, mapping and closing an event. */
#include <linux/module.h>

#include <zenpmu/borrow.h>
#include <zenpmu/bpf.h>
#include <zenpmu/claim.h>
#include <zenpmu/config.h>
#include <zenpmu/drain.h>
#include <zenpmu/event.h>
#include <zenpmu/generic.h>
#include <zenpmu/joining.h>
#include <zenpmu/knob_sched.h>
#include <zenpmu/kvm.h>
#include <zenpmu/log.h>
#include <zenpmu/parent.h>
#include <zenpmu/precise.h>
#include <zenpmu/track.h>

atomic_t zenpmu_nr_exclusive __read_mostly;

static void zenpmu_event_destroy(struct perf_event *event)
{
	if (zenpmu_event(event)->in_exclusive_group)
		atomic_dec(&zenpmu_nr_exclusive);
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
				 bool named_us, const char **obstacle)
{
	const struct zenpmu_origin origin = {
		.mode = ZENPMU_MODE_OWN,
		.steady = named_us && event->attr.config1 & ZENPMU_STEADY,
		.named_us = named_us,
		.pmu = event->pmu->name,
		.config = config,
	};
	int err;

	event->hw.config = zenpmu_config_ctl(event, config);
	err = zenpmu_config_check_group(event);
	if (err)
		return err;

	err = zenpmu_claim_get(event->hw.config, obstacle);
	if (err)
		return err;
	err = zenpmu_track_event(event, &origin);
	if (err) {
		zenpmu_claim_put();
		return err;
	}
	if (is_sampling_event(event))
		zenpmu_bpf_prepare(event);
	if (event->group_leader->attr.exclusive) {
		zenpmu_event(event)->in_exclusive_group = true;
		atomic_inc(&zenpmu_nr_exclusive);
	}
	event->destroy = zenpmu_event_destroy;
	zenpmu_event_pin_module(event);
	return 0;
}

static void zenpmu_event_explain_busy(const char *obstacle)
{
	if (!zenpmu_log_is_due())
		return;
	if (zenpmu_kvm_mediates_pmu())
		pr_notice("the counters are refused, because %s: set counters=auto\n",
			  obstacle);
	else if (READ_ONCE(zenpmu_params.counters) == ZENPMU_COUNTERS_BORROW)
		pr_notice("there is no cpu driver to borrow from: set counters=auto\n");
	else
		pr_notice("the cpu driver holds the counters: run 'zenpmu adopt all', which names whoever else has them, or set counters=auto\n");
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

/* adopt=samples promises to disturb nobody, and cpu runs all that we can. */
static bool zenpmu_event_leaves_counters_to_cpu(void)
{
	return READ_ONCE(zenpmu_params.adopt) == ZENPMU_ADOPT_SAMPLES &&
	       !zenpmu_claim_is_held();
}

/* With EOPNOTSUPP, perf tells its user that the hardware lacks the feature. */
static int zenpmu_event_open_on_cpu(struct perf_event *event, u64 config)
{
	const char *what = has_branch_stack(event) ? "a branch stack" : "sigtrap";
	const char *why = "zenpmu may not borrow: it is primary, or counters=own";
	int err;

	if (zenpmu_borrow_is_allowed()) {
		err = zenpmu_claim_is_held() ? -EBUSY :
		      zenpmu_borrow(event, config, "only cpu has what the event asks for");
		if (err == -EBUSY)
			why = "zenpmu holds the counters for other events";
		else if (err == -EOPNOTSUPP)
			why = "it has none of that kind on this CPU";
		else
			return err;
	}
	if (zenpmu_log_is_due())
		pr_notice("an event with %s is refused: it needs the cpu driver, and %s\n",
			  what, why);
	return -EOPNOTSUPP;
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
	if (event->attr.precise_ip)
		return zenpmu_precise_open(event, config);
	if (zenpmu_config_needs_cpu(event))
		return zenpmu_event_open_on_cpu(event, config);
	if (may_borrow && zenpmu_borrow_has_group(event))
		return zenpmu_borrow(event, config, "the event's group is cpu's");
	if (may_borrow && zenpmu_event_leaves_counters_to_cpu())
		return zenpmu_borrow(event, config, "of adopt=samples");

	err = zenpmu_event_open_own(event, config, true, &obstacle);
	if (!obstacle)
		return err;
	if (may_borrow)
		return zenpmu_borrow(event, config, obstacle);
	zenpmu_event_explain_busy(obstacle);
	return err;
}

int zenpmu_event_open_taken(struct perf_event *event, u64 config)
{
	const char *obstacle;
	int err;

	if (zenpmu_event_leader_is_detached(event))
		return -ENODEV;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	err = zenpmu_event_open_own(event, config, false, &obstacle);
	if (!err)
		zenpmu_joining_begin(event);
	return err;
}

/* The parent has been validated, and holds the claim. */
static int zenpmu_event_inherit(struct perf_event *event)
{
	int err = zenpmu_track_event(event, NULL);

	if (err)
		return err;
	event->hw.config = event->parent->hw.config;
	event->destroy = zenpmu_event_destroy;
	return 0;
}

/* The child of an event that we took over from cpu has cpu's type too. */
static bool zenpmu_event_is_ours(const struct perf_event *event)
{
	if (event->parent)
		return event->parent->pmu == event->pmu;
	return event->attr.type == event->pmu->type ||
	       zenpmu_generic_serves(&event->attr);
}

int zenpmu_event_init(struct perf_event *event)
{
	int err;

	if (!zenpmu_event_is_ours(event))
		return -ENOENT;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (zenpmu_knobs_present() && zenpmu_knob_sched_is_dummy(event))
		return 0;
	if (event->parent)
		return zenpmu_event_inherit(event);
	err = zenpmu_event_open(event);
	if (!err)
		zenpmu_joining_begin(event);
	return err;
}

void zenpmu_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	if (is_sampling_event(event))
		zenpmu_stream_mapped(zenpmu_event(event)->stream, mm);
}
