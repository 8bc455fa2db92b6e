/* SPDX-License-Identifier: GPL-2.0 */
/*
 * NMIs that come after their overflow has been served. Call on the CPU itself,
 * with interrupts off.
 */
#ifndef ZENPMU_LATE_H
#define ZENPMU_LATE_H

#include <linux/types.h>

/* So many overflows have been served ahead of their NMIs. */
void zenpmu_late_expect(unsigned int nmis);

/* Brackets the moment when we cannot yet tell whether to expect one. Nests. */
void zenpmu_late_window(bool open);

/* For an NMI that nobody has claimed: is it one of those? */
bool zenpmu_late_claim(void);

/* Sleeps until none is expected on any CPU. */
void zenpmu_late_wait(void);

#endif
