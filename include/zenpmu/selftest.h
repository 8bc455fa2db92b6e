/* SPDX-License-Identifier: GPL-2.0 */
/* Is this PMU real? The caller holds the reservation. */
#ifndef ZENPMU_SELFTEST_H
#define ZENPMU_SELFTEST_H

#include <linux/types.h>

/*
 * Can the PMU do what the control value @ctl asks? Says why not. @idle says
 * that no event is open, so that the hardware may be tried. Sleeps.
 */
int zenpmu_selftest(bool idle, u64 ctl);

/*
 * Why this CPU's PMU, with @in_use counters enabled, does not count, or NULL if
 * it does. It clobbers the registers, and renews zenpmu_hw.lacks_svm_bits and
 * nr_usable. Call with preemption off.
 */
const char *zenpmu_selftest_counting(unsigned int in_use);

/* In an NMI: is it the one that the self-test waits for? */
bool zenpmu_selftest_nmi(void);

#endif
