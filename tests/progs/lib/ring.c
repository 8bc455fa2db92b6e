// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "ring.h"

#define TRAILER_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_IDENTIFIER)

struct ring *ring_map(int fd, unsigned int pages)
{
	struct ring *ring = malloc(sizeof(*ring));
	size_t page_size = getpagesize();

	if (!ring)
		err(1, "allocating a ring");
	ring->attr = *event_attr(fd);
	ring->size = pages * page_size;
	ring->control = mmap(NULL, page_size + ring->size,
			     PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring->control == MAP_FAILED)
		err(1, "mapping a ring of %u pages", pages);
	ring->data = (char *)ring->control + page_size;
	return ring;
}

void ring_unmap(struct ring *ring)
{
	if (munmap(ring->control, getpagesize() + ring->size))
		err(1, "unmapping a ring");
	free(ring);
}

size_t ring_used(const struct ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) -
	       ring->control->data_tail;
}

/* The fields that samples and trailers share, in the order of both. */
static const uint64_t *parse_identity(struct record *record, uint64_t fields,
				      const uint64_t *word)
{
	if (fields & PERF_SAMPLE_TID) {
		record->pid = *word;
		record->tid = *word++ >> 32;
	}
	if (fields & PERF_SAMPLE_TIME)
		record->time = *word++;
	if (fields & PERF_SAMPLE_ADDR)
		record->addr = *word++;
	if (fields & PERF_SAMPLE_ID)
		record->id = *word++;
	if (fields & PERF_SAMPLE_STREAM_ID)
		record->stream_id = *word++;
	if (fields & PERF_SAMPLE_CPU)
		record->cpu = *word++;
	return word;
}

static const uint64_t *parse_user_state(struct record *record,
					const struct perf_event_attr *attr,
					const uint64_t *word)
{
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		record->regs_abi = *word++;
	if (record->regs_abi) {
		record->regs = word;
		word += __builtin_popcountll(attr->sample_regs_user);
	}
	/* The size of the dump, the dump, and how much of it was filled. */
	if ((attr->sample_type & PERF_SAMPLE_STACK_USER) && *word++) {
		record->stack = word;
		record->stack_room = word[-1];
		word += record->stack_room / sizeof(*word);
		record->stack_size = *word++;
	}
	return word;
}

static void parse_tail(struct record *record,
		       const struct perf_event_attr *attr, const uint64_t *word)
{
	uint64_t fields = attr->sample_type;

	if (fields & PERF_SAMPLE_WEIGHT_TYPE)
		record->weight = *word++;
	if (fields & PERF_SAMPLE_DATA_SRC)
		record->data_src = *word++;
	if (fields & PERF_SAMPLE_TRANSACTION)
		record->transaction = *word++;
	if (fields & PERF_SAMPLE_REGS_INTR)
		record->intr_abi = *word++;
	if (record->intr_abi) {
		record->intr_regs = word;
		word += __builtin_popcountll(attr->sample_regs_intr);
	}
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		record->phys_addr = *word++;
	if (fields & PERF_SAMPLE_CGROUP)
		record->cgroup = *word++;
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
		record->data_page_size = *word++;
	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
		record->code_page_size = *word;
}

static void parse_sample(struct record *record,
			 const struct perf_event_attr *attr)
{
	const uint64_t *word = record->body;
	uint64_t fields = attr->sample_type;

	if (fields & PERF_SAMPLE_IDENTIFIER)
		record->id = *word++;
	if (fields & PERF_SAMPLE_IP)
		record->ip = *word++;
	word = parse_identity(record, fields, word);
	if (fields & PERF_SAMPLE_PERIOD)
		record->period = *word++;
	if (fields & PERF_SAMPLE_READ)
		word = reading_parse(&record->read, attr->read_format, word);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		record->chain_length = *word++;
		record->chain = word;
		word += record->chain_length;
	}
	/* A 32-bit size and the data, which together fill whole words. */
	if (fields & PERF_SAMPLE_RAW) {
		record->raw_size = *word++;
		record->raw = word;
		word += record->raw_size / sizeof(*word);
	}
	if (fields & PERF_SAMPLE_BRANCH_STACK) {
		record->nr_branches = *word++;
		if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
			record->hw_index = *word++;
		record->branches = (const void *)word;
		word = (const void *)(record->branches + record->nr_branches);
	}
	parse_tail(record, attr, parse_user_state(record, attr, word));
}

static void parse_side_band(struct record *record,
			    const struct perf_event_attr *attr)
{
	uint64_t fields = attr->sample_type & TRAILER_FIELDS;
	const uint64_t *word = record->body;
	const uint64_t *end = word - 1 + record->size / sizeof(*word);

	if (attr->sample_id_all) {
		parse_identity(record, fields,
			       end - __builtin_popcountll(fields));
		if (fields & PERF_SAMPLE_IDENTIFIER)
			record->id = end[-1];
	}

	switch (record->type) {
	case PERF_RECORD_LOST:
		record->id = word[0];
		record->lost = word[1];
		break;
	case PERF_RECORD_LOST_SAMPLES:
		record->lost = word[0];
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		memcpy(&record->task, word, sizeof(record->task));
		break;
	}
}

bool ring_next(struct ring *ring, struct record *record)
{
	uint64_t tail = ring->control->data_tail;
	size_t used = ring_used(ring), start = tail % ring->size, first;
	struct perf_event_header header;

	if (!used)
		return false;
	/* Records are whole words, so a header never wraps. */
	memcpy(&header, ring->data + start, sizeof(header));
	if (header.size < sizeof(header) || header.size > used)
		errx(1, "a record of %u bytes, with %zu in the ring",
		     header.size, used);
	first = MIN(header.size, ring->size - start);
	memcpy(ring->record, ring->data + start, first);
	memcpy((char *)ring->record + first, ring->data, header.size - first);
	__atomic_store_n(&ring->control->data_tail, tail + header.size,
			 __ATOMIC_RELEASE);

	*record = (struct record) {
		.type = header.type,
		.misc = header.misc,
		.size = header.size,
		.body = ring->record + 1,
	};
	if (record->type == PERF_RECORD_SAMPLE)
		parse_sample(record, &ring->attr);
	else
		parse_side_band(record, &ring->attr);
	return true;
}

void ring_tally(struct ring_totals *totals, const struct record *record)
{
	if (record->type != PERF_RECORD_SAMPLE) {
		totals->others++;
		totals->lost += record->lost;
		return;
	}
	totals->samples++;
	totals->period += record->period;
	totals->out_of_order += record->time < totals->last_time;
	totals->last_time = record->time;
}

void ring_drain(struct ring *ring, struct ring_totals *totals)
{
	struct record record;

	while (ring_next(ring, &record))
		ring_tally(totals, &record);
}
