/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf record -p does, cut down to what the drain can see of it: a process
 * of job.threads threads on RING_CPU, an event for each, one ring of perf's
 * default size, and a reader, which is the caller. A job has one recording.
 */
#ifndef BENCH_RECORDING_H
#define BENCH_RECORDING_H

#include "measure.h"

#define READER_CPU	0
#define RING_CPU	1
#define DEFAULT_PAGES	128

/* The threads take turns, until together they have retired @periods periods. */
void workload_run(uint64_t periods);
/* The same, without waiting for the end. */
void workload_begin(uint64_t periods);
bool workload_is_done(void);
/* The same, in a child. The threads rest until it has been told to exit. */
void workload_run_in_child(uint64_t periods);
void workload_end_child(void);
void workload_exit(void);

/* Starts the workload, idle. Returns once the driver has found the ring. */
void recording_open(void);
void recording_close(void);
void recording_enable(bool on);
/* How many samples make @bytes in the ring. */
uint64_t recording_samples_in(uint64_t bytes);
/* How many have been read so far. */
uint64_t recording_samples_read(void);

/* Sleeps until the ring wakes its reader, or for @ms, and then reads it. */
void recording_poll(unsigned int ms);
/* workload_run(), with pauses in which the ring is read well before it wakes. */
void recording_keep_up(uint64_t periods);
/* Reads until the driver has been quiet for long enough to free its backlog. */
void recording_catch_up(void);

/* Until zenpmu, if it is the subject, has found that many rings. */
void wait_for_rings(unsigned int count);

#endif
