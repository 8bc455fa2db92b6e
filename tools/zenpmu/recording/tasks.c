// SPDX-License-Identifier: GPL-2.0
/*
 * Which samples perf will leave nameless, or give another's name.
 *
 * perf keeps only the present name and mappings of a task. A sample loses them
 * if perf has processed a later change to its task first (see rounds.c), or if
 * the task's records are in an earlier file of a --switch-output run: perf
 * reads each of those files by itself.
 */
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "internal.h"

#define NEVER		UINT64_MAX
/* A bound on the work for one sample. Past it, the name counts as lost. */
#define SEARCH_MAX	8192
/* How far back to look for the mapping that a new record only repeats. */
#define REPEAT_MAX	64

/* Newest first. A forked process shares the older part with its parent. */
struct mapping {
	struct mapping *older, *next_allocated;
	uint64_t start, end, identity, time;
	unsigned int file;
};

/* Samples whose task had no name yet. Another ring may still bring it. */
struct undecided {
	struct undecided *next;
	struct event *event;
	struct tally tally;
	uint64_t earliest, latest;
};

struct task {
	uint64_t tid;		/* first, as the key */
	struct task *next;
	uint64_t comm;		/* a hash */
	uint64_t renamed_at, exited_at;
	uint64_t named_from;	/* in this file, or NEVER */
	bool was_named;		/* in an earlier file */
	struct mapping *mappings;
	struct undecided *undecided;
};

static struct task *find_task(struct recording *rec, uint64_t tid)
{
	return tree_find(&rec->tasks_by_tid, tid);
}

static struct task *find_or_add_task(struct recording *rec, uint64_t tid)
{
	struct task *task = find_task(rec, tid);

	if (task)
		return task;
	task = tree_add(rec, &rec->tasks_by_tid, tid, sizeof(*task));
	if (task) {
		task->named_from = NEVER;
		task->next = rec->tasks;
		rec->tasks = task;
	}
	return task;
}

/* The kernel reports a mapping again at each mprotect(), as JITs make them. */
static bool repeats_mapping(const struct recording *rec,
			    const struct mapping *old, const struct change *new)
{
	for (int n = 0; old && n < REPEAT_MAX; old = old->older, n++)
		if (old->start < new->end && new->start < old->end)
			return old->start <= new->start &&
			       new->end <= old->end &&
			       old->identity == new->identity &&
			       old->file == rec->files;
	return false;
}

static int apply_mmap(struct recording *rec, struct task *process,
		      const struct change *change)
{
	struct mapping *older = process->mappings, *mapping;

	if (repeats_mapping(rec, older, change))
		return 0;
	mapping = malloc(sizeof(*mapping));
	if (!mapping)
		return recording_fail(rec, "out of memory");
	*mapping = (struct mapping){
		.older = older,
		.next_allocated = rec->mappings,
		.start = change->start,
		.end = change->end,
		.identity = change->identity,
		/* A synthesized one is known to hold only from here on. */
		.time = MAX(change->time, older ? older->time : 0),
		.file = rec->files,
	};
	process->mappings = mapping;
	rec->mappings = mapping;
	return 0;
}

/* An earlier task of the same tid loses its name to this one. */
static void apply_fork(struct recording *rec, struct task *child,
		       const struct change *change)
{
	struct task *parent = find_task(rec, change->parent_tid);
	struct task *process = find_task(rec, change->parent_pid);

	child->comm = parent ? parent->comm : 0;
	child->renamed_at = change->time;
	child->exited_at = 0;
	if (parent && parent->named_from <= change->time)
		child->named_from = MIN(child->named_from, change->time);
	if (change->pid != change->parent_pid)
		child->mappings = process ? process->mappings : NULL;
}

int tasks_apply(struct recording *rec, const struct change *change)
{
	bool is_mmap = change->type == PERF_RECORD_MMAP;
	struct task *task;

	task = find_or_add_task(rec, is_mmap ? change->pid : change->tid);
	if (!task)
		return -1;
	switch (change->type) {
	case PERF_RECORD_MMAP:
		return apply_mmap(rec, task, change);
	case PERF_RECORD_FORK:
		apply_fork(rec, task, change);
		break;
	case PERF_RECORD_EXIT:
		task->exited_at = change->time;
		break;
	case PERF_RECORD_COMM:
		if (task->comm != change->identity)
			task->renamed_at = MAX(task->renamed_at, change->time);
		task->comm = change->identity;
		break;
	}
	return 0;
}

int tasks_note_named(struct recording *rec, uint32_t tid, uint64_t time)
{
	struct task *task = find_or_add_task(rec, tid);

	if (!task)
		return -1;
	task->named_from = MIN(task->named_from, time);
	return 0;
}

/* Will perf find anything at the sample's address but what was there then? */
static bool mapping_is_lost(struct recording *rec, const struct sample *sample)
{
	const struct task *process = find_task(rec, sample->pid);
	bool is_carried_over = sample->time <= rec->previous_end_time;
	const struct mapping *each, *shown = NULL;
	int steps = 0;

	if (!process || !sample->user_ip)
		return false;
	for (each = process->mappings; each; each = each->older) {
		if (!shown && !is_carried_over && each->time <= sample->time)
			return false;
		if (++steps > SEARCH_MAX)
			return true;
		if (sample->user_ip < each->start ||
		    sample->user_ip >= each->end)
			continue;
		shown = shown ?: each;
		if (shown->file != rec->files)
			return true;
		if (each->time <= sample->time)
			return each->identity != shown->identity;
	}
	return shown;
}

static void tally_add(struct tally *tally, const struct sample *sample)
{
	tally->samples++;
	tally->weight += sample->weight;
}

static int postpone(struct recording *rec, struct task *task,
		    const struct sample *sample)
{
	struct undecided *each = task->undecided;

	while (each && each->event != sample->event)
		each = each->next;
	if (!each) {
		each = malloc(sizeof(*each));
		if (!each)
			return recording_fail(rec, "out of memory");
		*each = (struct undecided){ .next = task->undecided,
					    .event = sample->event,
					    .earliest = NEVER };
		task->undecided = each;
	}
	tally_add(&each->tally, sample);
	each->earliest = MIN(each->earliest, sample->time);
	each->latest = MAX(each->latest, sample->time);
	return 0;
}

/*
 * A task that nothing has ever named is not the order's fault, as with
 * --synth=no. But the earlier files of a split run may not have been given.
 */
static bool may_be_named_elsewhere(const struct recording *rec,
				   const struct task *task)
{
	return task->was_named || (rec->is_split && !rec->omits_tasks);
}

int tasks_count_sample(struct recording *rec, const struct sample *sample)
{
	struct event *event = sample->event;
	bool is_after_exit;
	struct task *task;

	/* The idle task, a task outside perf's pid namespace, or a dead one. */
	if (!sample->tid || sample->tid == UINT32_MAX)
		return 0;
	task = find_or_add_task(rec, sample->tid);
	if (!task)
		return -1;

	is_after_exit = sample->time && sample->time < task->exited_at;
	if ((is_after_exit && !rec->keeps_exited_tasks) ||
	    (sample->time && (sample->time < task->renamed_at ||
			      mapping_is_lost(rec, sample))))
		tally_add(&event->unnamed, sample);
	else if (sample->time < task->named_from &&
		 may_be_named_elsewhere(rec, task))
		return postpone(rec, task, sample);
	else if (is_after_exit)
		tally_add(&event->unnamed_by_later_perf, sample);
	return 0;
}

/* If the name came amid the samples, take them to be evenly spread. */
static void decide(const struct undecided *each, uint64_t named_from)
{
	struct tally *unnamed = &each->event->unnamed, part = each->tally;
	uint64_t length = each->latest - each->earliest;
	__uint128_t before = named_from - each->earliest;

	if (named_from <= each->earliest)
		return;
	if (named_from <= each->latest) {
		part.samples = part.samples * before / length;
		part.weight = part.weight * before / length;
	}
	unnamed->samples += part.samples;
	unnamed->weight += part.weight;
}

void tasks_end_file(struct recording *rec)
{
	struct undecided *each;

	for (struct task *task = rec->tasks; task; task = task->next) {
		while ((each = task->undecided)) {
			task->undecided = each->next;
			decide(each, task->named_from);
			free(each);
		}
		task->was_named |= task->named_from != NEVER;
		task->named_from = NEVER;
	}
	rec->previous_end_time = rec->end_time;
}

void tasks_free(struct recording *rec)
{
	struct mapping *mapping;

	tasks_end_file(rec);
	tdestroy(rec->tasks_by_tid, free);
	while ((mapping = rec->mappings)) {
		rec->mappings = mapping->next_allocated;
		free(mapping);
	}
}
