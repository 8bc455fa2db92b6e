/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The benchmark's works. Each prints JSON objects for each round, and leaves
 * the statistics to scripts/bench. It has a process of its own, on job.cpu.
 */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "../progs/lib/books.h"
#include "../progs/lib/counting.h"
#include "../progs/lib/model.h"
#include "../progs/lib/ring.h"

#define MAX_ROUNDS	1000
#define MAX_THREADS	2000
#define MAX_FILES	16384
#define FULL_GROUP	6
/* The core leaves its hooks in the scheduler for a second after a close. */
#define SETTLE_MS	1200
#define SYSCTL		"/proc/sys/kernel/"

/* What happens before a stalled reader comes back. */
enum ending {
	ENDING_PLAIN,
	ENDING_OVERFULL,	/* the stall goes on until memory is short */
	ENDING_CHILD_EXITS,	/* and half of the samples are that child's */
	ENDING_HANG_UP,
	ENDING_UNREAD,		/* it closes without reading */
	NR_ENDINGS
};

struct job {
	unsigned int number;	/* its place among the arguments */
	const char *pmu;
	const char *adopt;	/* the parameter's value, or NULL to leave it */
	unsigned int cpu;

	/* Each is set by a word of the same name. */
	unsigned int rounds;
	unsigned int size;	/* of a round, in the work's own unit */
	unsigned int cpus;	/* that do the work side by side */
	unsigned int events;	/* in a group */
	unsigned int groups;
	unsigned int equal;	/* the groups ask for the same events */
	unsigned int apart;	/* a group's events are opened one by one */
	unsigned int watchdog;	/* the NMI watchdog is on */
	unsigned int clock;	/* the sampler is cpu-clock; its period is in ns */
	unsigned int cgroups;
	unsigned int interval_ms;	/* of rotation; 0 leaves it alone */
	unsigned int busy_us, idle_us;
	unsigned int random;	/* these two are only the means */
	unsigned int sampling;
	unsigned int reader;
	unsigned int period;	/* of a sampler, in instructions */
	unsigned int threads;
	unsigned int frames;	/* in a sample's call chain, at least */
	unsigned int dwarf;	/* samples have registers and 8 KiB of stack */
	unsigned int backlog_kb;	/* 0 leaves it alone */
	unsigned int ending;
};

extern struct job job;

static inline bool names_zenpmu(void)
{
	return strcmp(job.pmu, "cpu");
}

/* Whether the job's samples go through zenpmu. */
static inline bool on_zenpmu(void)
{
	return names_zenpmu() || job.adopt;
}

struct figure {
	const char *name;
	double value;
};

void print_figures(const struct figure *figures, size_t count);

#define report(...) do {						\
	const struct figure figures_[] = { __VA_ARGS__ };		\
									\
	print_figures(figures_, ARRAY_SIZE(figures_));			\
} while (0)

/* Waits until the job's other CPUs have come this far. */
void rendezvous(void);
/* A child that ends when its parent does. */
pid_t fork_follower(void);

/* @ns is a time of now_ns(). */
void sleep_until(uint64_t ns);

void write_number(const char *path, unsigned int number);
/* Writes to a file of sysfs or the like, which is put back when we exit. */
void override_setting(const char *path, unsigned int number);
/*
 * Applies job.adopt and job.watchdog, and takes them back. That needs the job's
 * events closed, so it is for the process that outlasts them.
 */
void adoption_begin(void);
void adoption_end(void);

/*
 * Opens job.groups groups of job.events, and returns their leaders, enabled.
 * Unless job.equal is set, no event could share a counter with one of the next
 * group.
 */
const int *open_groups(pid_t pid, int cpu);
/* Returns the ring of an enabled group of job.events, whose leader samples. */
struct ring *open_sampler(int *fds, unsigned int pages);

/* The time, and in the rig what this CPU has done. */
struct meter {
	uint64_t ns;
	uint64_t tally[MODEL_NR_TALLIES];
};

/* What @load costs in each round. Call before any event is opened. */
void meter_baseline(void (*load)(void));
struct meter meter_work(void (*load)(void));
/* Reports the cost beyond that round's baseline, for one of @units. */
void meter_report(const struct meter *cost, unsigned int round, double units);

void work_switch(void);
void work_sample(void);
void work_rotate(void);
void work_syscall(void);
void work_users(void);
void work_phases(void);
void work_children(void);
void work_idle(void);
void work_memory(void);
void work_rings(void);
void work_prompt(void);
void work_replay(void);
void work_brief(void);
void work_open(void);
void work_latency(void);

#endif
