/* SPDX-License-Identifier: GPL-2.0 */
/* A random set of events with a workload, and what comes of it on one PMU. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "../progs/lib/stall.h"

#define TRIAL_EVENTS	12
#define TRIAL_STINTS	2
#define TRIAL_STEPS	4
/* The type of a hardware event, until the PMU is known. */
#define TRIAL_PMU	PERF_TYPE_RAW

enum target { ON_TASK, ON_TASK_AND_CPU, ON_CPU, ON_CGROUP, NR_TARGETS };
/* A run on cpu alone, and the four ways in which zenpmu can serve the same. */
enum mode { MODE_CPU, MODE_OWN, MODE_BORROW, MODE_SAMPLES, MODE_ALL, NR_MODES };
enum interlude { GO_ON, CALL_KERNEL, SLEEP, FORK, NR_INTERLUDES };

struct trial_event {
	struct perf_event_attr attr;
	int leader;		/* an earlier event, or -1 */
	bool stalls;		/* with zenpmu, its ring is too small */
	bool is_signalled;	/* by SIGTRAP or fasync; cpu then stalls too */
	unsigned int refreshes;	/* it signals by fasync, and stops after these */
};

struct trial {
	unsigned int number, nr_events;
	enum target target;
	struct trial_event events[TRIAL_EVENTS];
	/* The worker stops between its stints, for an ioctl on one event. */
	struct step {
		uint64_t instructions;
		unsigned int phase;
		enum interlude then;	/* a child repeats the step */
	} steps[TRIAL_STINTS][TRIAL_STEPS];
	unsigned int forks, ioctl_target;
	unsigned long request;		/* or 0 */
};

/* What every sample of an event must have in common, if taken in a phase. */
enum trait {
	TRAIT_MISC, TRAIT_SIZE, TRAIT_TASK, TRAIT_TIME, TRAIT_CPU, TRAIT_ID,
	TRAIT_PERIOD, TRAIT_READ, TRAIT_CHAIN, TRAIT_USER_REGS, TRAIT_STACK,
	TRAIT_INTR_REGS, TRAIT_MEMORY, TRAIT_CGROUP, NR_TRAITS
};

struct result {
	int error;			/* of the open */
	bool has_ring;
	long read_size;			/* 0 in the error state */
	uint64_t count, enabled, running;
	uint64_t lost, lost_unmapped;	/* with its ring, and before */
	uint64_t samples, weight, in_kernel, in_phase[PHASES];
	uint64_t signals, hang_ups;
	uint64_t traits_seen;
	/* The least and the greatest value of each trait. */
	uint64_t least[NR_TRAITS], most[NR_TRAITS];
};

struct outcome {
	struct result results[TRIAL_EVENTS];
	enum mode mode;
	bool owned;			/* it ran on zenpmu's counters */
	int ioctl_error;
	/* Instructions on the worker's CPU, by the model's tallies. */
	uint64_t user, kernel;
	uint64_t replayed, merged, throttled, restamped;
};

extern const char *const mode_names[NR_MODES];

/* In the other modes, the events name cpu. */
static inline bool names_zenpmu(enum mode mode)
{
	return mode == MODE_OWN || mode == MODE_BORROW;
}

/* The same for the same seed and @number. */
void trial_draw(struct trial *trial, unsigned int number);
/* The instructions of its phases. */
uint64_t trial_work(const struct trial *trial);
void trial_run(const struct trial *trial, enum mode mode,
	       struct outcome *outcome);

/* Prints each fault, and keeps the score for the checks of the next. */
void trial_compare(const struct trial *trial, const struct outcome *cpu,
		   const struct outcome *zenpmu);
/* Four checks. */
void trial_check_agreement(enum mode mode);

#endif
