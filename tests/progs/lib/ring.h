/* SPDX-License-Identifier: GPL-2.0 */
/* Mapping an event's ring, and reading and decoding its records. */
#ifndef TESTS_RING_H
#define TESTS_RING_H

#include <stdbool.h>
#include <stddef.h>

#include "event.h"

struct ring {
	struct perf_event_mmap_page *control;
	char *data;
	size_t size;			/* of the data, in bytes */
	struct perf_event_attr attr;	/* says how to decode the records */
	uint64_t record[8192];		/* a copy of the last one read */
};

/* What the record lacks is 0. Pointers last until the next ring_next(). */
struct record {
	uint32_t type;			/* PERF_RECORD_* */
	uint16_t misc, size;
	const void *body;		/* what follows the header */

	/* Of a sample, or from another record's sample_id_all trailer. */
	uint32_t pid, tid, cpu;
	uint64_t time, id, stream_id;

	/* PERF_RECORD_SAMPLE */
	uint64_t ip, addr, period;
	struct reading read;
	uint64_t chain_length;
	const uint64_t *chain;
	uint32_t raw_size;
	const uint64_t *raw;		/* past its first 4 bytes: IBS's registers */
	uint64_t nr_branches, hw_index;
	const struct perf_branch_entry *branches;
	uint64_t regs_abi;
	const uint64_t *regs;		/* PERF_SAMPLE_REGS_USER */
	const uint64_t *stack;
	uint64_t stack_room, stack_size;	/* its bytes, and the valid ones */
	uint64_t weight, data_src, transaction;
	uint64_t intr_abi;
	const uint64_t *intr_regs;
	uint64_t phys_addr, cgroup, data_page_size, code_page_size;

	/* PERF_RECORD_LOST and PERF_RECORD_LOST_SAMPLES */
	uint64_t lost;

	/* PERF_RECORD_FORK and PERF_RECORD_EXIT */
	struct {
		uint32_t pid, ppid, tid, ptid;
	} task;
};

/* Sums over records. Start from zero. */
struct ring_totals {
	uint64_t samples, period;
	uint64_t lost;			/* as the LOST records say */
	uint64_t others;		/* records that are not samples */
	uint64_t out_of_order;		/* samples older than the one before */
	uint64_t last_time;
};

/* @pages of data, a power of two, mapped writable. */
struct ring *ring_map(int fd, unsigned int pages);
void ring_unmap(struct ring *ring);
/* The bytes that wait to be read. */
size_t ring_used(const struct ring *ring);
/* Take the oldest record and free its room. False if the ring is empty. */
bool ring_next(struct ring *ring, struct record *record);
/* Add one record, or all that are in the ring, to @totals. */
void ring_tally(struct ring_totals *totals, const struct record *record);
void ring_drain(struct ring *ring, struct ring_totals *totals);

#endif
