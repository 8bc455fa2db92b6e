/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The slow check, and the state of a CPU's PMU as a whole: it is set up when
 * the first event arrives there, and checked while anything is programmed.
 * Call on the CPU itself, with interrupts off.
 */
#ifndef ZENPMU_WATCH_H
#define ZENPMU_WATCH_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>
#include <linux/timer.h>

#include <zenpmu/regs.h>

struct zenpmu_watch {
	bool running;		/* the timer is queued */
	bool leaving;		/* the CPU is going offline, or the kernel down */
	bool clears_at_put;	/* a counter must not stay programmed when idle */
	bool taken;		/* the registers have been wiped and are ours */
	bool unreadable;	/* frozen, and the registers may hold anything */
	bool saw_rdpmc;		/* user space has had it since they were taken */
	unsigned long found_gates;	/* GLOBAL_CTL before they were taken */
	unsigned long frozen;	/* samplers that wait for a thaw */
	u64 last_value[ZENPMU_MAX_COUNTERS];	/* at the last check */
	unsigned long tried;	/* jiffies at the last self-test */
	struct hrtimer timer;
	struct timer_list guard;
};

DECLARE_PER_CPU(struct zenpmu_watch, zenpmu_watches);

void zenpmu_watch_start(void);
void zenpmu_watch_stop(void);
/* Looks for faults without waiting for the timer, and repairs them. */
void zenpmu_watch_check_now(void);
/* After the last event: checks for faults once more, and then stops. */
void zenpmu_watch_finish(void);

static __always_inline bool zenpmu_watch_is_running(void)
{
	return __this_cpu_read(zenpmu_watches.running);
}

/* From add, before the event takes a counter. */
static __always_inline void zenpmu_watch_before_get(void)
{
	if (unlikely(!zenpmu_watch_is_running()))
		zenpmu_watch_start();
}

void zenpmu_watch_clear_now(void);

/* From del, once the event has given up its counter. */
static __always_inline void zenpmu_watch_after_put(void)
{
	if (unlikely(__this_cpu_read(zenpmu_watches.clears_at_put)))
		zenpmu_watch_clear_now();
}

/* Stop all counters, and program them again whatever the registers hold. */
void zenpmu_watch_freeze(void);
void zenpmu_watch_thaw(void);

/* Any context. */
unsigned long zenpmu_watch_total(void);
void zenpmu_watch_init(void);

#endif
