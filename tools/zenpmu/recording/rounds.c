// SPDX-License-Identifier: GPL-2.0
/*
 * The order in which perf will process a file's records.
 *
 * perf record copies one ring after another, and ends each pass with a
 * FINISHED_ROUND record. perf report queues the records by time. At the end of
 * a round it processes those that are no newer than the newest record of the
 * round before, since no ring should still hold an older one. A sample from a
 * backlog can be older, and then meets the tasks as they were later on.
 *
 * So a change to a task goes wrongly before a sample exactly if it has been
 * processed by the time that the sample is read. That is why only the changes
 * need a queue here, and a sample leaves nothing but its time.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "internal.h"

/* As in perf, the newest time starts afresh when the queue has run empty. */
void rounds_note_time(struct recording *rec, uint64_t time)
{
	struct rounds *rounds = &rec->rounds;

	if (!is_sorted_by(time))
		return;
	rounds->newest = rounds->is_waiting ? MAX(rounds->newest, time) : time;
	rounds->is_waiting = true;
	rec->end_time = MAX(rec->end_time, time);
}

int rounds_add_change(struct recording *rec, const struct change *change)
{
	struct rounds *rounds = &rec->rounds;
	struct change *grown;

	if (!is_sorted_by(change->time))
		return tasks_apply(rec, change);
	if (rounds->used == rounds->room) {
		grown = reallocarray(rounds->changes, 2 * rounds->room + 64,
				     sizeof(*grown));
		if (!grown)
			return recording_fail(rec, "out of memory");
		rounds->changes = grown;
		rounds->room = 2 * rounds->room + 64;
	}
	rounds->changes[rounds->used] = *change;
	rounds->changes[rounds->used++].position = rounds->added++;
	return 0;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return compare_numbers(a->time, b->time) ?:
	       compare_numbers(a->position, b->position);
}

static int flush(struct recording *rec, uint64_t limit)
{
	struct rounds *rounds = &rec->rounds;
	struct change *changes = rounds->changes;
	size_t done = 0;

	rounds->is_waiting = rounds->newest > limit;
	if (!rounds->used)
		return 0;
	qsort(changes, rounds->used, sizeof(*changes), compare_changes);
	while (done < rounds->used && changes[done].time <= limit)
		if (tasks_apply(rec, &changes[done++]))
			return -1;
	rounds->used -= done;
	memmove(changes, changes + done, rounds->used * sizeof(*changes));
	return 0;
}

int rounds_end_round(struct recording *rec)
{
	uint64_t limit = rec->rounds.limit;

	if (!rec->rounds.is_waiting)
		return 0;
	rec->rounds.limit = rec->rounds.newest;
	return flush(rec, limit);
}

int rounds_end_file(struct recording *rec)
{
	rec->rounds.limit = 0;
	return flush(rec, UINT64_MAX);
}
