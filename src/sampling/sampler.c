// SPDX-License-Identifier: GPL-2.0
/*
 * Periods. Every event that a sampler counts goes into ze->unfinished, and
 * leaves it only as a sample's weight. So a stop, a late NMI or a lengthened
 * period loses none, and weights are always whole periods.
 */
#include <asm/tsc.h>

#include <zenpmu/drain.h>
#include <zenpmu/late.h>
#include <zenpmu/sample.h>
#include <zenpmu/sampler.h>
#include <zenpmu/throttle.h>

static __always_inline void
zenpmu_sampler_arm(struct zenpmu_cpu *cpu, struct perf_event *event, u64 now)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	u64 period = event->hw.sample_period;
	u64 left = zenpmu_period_left(ze->unfinished, max(period, ze->stretch));

	event->hw.last_period = period;
	ze->armed_at = now;
	WRITE_ONCE(ze->due, now + left);
	zenpmu_counter_load(cpu, ze->counter, now, -left);
}

/*
 * A limit has lengthened the period that just ended. A sample with neither its
 * period nor a count cannot say so, and would pass for one ordinary period.
 */
static noinline void zenpmu_sampler_report_stretch(struct perf_event *event,
						   u64 weight)
{
	if (!(event->attr.sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)))
		zenpmu_drain_skip(event, weight / event->hw.last_period - 1);
}

/* Zero if the counter has only reached its own limit, of a longer period. */
static __always_inline u64 zenpmu_sampler_take_weight(struct perf_event *event,
						      u64 tsc)
{
	u64 weight = zenpmu_period_take(&zenpmu_event(event)->unfinished,
					event->hw.last_period);

	if (!weight)
		return 0;
	if (unlikely(zenpmu_event(event)->stretch))
		zenpmu_sampler_report_stretch(event, weight);
	zenpmu_throttle_pace(event, weight, tsc);
	return weight;
}

/*
 * Weight that the core could not take goes to the next overflow. @regs is NULL
 * if no NMI has come with this one.
 */
static bool zenpmu_sampler_accept(struct perf_event *event, u64 weight,
				  struct pt_regs *regs)
{
	if (!weight || (likely(regs) ? zenpmu_sample_accept(event, weight, regs) :
				       zenpmu_sample_accept_here(event, weight)))
		return true;
	zenpmu_event(event)->unfinished += weight;
	return false;
}

/*
 * A signal is not to wait a whole period, so have that overflow come after one
 * more event. Only a user-only counter stands still until the core can take it:
 * any other would raise one NMI after another.
 */
static noinline void zenpmu_sampler_hasten_signal(struct zenpmu_cpu *cpu,
						  struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	u64 now;

	if (!event->attr.sigtrap || !event->attr.exclude_kernel)
		return;
	now = zenpmu_counter_update(event, ZENPMU_SERVING);
	ze->unfinished += now - ze->armed_at;
	zenpmu_sampler_arm(cpu, event, now);
}

bool zenpmu_sampler_serve(struct zenpmu_cpu *cpu, struct perf_event *event,
			  struct pt_regs *regs, u64 tsc)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	u64 now = zenpmu_counter_update(event, ZENPMU_SERVING);
	u64 weight;

	if (!zenpmu_has_overflowed(ze, now))
		return false;

	/* Before the reload, or it might wipe out the next overflow's bit. */
	zenpmu_regs_clear_overflows(ze->counter->slots);
	ze->unfinished += now - ze->armed_at;
	if (unlikely(ze->retry)) {
		zenpmu_ledger_add(&ze->ledger, ZENPMU_RECOVERED,
				  ze->retry == ZENPMU_RETRY_ARMED);
		WRITE_ONCE(ze->retry, ZENPMU_RETRY_NONE);
	}
	weight = zenpmu_sampler_take_weight(event, tsc);
	zenpmu_sampler_arm(cpu, event, now);

	if (unlikely(!zenpmu_sampler_accept(event, weight, regs)))
		zenpmu_sampler_hasten_signal(cpu, event);
	if (unlikely(event->pending_disable))
		event->pmu->stop(event, PERF_EF_UPDATE);
	return true;
}

/*
 * IOC_PERIOD zeroes period_left, to ask for a whole new period from now on.
 * What had been counted towards the old one stays in the ledger as unfinished.
 * Frequency tuning zeroes it too, but there the next sample can carry the rest.
 * A stretch stays, or a loop of IOC_PERIOD would get round the limits.
 */
static void zenpmu_sampler_apply_period(struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);

	if (local64_read(&event->hw.period_left) || event->attr.freq)
		return;
	zenpmu_ledger_add(&ze->ledger, ZENPMU_PERIOD_UNFINISHED,
			  ze->unfinished);
	ze->unfinished = 0;
	local64_set(&event->hw.period_left, event->hw.sample_period);
}

void zenpmu_sampler_start(struct zenpmu_cpu *cpu, struct perf_event *event)
{
	struct zenpmu_counter *c = zenpmu_event(event)->counter;

	zenpmu_sampler_apply_period(event);
	zenpmu_sampler_arm(cpu, event, local64_read(&event->hw.prev_count));

	/* The NMI has to know of the counter before it can overflow. */
	barrier();
	WRITE_ONCE(event->hw.state, 0);
	set_bit(c->idx, &cpu->armed);
	zenpmu_counter_program(cpu, c);
}

/*
 * Takes the counter from the NMI. Returns whether it had overflowed unserved.
 * That overflow's NMI may come at any point from here on, also before we know
 * that there is one, and must not then pass for an unknown NMI.
 */
static bool zenpmu_sampler_disarm(struct zenpmu_cpu *cpu,
				  struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	bool overflowed = false;
	u64 now;

	zenpmu_late_window(true);
	/* An NMI that reached the event's limit may have been here first. */
	if (test_and_clear_bit(ze->counter->idx, &cpu->armed)) {
		zenpmu_counter_halt(cpu, ze->counter);
		now = zenpmu_counter_update(event, ZENPMU_SERVING);
		ze->unfinished += now - ze->armed_at;
		overflowed = zenpmu_has_overflowed(ze, now);
		if (overflowed)
			zenpmu_late_expect(1);
	}
	zenpmu_late_window(false);
	return overflowed;
}

/* Delivers what no NMI has, unless the slow check wants one more try. */
static noinline void zenpmu_sampler_recover(struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);

	if (ze->retry == ZENPMU_RETRY_WANTED) {
		/* A late NMI may have taken the weight since the check looked. */
		ze->retry = ze->unfinished >= event->hw.last_period ?
				    ZENPMU_RETRY_ARMED : ZENPMU_RETRY_NONE;
		return;
	}
	ze->retry = ZENPMU_RETRY_NONE;
	zenpmu_sampler_accept(event, zenpmu_sampler_take_weight(event, rdtsc()),
			      NULL);
}

void zenpmu_sampler_stop(struct zenpmu_cpu *cpu, struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	bool overflowed = zenpmu_sampler_disarm(cpu, event);

	if (overflowed)
		zenpmu_regs_clear_overflows(ze->counter->slots);
	/* The NMI stops us at IOC_REFRESH's limit: wait for the next. */
	if (unlikely(overflowed || ze->retry) && !in_nmi())
		zenpmu_sampler_recover(event);
	/* Last: the core runs no BPF program for a stopped event. */
	WRITE_ONCE(event->hw.state, PERF_HES_STOPPED | PERF_HES_UPTODATE);
}
