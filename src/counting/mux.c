// SPDX-License-Identifier: GPL-2.0
/*
 * Slices of equal length can lock onto a workload's rhythm, and one group then
 * sees only one phase. So each slice is drawn anew around the set interval. The
 * core reads its hrtimer_interval after each rotation, on this CPU.
 */
#include <linux/prandom.h>
#include <linux/random.h>

#include <zenpmu/compat.h>
#include <zenpmu/mux.h>

#define HELD_INTERVAL	(3600 * NSEC_PER_SEC)
/* The core's: a tick, in whole milliseconds. */
#define DEFAULT_INTERVAL (MSEC_PER_SEC / HZ * NSEC_PER_MSEC)
/* How far a slice's end may move to meet a tick. */
#define TICK_REACH	(TICK_NSEC / 3)

struct mux {
	struct pmu *varied;	/* whose interval we have changed */
	struct rnd_state random;
	unsigned int holds;
};

static DEFINE_PER_CPU(struct mux, muxes);

/* perf_event_mux_interval_ms. On 6.1 it may read 0, which means one tick. */
static u64 zenpmu_mux_base_interval(const struct pmu *pmu)
{
	u64 ms = READ_ONCE(pmu->hrtimer_interval_ms);

	return ms ? ms * NSEC_PER_MSEC : TICK_NSEC;
}

/*
 * From 1/8 to 22/8 of @interval, with that as the mean, and the shorter the
 * likelier. Lengths that cluster round the mean would still follow a rhythm of
 * that length for several slices: the error doubles, and its bar is too short.
 */
static u64 zenpmu_mux_draw_slice(struct mux *mux, u64 interval)
{
	u32 random = prandom_u32_state(&mux->random);
	u32 fraction = min(lower_16_bits(random), upper_16_bits(random));

	return interval / 8 + mul_u64_u32_shr(interval, 21 * fraction, 16 + 3);
}

/*
 * A slice that ends on a tick needs no interrupt of its own, so an end that is
 * near one moves there, unless that leaves too little of the slice. The others
 * stay as they were drawn. The more ends move, the larger the error for a
 * workload that itself runs from tick to tick.
 *
 * Ticks fall on multiples of their length. With skew_tick=1 they do not, and
 * then this saves nothing.
 */
static u64 zenpmu_mux_end_on_tick(u64 start, u64 slice)
{
	u64 end = start + slice;
	u64 tick = rounddown(end + TICK_REACH, TICK_NSEC);

	if (tick + TICK_REACH < end || tick < start + TICK_NSEC / 8)
		return slice;
	return tick - start;
}

void zenpmu_mux_vary(struct pmu *pmu)
{
	struct mux *mux = this_cpu_ptr(&muxes);
	u64 interval, start, slice;

	lockdep_assert_irqs_disabled();
	if (mux->holds)
		return;
	/*
	 * We may be under the runqueue lock, and get_random_u32() takes locks.
	 * The lengths need not be secret, so the TSC will do as a seed.
	 */
	if (!mux->varied)
		prandom_seed_state(&mux->random, random_get_entropy());
	mux->varied = pmu;
	interval = zenpmu_mux_base_interval(pmu);
	slice = zenpmu_mux_draw_slice(mux, interval);
	/* The core adds the slice to the timer's last expiry, not to the time. */
	start = hrtimer_get_expires(&zenpmu_rotation(pmu)->hrtimer);
	if (interval >= DEFAULT_INTERVAL)
		slice = zenpmu_mux_end_on_tick(start, slice);
	zenpmu_rotation(pmu)->hrtimer_interval = slice;
}

void zenpmu_mux_restore(void)
{
	struct mux *mux = this_cpu_ptr(&muxes);
	struct pmu *pmu = mux->varied;

	lockdep_assert_irqs_disabled();
	if (!pmu || mux->holds)
		return;
	zenpmu_rotation(pmu)->hrtimer_interval =
		zenpmu_mux_base_interval(zenpmu_rotation_owner(pmu));
	mux->varied = NULL;
}

/*
 * Makes @interval take effect now. If the core's timer is not queued, it is
 * idle or we are in its handler, and the core reads the new interval itself
 * when it next starts the timer.
 */
static void zenpmu_mux_restart_rotation(struct pmu *pmu, u64 interval)
{
	struct hrtimer *timer = &zenpmu_rotation(pmu)->hrtimer;

	lockdep_assert_irqs_disabled();
	zenpmu_rotation(pmu)->hrtimer_interval = interval;
	if (hrtimer_is_queued(timer))
		hrtimer_start(timer, ktime_add_ns(ktime_get(), interval),
			      HRTIMER_MODE_ABS_PINNED_HARD);
}

void zenpmu_mux_hold(struct pmu *pmu)
{
	if (__this_cpu_inc_return(muxes.holds) == 1)
		zenpmu_mux_restart_rotation(pmu, HELD_INTERVAL);
}

void zenpmu_mux_release(struct pmu *pmu)
{
	u64 interval = zenpmu_mux_base_interval(zenpmu_rotation_owner(pmu));

	if (!__this_cpu_dec_return(muxes.holds))
		zenpmu_mux_restart_rotation(pmu, interval);
}

/*
 * The core frees a PMU's rotation timers without cancelling them, and one can
 * stay queued for an interval after the last event. 6.1 never frees them.
 */
void zenpmu_mux_exit(struct pmu *pmu)
{
	int cpu;

	if (ZENPMU_SHARED_CONTEXT)
		return;
	for_each_possible_cpu(cpu)
		hrtimer_cancel(&zenpmu_rotation_on(pmu, cpu)->hrtimer);
}
