/* SPDX-License-Identifier: GPL-2.0 */
/* Writing a waiting sample to its ring. */
#ifndef ZENPMU_REPLAY_H
#define ZENPMU_REPLAY_H

#include "ring.h"
#include "stream.h"

/* A LOST record with every field of a sample_id_all trailer. */
#define ZENPMU_LOST_WORDS	9

struct zenpmu_replay_request {
	struct zenpmu_entry *entry;
	u64 lost;	/* drops to report in a LOST record, if that can be done */
	bool wake;	/* wake the reader, however little the ring holds */
};

struct zenpmu_replay_result {
	bool postponed;		/* nothing was tried: offer it again later */
	bool written;		/* else the core has counted it as lost */
	bool restamped;		/* it shows the CPU, or mode, of its replay */
	bool lost_reported;
	u64 time;		/* the sample's, or 0 */
};

/*
 * On the ring's CPU, with interrupts off but not in an NMI, and under the lock
 * of the entry's stream. Its event must be open, and still write to @ring.
 */
struct zenpmu_replay_result
zenpmu_replay(struct zenpmu_ring *ring,
	      const struct zenpmu_replay_request *request);

#endif
