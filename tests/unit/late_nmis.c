// SPDX-License-Identifier: GPL-2.0
/* Which unclaimed NMIs are ours, in windows too narrow for a guest to hit. */
#include <string.h>

#include "../../src/hw/late.c"
#include "property.h"

static unsigned int claim_all(void)
{
	unsigned int claimed = 0;

	while (claimed < 1000 && zenpmu_late_claim())
		claimed++;
	return claimed;
}

static void start_afresh(void)
{
	memset(&lates, 0, sizeof(lates));
	/* Just before the clock wraps. */
	jiffies = -any_below(LATE_TIMEOUT);
}

static void one_per_overflow(void)
{
	unsigned int overflows = 1 + any_below(20);

	start_afresh();
	expect(!zenpmu_late_claim());
	for (unsigned int i = 0; i < overflows; i++)
		zenpmu_late_expect(1);
	jiffies += LATE_TIMEOUT;
	expect(claim_all() == overflows);
}

static void patience_ends(void)
{
	start_afresh();
	zenpmu_late_expect(3);
	zenpmu_late_wait();
	expect(!zenpmu_late_claim());
	zenpmu_late_expect(1);
	expect(claim_all() == 1);
}

static void comes_open(void)
{
	for (unsigned int was_ours = 0; was_ours <= 1; was_ours++) {
		start_afresh();
		zenpmu_late_window(true);
		expect(zenpmu_late_claim());
		if (was_ours)
			zenpmu_late_expect(1);
		zenpmu_late_window(false);
		expect(!zenpmu_late_claim());
		zenpmu_late_expect(1);
		expect(claim_all() == 1);
	}
}

static void stop_at_limit(void)
{
	zenpmu_late_window(true);
	zenpmu_late_window(false);
}

/* Another sampler's NMI reaches IOC_REFRESH's limit while this one stops. */
static void doubts_nest(void)
{
	start_afresh();
	zenpmu_late_window(true);
	stop_at_limit();
	expect(zenpmu_late_claim());
	stop_at_limit();
	zenpmu_late_expect(1);
	zenpmu_late_window(false);
	expect(!zenpmu_late_claim());
}

int main(void)
{
	static const struct property properties[] = {
		{ "one NMI is claimed for each overflow that was served early",
		  one_per_overflow },
		{ "those that never come are given up", patience_ends },
		{ "one that comes during a stop is claimed, and not awaited again",
		  comes_open },
		{ "also if another stop interrupts that one", doubts_nest },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
