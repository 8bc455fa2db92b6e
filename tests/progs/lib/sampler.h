/* SPDX-License-Identifier: GPL-2.0 */
/* A sampling event with its siblings, its ring and what has been read of it. */
#ifndef TESTS_SAMPLER_H
#define TESTS_SAMPLER_H

#include "ring.h"

/* Holds over 3,000 plain samples before the driver starts to queue them. */
#define ROOMY_PAGES	64
/* A period that no test lives to see the end of. */
#define ENDLESS_PERIOD	(1ULL << 46)

struct sampler {
	int fd;				/* the leader, which is fds[0] */
	int fds[GROUP_MAX];
	unsigned int members;
	uint64_t id;
	struct ring *ring;
	struct ring_totals seen;
};

/*
 * DEFAULT_PERIOD on the rig's own clock. On a real one, with --parallel or on
 * hardware, its NMIs would take more than their share of the time.
 */
uint64_t usual_period(void);
void spin_periods(double periods);
/* Instructions in user mode, one sample every usual_period(). */
struct perf_event_attr usual_attr(void);

/* A group of @members, with a ring unless @pages is 0. */
struct sampler sampler_open(const struct perf_event_attr *attr, pid_t pid,
			    int cpu, unsigned int members, unsigned int pages);
/* One event on the calling thread, with a roomy ring. */
struct sampler sampler_on_self(const struct perf_event_attr *attr);
/* A full-size group on @cpu, with a roomy ring. */
struct sampler sampler_fill_cpu(const struct perf_event_attr *attr, int cpu);
void sampler_close(struct sampler *sampler);

/* Enable, spin_periods(), disable. */
void sampler_run(struct sampler *sampler, double periods);
/* The next sample. It, and the records before it, are added to ->seen. */
bool sampler_next(struct sampler *sampler, struct record *record);
/* Empty the ring. Returns the number of samples seen since the open. */
uint64_t sampler_collect(struct sampler *sampler);
/* Until the driver knows that it writes to @ring, and so loses nothing there. */
void sampler_await_ring(const struct sampler *sampler, const struct ring *ring);
/* The same, also if it borrows: it takes one sample, which is collected. */
void sampler_prime(struct sampler *sampler);
/* From now on, its samples are queued. */
void sampler_pause_drain(const struct sampler *sampler);
/* The leader's figure in the driver's books. */
uint64_t sampler_books(const struct sampler *sampler, const char *key);

/* Checks of a disabled sampler with a fixed period, which empty its ring. */
bool check_sample_per_period(struct sampler *sampler, const char *name);
bool check_periods_add_up(struct sampler *sampler, const char *name);

/*
 * On the host's clock an emulated NMI can take so long that the driver lengthens
 * the period, rightly. This gives the whole periods, in events, that a stopped
 * sampler then has in its unfinished one. Anywhere else it is 0.
 */
uint64_t sampler_held_back(const struct sampler *sampler);

#endif
