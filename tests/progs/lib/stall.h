/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampled worker process on one CPU and its reader, the caller, on another.
 * The ring fills for as long as the caller does not read it.
 */
#ifndef TESTS_STALL_H
#define TESTS_STALL_H

#include "host.h"
#include "phases.h"
#include "sampler.h"

#define READER_CPU	0
#define WORKER_CPU	1
#define STALL_PAGES	8
/* The size of a sample of usual_attr(), and how many fill such a ring. */
#define SAMPLE_SIZE	56
#define RINGFUL		(STALL_PAGES * 4096 / SAMPLE_SIZE)
/*
 * On the host's clock an NMI can be held up for long, and the driver may then
 * lengthen the next period. Periods of this many leave the limit far off.
 */
#define UNTHROTTLED	3
/* How long anything may take that only a broken driver never finishes. */
#define PATIENCE_MS	20000

enum scope {
	SCOPE_CPU,
	SCOPE_TASK,		/* cpu is -1 */
	SCOPE_INHERITED,	/* each job runs in a child of the worker */
	SCOPE_CGROUP,
	NR_SCOPES
};

extern const char *const scope_names[NR_SCOPES];

/* Runs in the worker. */
typedef void job_fn(uint64_t periods);

struct stall {
	struct sampler sampler;
	enum scope scope;
	const char *name;		/* of the scope */
	pid_t worker;			/* 0 once it has exited */
	struct order *order;
	uint64_t weight[PHASES];	/* of the samples read in each phase */
	/* If set, sees each sample that is read. */
	void (*inspect)(const struct record *sample);
};

/* usual_attr() on @pmu, with or without PERF_SAMPLE_PERIOD. */
struct perf_event_attr stall_attr(const char *pmu, bool weighted);
/* In a worker whose event has .comm and a backlog: bring on a LOST record. */
void overfill_with_renames(void);
/* backlog_kb, in bytes. */
uint64_t backlog_size(void);
/* The most that an unprivileged user's backlogs may hold together. */
uint64_t user_cap(void);

/*
 * Samples the caller, with user stacks of STACK_DUMP bytes and a small ring that
 * nobody reads, until about @bytes of samples wait. The event is then disabled.
 */
#define STACK_DUMP	8192
struct sampler stall_with_stacks(uint64_t bytes);

/* An idle worker, and an enabled event whose ring the driver has found. */
struct stall stall_open(struct perf_event_attr attr, enum scope scope);
struct stall stall_open_pages(struct perf_event_attr attr, enum scope scope,
			      unsigned int pages);
/* The two steps of that: the worker alone, and a disabled event on it. */
struct stall stall_start_worker(enum scope scope);
int stall_open_event(const struct perf_event_attr *attr, enum scope scope,
		     pid_t worker, int leader);
/* stall_open() for a parallel guest: weighted, with the UNTHROTTLED period. */
struct stall stall_open_unthrottled(enum scope scope);
/* Finding a ring may take an overflow: work a little, and wait for it. */
void stall_prime(struct stall *stall);
/* Waits for the driver to let go, so that either PMU can be opened next. */
void stall_close(struct stall *stall);

void stall_start(struct stall *stall, job_fn *job, uint64_t periods);
void stall_wait(struct stall *stall);
/* Both. */
void stall_run(struct stall *stall, job_fn *job, uint64_t periods);
/* The same, and then disable the event. */
void stall_through(struct stall *stall, job_fn *job, uint64_t periods);
void stall_end_worker(struct stall *stall);

/* Read one record, or all that the ring holds. False if there is none. */
bool stall_read_one(struct stall *stall);
void stall_read(struct stall *stall);
/* Read until the driver has nothing queued. */
void stall_catch_up(struct stall *stall);

/* What PERF_FORMAT_LOST says. */
uint64_t stall_lost(const struct stall *stall);
/* Read until that is 0: for a user to whom the books are closed. */
bool stall_is_refunded(struct stall *stall);
/* Add up @id's samples in the ring, and leave them there. */
struct ring_totals ring_peek(const struct ring *ring, uint64_t id);
/* phases_error() of what has been read. */
uint64_t stall_profile_error(const struct stall *stall);
/* Do the periods read add up to the count, less an unfinished one? */
bool weight_is_whole(const struct stall *stall);

/* One check each, of a disabled event whose reader has caught up. */
void check_nothing_lost(const struct stall *stall);
void check_weight_is_whole(const struct stall *stall);
void check_books_match_ring(const struct stall *stall);

#endif
