// SPDX-License-Identifier: GPL-2.0
/*
 * An overflow's NMI can arrive after a stop or an earlier NMI has dealt with
 * it. Rather than wait for it, or claim every NMI for a while, we keep count:
 * one NMI with no other cause is ours for each such overflow. Some never come (two can
 * merge into one), so the count expires.
 */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <asm/local.h>

#include <zenpmu/late.h>

#define LATE_TIMEOUT	(HZ / 4)

struct late {
	local_t expected;	/* -1: one came early, in a window */
	unsigned long until;
	unsigned int windows;	/* open ones: a stop in an NMI can nest */
};

static DEFINE_PER_CPU(struct late, lates);

static bool zenpmu_late_is_expecting(struct late *late)
{
	unsigned long until = READ_ONCE(late->until);

	return local_read(&late->expected) > 0 &&
	       time_in_range(jiffies, until - LATE_TIMEOUT, until);
}

void zenpmu_late_expect(unsigned int nmis)
{
	struct late *late = this_cpu_ptr(&lates);
	long old, new;

	do {
		old = local_read(&late->expected);
		new = (zenpmu_late_is_expecting(late) ? old : min(old, 0L)) +
		      nmis;
	} while (local_cmpxchg(&late->expected, old, new) != old);
	WRITE_ONCE(late->until, jiffies + LATE_TIMEOUT);
}

void zenpmu_late_window(bool open)
{
	struct late *late = this_cpu_ptr(&lates);

	barrier();
	WRITE_ONCE(late->windows, late->windows + (open ? 1 : -1));
	/*
	 * An NMI was claimed in the window, but the stop then found no
	 * overflow. Forget it, or it would cancel the next that we expect.
	 */
	if (!late->windows && local_read(&late->expected) < 0)
		local_set(&late->expected, 0);
	barrier();
}

bool zenpmu_late_claim(void)
{
	struct late *late = this_cpu_ptr(&lates);

	if (zenpmu_late_is_expecting(late))
		local_dec(&late->expected);
	else if (READ_ONCE(late->windows))
		local_set(&late->expected, -1);
	else
		return false;
	return true;
}

void zenpmu_late_wait(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		while (zenpmu_late_is_expecting(per_cpu_ptr(&lates, cpu)))
			msleep(20);
	}
}
