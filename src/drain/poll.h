/* SPDX-License-Identifier: GPL-2.0 */
/* What runs passes without the reader: a producer's irq_work, and a timer. */
#ifndef ZENPMU_POLL_H
#define ZENPMU_POLL_H

#include "ring.h"

/* The function of ring->irq_work. */
void zenpmu_poll_irq_work(struct irq_work *work);

/*
 * What that does for memory: sees that the ring has a backlog with spare pages.
 * Returns how many pages it has allocated. Never sleeps; needs RCU for the
 * ring.
 */
unsigned int zenpmu_poll_provide(struct zenpmu_ring *ring);

void zenpmu_poll_init(void);
void zenpmu_poll_exit(void);

#endif
