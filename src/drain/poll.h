/* SPDX-License-Identifier: GPL-2.0 */
/* What runs passes without the reader: a producer's irq_work, and a timer. */
#ifndef ZENPMU_POLL_H
#define ZENPMU_POLL_H

#include "ring.h"

void zenpmu_poll_init_ring(struct zenpmu_ring *ring);
/* Waits until no request is under way. Nobody may make another. */
void zenpmu_poll_sync_ring(struct zenpmu_ring *ring);

/* A producer asks for memory and a pass. Any context, also the NMI. */
void zenpmu_poll_request(struct zenpmu_ring *ring);

/*
 * What that does for memory: sees that the ring has a backlog with spare pages.
 * Returns how many pages it has allocated. Never sleeps; needs RCU for the
 * ring.
 */
unsigned int zenpmu_poll_provide(struct zenpmu_ring *ring);

void zenpmu_poll_init(void);
void zenpmu_poll_exit(void);

#endif
