/* SPDX-License-Identifier: GPL-2.0 */
/* The values of the test knobs. Without test_knobs=1 each test is one NOP. */
#ifndef ZENPMU_KNOBS_H
#define ZENPMU_KNOBS_H

#include <linux/atomic.h>
#include <linux/jump_label.h>

enum zenpmu_knob_id {
	ZENPMU_HOLD_RESIDENT,
	ZENPMU_HOLD_EVICTED,
	ZENPMU_FAIL_START_AFTER,
	ZENPMU_PAUSE_DRAIN,
	ZENPMU_INJECT_SAMPLE,
	ZENPMU_FAIL_EMIT,
	ZENPMU_NR_KNOBS
};

struct zenpmu_knob {
	int value;	/* 0: lifted */
	atomic_t acks;	/* times it has taken effect since it was written */
	bool written;
};

DECLARE_STATIC_KEY_FALSE(zenpmu_knobs_key);

static __always_inline bool zenpmu_knobs_present(void)
{
	return static_branch_unlikely(&zenpmu_knobs_key);
}

static __always_inline int zenpmu_knob_value(const struct zenpmu_knob *knob)
{
	return zenpmu_knobs_present() ? READ_ONCE(knob->value) : 0;
}

/* For a knob that acts @value times: is one left? If so, it is used up. */
static __always_inline bool zenpmu_knob_take(struct zenpmu_knob *knob)
{
	int value = zenpmu_knob_value(knob);

	return value && atomic_add_unless(&knob->acks, 1, value);
}

#endif
