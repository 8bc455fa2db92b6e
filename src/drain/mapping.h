/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a ring through the reader's own mapping of it, and letting it go. */
#ifndef ZENPMU_MAPPING_H
#define ZENPMU_MAPPING_H

#include "ring.h"

/* A ring that has been found already, or NULL. NMI-safe, under RCU. */
struct zenpmu_ring *zenpmu_mapping_lookup(const struct zenpmu_ring_key *key);

/*
 * NULL if the key's mm does not map the ring, and -EAGAIN if that is busy. A
 * new ring's backlogs count as @uid's. Both may sleep.
 */
struct zenpmu_ring *zenpmu_mapping_get(const struct zenpmu_ring_key *key,
				       kuid_t uid, bool privileged);
void zenpmu_mapping_put(struct zenpmu_ring *ring);

#endif
