// SPDX-License-Identifier: GPL-2.0
/* Opening, inheriting, mapping and closing an event. */
#include <linux/module.h>

#include <zenpmu/claim.h>
#include <zenpmu/config.h>
#include <zenpmu/event.h>
#include <zenpmu/log.h>
#include <zenpmu/steer.h>
#include <zenpmu/stream.h>

static void destroy(struct perf_event *event)
{
	struct zenpmu_stream *stream = zenpmu_event(event)->stream;

	zenpmu_log("close", event, ZENPMU_NO_COUNTER);
	if (!event->parent) {
		if (stream)
			zenpmu_stream_close(stream);
		zenpmu_claim_put();
	}
	zenpmu_family_leave(event);
}

static int claim(struct perf_event *event)
{
	int err = zenpmu_claim_get(is_sampling_event(event));

	if (err == -EBUSY && zenpmu_log_is_due())
		pr_notice("the cpu driver holds the counters: switch off the NMI watchdog (sysctl kernel.nmi_watchdog=0) and end other perf users and KVM guests\n");
	return err;
}

/*
 * 6.1 leaves a pointer to our PMU in a task's context, which outlives its
 * events and holds no module reference. Unloading would oops at a later switch.
 */
static void pin_module_if_needed(struct perf_event *event)
{
	static atomic_t pinned;

	if (ZENPMU_SHARED_CONTEXT && event->attach_state & PERF_ATTACH_TASK &&
	    !atomic_xchg(&pinned, 1))
		__module_get(THIS_MODULE);
}

static int join(struct perf_event *event, u64 config)
{
	struct zenpmu_event *ze;
	int err = zenpmu_family_join(event, config);

	if (err || !is_sampling_event(event))
		return err;

	ze = zenpmu_event(event);
	ze->stream = zenpmu_stream_open(event, ze->family,
					event->attr.config1 & ZENPMU_STEADY);
	if (ze->stream)
		return 0;
	zenpmu_family_leave(event);
	return -ENOMEM;
}

static int open(struct perf_event *event)
{
	u64 config;
	int err;

	err = zenpmu_config_decode(event, &config);
	if (err)
		return err;
	event->hw.config = zenpmu_config_ctl(event, config);
	err = zenpmu_config_check_group(event);
	if (err)
		return err;

	err = claim(event);
	if (err)
		return err;
	err = join(event, config);
	if (err) {
		zenpmu_claim_put();
		return err;
	}
	pin_module_if_needed(event);
	return 0;
}

/* The parent has been validated, and holds the claim and the stream. */
static int inherit(struct perf_event *event)
{
	int err = zenpmu_family_join(event, 0);

	if (err)
		return err;
	zenpmu_event(event)->stream = zenpmu_event(event->parent)->stream;
	event->hw.config = event->parent->hw.config;
	return 0;
}

int zenpmu_event_init(struct perf_event *event)
{
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (zenpmu_knobs_present() && zenpmu_steer_is_nudge(event))
		return 0;

	err = event->parent ? inherit(event) : open(event);
	if (err)
		return err;
	event->destroy = destroy;
	zenpmu_log("open", event, ZENPMU_NO_COUNTER);
	return 0;
}

void zenpmu_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	if (is_sampling_event(event))
		zenpmu_stream_mapped(zenpmu_event(event)->stream, mm);
}

void zenpmu_event_unmapped(struct perf_event *event, struct mm_struct *mm)
{
	if (is_sampling_event(event))
		zenpmu_stream_unmapped(zenpmu_event(event)->stream);
}
