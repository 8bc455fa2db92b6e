// SPDX-License-Identifier: GPL-2.0
/*
 * With adopt=all, an event that comes to cpu is pointed at our PMU before the
 * core has installed it. Its attributes stay as the user gave them. So if we
 * cannot run it after all, cpu still gets it unchanged.
 *
 * Under the other settings the same is done for as long as we hold the counters
 * for older events, because cpu could only answer EBUSY.
 */
#include <linux/module.h>

#include <zenpmu/claim.h>
#include <zenpmu/compat.h>
#include <zenpmu/config.h>
#include <zenpmu/event.h>
#include <zenpmu/log.h>
#include <zenpmu/params.h>
#include <zenpmu/parent.h>
#include <zenpmu/pmu.h>
#include <zenpmu/precise.h>

#include "encoding.h"
#include "takeover.h"

/* Each retry needs the counters to have changed hands once more. */
#define MAX_TRIES	4

static const struct zenpmu_hook *const cpu = &zenpmu_hooks[ZENPMU_HOOK_CPU];
static bool knows_encoding __ro_after_init;

void __init zenpmu_takeover_prepare(void)
{
	knows_encoding = zenpmu_hook_find(ZENPMU_HOOK_CPU) &&
			 !zenpmu_encoding_learn(cpu);
}

static void zenpmu_takeover_destroy(struct perf_event *event)
{
	zenpmu_event(event)->wrapped_destroy(event);
	zenpmu_release_taken_event(event, cpu->pmu);
}

static int zenpmu_takeover_open(struct perf_event *event)
{
	u64 config;
	int err;

	err = zenpmu_encoding_find(&event->attr, &config) ?:
	      zenpmu_config_check_taken(event, config);
	if (err)
		return err;
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;

	/* cpu may have had a try, and it marks even a failed event for RDPMC. */
	event->hw.flags = 0;
	event->hw.idx = 0;
	event->pmu = &zenpmu_pmu;
	err = zenpmu_event_open_taken(event, config);
	if (err) {
		event->pmu = cpu->pmu;
		event->hw.state = 0;
		event->hw.config = 0;
		module_put(THIS_MODULE);
		return err;
	}
	zenpmu_event(event)->wrapped_destroy = event->destroy;
	event->destroy = zenpmu_takeover_destroy;
	return 0;
}

/*
 * cpu passes a precise event on to IBS, which needs no counter, but only after
 * it has reserved them all. So we do that for it, by the same rules: the core
 * looks for another PMU when the type has changed and the answer is ENOENT.
 */
static int zenpmu_takeover_forward_to_ibs(struct perf_event_attr *attr)
{
	const struct pmu *ibs = READ_ONCE(zenpmu_hooks[ZENPMU_HOOK_IBS_OP].pmu);
	s64 config = -EOPNOTSUPP;

	if (!ibs || attr->precise_ip > ZENPMU_MAX_PRECISE)
		return -EOPNOTSUPP;
	if (attr->type == PERF_TYPE_RAW)
		config = zenpmu_precise_config(attr->config);
	else if (attr->type == PERF_TYPE_HARDWARE &&
		 attr->config == PERF_COUNT_HW_CPU_CYCLES)
		config = zenpmu_precise_config(ZENPMU_EVENT_CYCLES);
	if (config >= 0) {
		attr->type = ibs->type;
		attr->config = config;
	}
	return -ENOENT;
}

/* We hold the counters, and cannot run @event for the reason in @err. */
static int zenpmu_takeover_refuse(struct perf_event *event, int err)
{
	const char *what;

	if (event->attr.precise_ip)
		return zenpmu_takeover_forward_to_ibs(&event->attr);
	/* Any other error is the one that cpu would give. */
	if (err != -EOPNOTSUPP)
		return err;
	if (has_branch_stack(event))
		what = "a branch stack";
	else if (zenpmu_config_needs_cpu(event))
		what = "sigtrap";
	else if (event->attr.exclude_host)
		what = "a count of a guest alone";
	else
		what = "unusual attributes";

	zenpmu_ledger_add(&zenpmu_global_ledger, ZENPMU_UNSERVED, 1);
	if (zenpmu_log_is_due())
		pr_notice("adopt: an event with %s is refused, because only cpu can run it and zenpmu holds the counters; 'zenpmu adopt samples' gives them back\n",
			  what);
	return err;
}

static bool zenpmu_takeover_is_wanted(const struct perf_event *event)
{
	u32 type = event->attr.type;

	/* The core offers an event of an unknown type to every PMU. */
	if (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE &&
	    type != PERF_TYPE_RAW)
		return false;
	return knows_encoding &&
	       (READ_ONCE(zenpmu_params.adopt) == ZENPMU_ADOPT_ALL ||
		zenpmu_claim_is_held());
}

/*
 * Each driver answers EBUSY while the other has the counters. If both do, the
 * counters have changed hands between the two answers, and we ask again.
 */
int zenpmu_takeover_event_init(struct perf_event *event)
{
	unsigned int try;
	int ours, err;

	for (try = 0; try < MAX_TRIES; try++) {
		ours = zenpmu_takeover_is_wanted(event) ?
			       zenpmu_takeover_open(event) : -EBUSY;
		if (!ours)
			return 0;
		err = zenpmu_claim_call_cpu(cpu->event_init, event);
		if (err != -EBUSY)
			return err;
		if (ours != -EBUSY)
			return zenpmu_takeover_refuse(event, ours);
	}
	return err;
}
