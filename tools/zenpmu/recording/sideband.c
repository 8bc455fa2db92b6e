// SPDX-License-Identifier: GPL-2.0
/* The records that name tasks and their code: COMM, FORK, EXIT and MMAP. */
#include "internal.h"

/* In an MMAP2 record: the inode or build id, the protection and the flags. */
#define MMAP2_EXTRA_SIZE	32

static uint64_t hash_name(struct cursor name)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < name.left && name.at[i]; i++)
		hash = hash_add(hash, name.at[i]);
	return hash;
}

/* Two mappings of one identity give an address the same symbol. */
static void parse_mmap(struct change *change, struct cursor *body)
{
	uint64_t offset;

	change->start = take_u64(body);
	change->end = change->start + take_u64(body);
	offset = take_u64(body);
	if (change->type == PERF_RECORD_MMAP2)
		take(body, MMAP2_EXTRA_SIZE);
	change->type = PERF_RECORD_MMAP;
	change->identity = hash_name(*body);
	/* Only a file's offset means something. The others are "//anon". */
	if (body->left > 1 && body->at[0] == '/' && body->at[1] != '/')
		change->identity = hash_add(change->identity,
					    change->start - offset);
}

int sideband_count(struct recording *rec,
		   const struct perf_event_header *header, struct cursor body,
		   uint64_t time)
{
	int mode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct change change = { .type = header->type, .time = time };

	change.pid = take_u32(&body);
	switch (header->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		/* A synthesized FORK has a COMM and MMAPs of its own. */
		if (!time)
			return 0;
		change.parent_pid = take_u32(&body);
		change.tid = take_u32(&body);
		change.parent_tid = take_u32(&body);
		break;
	case PERF_RECORD_COMM:
		change.tid = take_u32(&body);
		change.identity = hash_name(body);
		/* A mere change of name does not bring the mappings along. */
		if ((!time || header->misc & PERF_RECORD_MISC_COMM_EXEC) &&
		    tasks_note_named(rec, change.tid, time))
			return -1;
		break;
	default:
		if (mode != PERF_RECORD_MISC_USER ||
		    header->misc & PERF_RECORD_MISC_MMAP_DATA)
			return 0;
		change.tid = take_u32(&body);
		parse_mmap(&change, &body);
	}
	if (body.overrun)
		return recording_fail(rec,
				      "damaged: a task's record is malformed");
	return rounds_add_change(rec, &change);
}
