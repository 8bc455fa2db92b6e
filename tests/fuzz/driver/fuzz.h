/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's fuzzer. Workers, half of them unprivileged, do random things to
 * events of their own, while the supervisor changes the machine under them. A
 * seed repeats each one's choices, but not how they interleave.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include "../../progs/lib/check.h"
#include "../../progs/lib/event.h"
#include "../../progs/lib/host.h"
#include "../../progs/lib/random.h"

#define PAGE		4096UL
#define FUZZ_CPUS	4
#define SLOTS		12

#define random_item(array) ({						\
	__auto_type array_ = &(array);					\
									\
	(*array_)[random_below(ARRAY_SIZE(*array_))];			\
})

#define one_of(...) ({							\
	const uint64_t choices_[] = { __VA_ARGS__ };			\
									\
	random_item(choices_);						\
})

/* A thread's hold on an event. The mapping may outlive the descriptor. */
struct slot {
	int fd;				/* 0 if there is none */
	pid_t pid;
	int cpu;
	bool in_cgroup;
	struct perf_event_attr attr;
	struct perf_event_mmap_page *control;
	size_t length;
	bool writable;
};

enum needs {
	NEEDS_EVENT	= 1 << 0,
	NEEDS_SAMPLER	= 1 << 1,
	NEEDS_MAPPING	= 1 << 2,
	NEEDS_WRITABLE	= 1 << 3,
	NEEDS_ROOT	= 1 << 4,
	NEEDS_WORKER	= 1 << 5,	/* not one of its children or threads */
};

/* A kind of operation. A table of them ends in an empty one. */
struct operation {
	const char *name;
	unsigned int weight;
	enum needs needs;
	/* @slot is a random one that meets the needs. True if it succeeded. */
	bool (*run)(struct slot *slot);
};

extern const struct operation event_operations[], ring_operations[],
	task_operations[], book_operations[], machine_operations[];

enum role { SUPERVISOR, WORKER, OFFSPRING };

extern __thread enum role role;
extern __thread struct slot slots[SLOTS];
extern bool is_root;
extern uint32_t zenpmu_type;
/* One such event would keep zenpmu from owning the counters. */
extern bool may_open_cpu;

/* operate.c */
void operate_init(void);
/* One operation, of those that the caller's role has. */
void operate(void);
uint64_t operations_done(void);
bool all_kinds_succeeded(void);
void report_operations(void);

/* attr.c */
struct perf_event_attr random_attr(void);
/* A sampler of the kind whose samples the drain queues and merges. */
struct perf_event_attr drainable_attr(void);
uint64_t random_period(void);
/* Small, huge or near a power of two. */
uint64_t random_extreme(void);

/* events.c */
void events_init(void);
/* Replaces what @slot held. */
bool slot_open(struct slot *slot, struct perf_event_attr attr, pid_t pid,
	       int cpu);
bool slot_close(struct slot *slot);

/* rings.c */
bool slot_map(struct slot *slot, size_t pages, bool writable);
bool slot_unmap(struct slot *slot);
void stall_and_catch_up(void);

/* tasks.c */
/* The caller, or one of its children or threads. */
pid_t random_task(void);

/* books.c */
/* Whether the drain has both replayed and merged, in both modes. */
bool drain_was_reached(void);

/* machine.c */
/* Settings under which a short stall fills a backlog, in that mode. */
bool machine_reset(bool borrows);

/* crew.c */
/* Four processes in the endless @job. Each @stream makes other choices. */
void crew_start(void (*job)(void), uint16_t stream);
/* Kills them and their offspring. It is an error if one has died before. */
void crew_kill(void);

/* reload.c */
void reload_under_fire(uint16_t stream);

#endif
