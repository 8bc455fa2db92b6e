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
	task_operations[], book_operations[], machine_operations[],
	refusal_operations[];

enum role { SUPERVISOR, WORKER, OFFSPRING };
/* The settings with which an era starts. */
enum era { OWNS, BORROWS, ADOPTS_SAMPLES, ADOPTS_ALL, NR_ERAS };
/* What a drainable sampler names. */
enum source { FROM_ZENPMU, FROM_CPU, FROM_CLOCK };

extern __thread enum role role;
extern __thread struct slot slots[SLOTS];
extern bool is_root;
extern uint32_t zenpmu_type;
/* One event in so many is cpu's, or none: it can keep zenpmu off the counters. */
extern unsigned int cpu_odds;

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
struct perf_event_attr drainable_attr(enum source source);
enum source random_source(void);
bool names_cpu(const struct perf_event_attr *attr);
uint64_t random_period(void);
/* Small, huge or near a power of two. */
uint64_t random_extreme(void);

/* events.c */
void events_init(void);
/* Replaces what @slot held. */
bool slot_open(struct slot *slot, struct perf_event_attr attr, pid_t pid,
	       int cpu);
bool slot_close(struct slot *slot);
/* Opens a generic event, works a little, and reads it. */
void count_on_cpu(struct slot *slot);

/* rings.c */
bool slot_map(struct slot *slot, size_t pages, bool writable);
bool slot_unmap(struct slot *slot);
void stall_and_catch_up(enum source source);

/* tasks.c */
/* The caller, or one of its children or threads. */
pid_t random_task(void);

/* refusals.c */
/* An open that the core refuses after the driver has accepted the event. */
void open_in_vain(pid_t pid, int cpu);

/* reach.c */
enum path { PATH_OWN, PATH_BORROWED, PATH_ADOPTED, PATH_CLOCK, PATH_TAKEN, NR_PATHS };

void reach_init(void);
/* The books do not say which PMU an event named, or what a read gave. */
void reach_note_open(const struct slot *slot);
void reach_note_count(const struct slot *slot);
/* Reads the books, which forget closed events after a while. */
void reach_survey(void);
/* Whether the drain has both replayed and merged such an event's samples. */
bool drain_was_reached(enum path path);
/* Whether a counting event that named cpu has counted on zenpmu's counters. */
bool taken_event_counted(void);
bool all_was_reached(void);

/* machine.c */
/* Settings under which a short stall fills a backlog. */
bool machine_reset(enum era era);
/* Stops the watchdog, which may be an event of zenpmu's. The hooks are left in. */
bool machine_rest(void);

/* crew.c */
/* Four processes in the endless @job. Each @stream makes other choices. */
void crew_start(void (*job)(void), uint16_t stream);
/* Kills them and their offspring. It is an error if one has died before. */
void crew_kill(void);

/* reload.c */
/* An event on a task may pin the module, on Linux 6.1. */
void reload_under_fire(bool on_tasks);

#endif
