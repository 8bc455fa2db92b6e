/* SPDX-License-Identifier: GPL-2.0 */
/*
 * NMIs that come after their overflow has been served. Call on the CPU itself,
 * with interrupts off.
 */
#ifndef ZENPMU_LATE_H
#define ZENPMU_LATE_H

#include <linux/types.h>

/* Notes that @nmis overflows have been served before their NMIs arrived. */
void zenpmu_late_expect(unsigned int nmis);

/*
 * Opens or closes a window in which one empty NMI is claimed unannounced. A
 * stop needs it from when it takes a counter from the NMI handler until it has
 * read whether that counter has overflowed. Windows nest.
 */
void zenpmu_late_window(bool open);

/* For an NMI that has no other cause: is it one of those? */
bool zenpmu_late_claim(void);

/* Sleeps until none is expected on any CPU. */
void zenpmu_late_wait(void);

#endif
