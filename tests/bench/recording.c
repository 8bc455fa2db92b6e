// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/param.h>
#include <unistd.h>

#include "../progs/lib/child.h"
#include "recording.h"

#define TURN_PERIODS	10
#define DWARF_BYTES	8192
#define THREAD_STACK	(64 << 10)
/* PERF_RECORD_FINISHED_ROUND: of perf's file format, so in no kernel header. */
#define FINISHED_ROUND	68
/* The driver keeps a backlog's memory and its probe for 100 ms after a stall. */
#define QUIET_MS	150
#define NAP_MS		10

/* Shared with the workload. Only the thread whose turn it is writes to it. */
static struct {
	sem_t turn[MAX_THREADS], done, child_may_exit;
	pid_t tid[MAX_THREADS];
	unsigned int next;
	uint64_t periods;
	bool in_child;
} *orders;

static pid_t workload;
static int fds[MAX_THREADS], output;
static struct ring *ring;
static struct ring_totals seen;
static size_t sample_bytes;

static __profiled void spin_below(unsigned int frames, uint64_t periods)
{
	if (frames > 1)
		spin_below(frames - 1, periods);
	else
		spin(periods * job.period);
}

static void work_in_child(void)
{
	spin_below(job.frames, orders->periods);
	sem_post(&orders->done);
	sem_wait(&orders->child_may_exit);
}

static void *take_turns(void *argument)
{
	unsigned int thread = (uintptr_t)argument;
	char stack[DWARF_BYTES];

	/* A sample's copy of the stack ends at the first page that is absent. */
	explicit_bzero(stack, sizeof(stack));
	orders->tid[thread] = gettid();
	sem_post(&orders->done);

	while (!sem_wait(&orders->turn[thread])) {
		uint64_t periods = orders->periods;

		if (orders->in_child) {
			run_child(work_in_child);
		} else {
			periods = MIN(periods, TURN_PERIODS);
			spin_below(job.frames, periods);
		}
		orders->periods -= periods;
		orders->next = (thread + 1) % job.threads;
		sem_post(orders->periods ? &orders->turn[orders->next] :
					   &orders->done);
	}
	err(1, "waiting for a turn");
}

static void start_threads(void)
{
	pthread_attr_t attr;
	pthread_t thread;

	pin_to_cpu(RING_CPU);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, THREAD_STACK);
	for (uintptr_t i = 1; i < job.threads; i++) {
		if (pthread_create(&thread, &attr, take_turns, (void *)i))
			errx(1, "cannot start thread %lu", i);
	}
	take_turns(NULL);
}

static void workload_start(void)
{
	orders = shared_memory(sizeof(*orders));
	sem_init(&orders->done, true, 0);
	sem_init(&orders->child_may_exit, true, 0);
	for (unsigned int i = 0; i < job.threads; i++)
		sem_init(&orders->turn[i], true, 0);

	workload = fork_follower();
	if (!workload)
		start_threads();
	for (unsigned int i = 0; i < job.threads; i++)
		sem_wait(&orders->done);
}

void workload_begin(uint64_t periods)
{
	orders->periods = periods;
	sem_post(&orders->turn[orders->next]);
}

bool workload_is_done(void)
{
	return !sem_trywait(&orders->done);
}

void workload_run(uint64_t periods)
{
	workload_begin(periods);
	sem_wait(&orders->done);
}

void workload_run_in_child(uint64_t periods)
{
	orders->in_child = true;
	workload_run(periods);
	orders->in_child = false;
}

void workload_end_child(void)
{
	sem_post(&orders->child_may_exit);
	sem_wait(&orders->done);
}

void workload_exit(void)
{
	if (workload)
		stop_child(workload);
	workload = 0;
}

static struct perf_event_attr recording_attr(void)
{
	struct perf_event_attr attr =
		sampling_attr(job.pmu, EV_INSTRUCTIONS, job.period);

	attr.exclude_kernel = 1;
	attr.inherit = 1;
	attr.task = 1;
	attr.comm = 1;
	attr.mmap = 1;
	if (job.frames || job.dwarf)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (job.dwarf) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.exclude_callchain_user = 1;
		attr.sample_regs_user = REGS_ALL;
		attr.sample_stack_user = DWARF_BYTES;
	}
	return attr;
}

void wait_for_rings(unsigned int count)
{
	if (on_zenpmu() && !wait_until(60000, live("rings") >= count))
		errx(1, "the driver has found %lu of %u rings", live("rings"),
		     count);
}

/* Takes the size from a real sample, and sees that it is of the right kind. */
static void examine_a_sample(void)
{
	struct record record;

	workload_run(TURN_PERIODS);
	while (ring_next(ring, &record)) {
		if (record.type == PERF_RECORD_SAMPLE &&
		    (job.dwarf ? record.stack_size == DWARF_BYTES :
				 record.chain_length >= job.frames))
			sample_bytes = record.size;
	}
	if (!sample_bytes)
		errx(1, "no sample has the whole stack");
}

void recording_open(void)
{
	struct perf_event_attr attr = recording_attr();

	/*
	 * The core throttles by ticks, which an idle CPU does not take. And it may
	 * have lowered this rate during an earlier job.
	 */
	override_setting(SYSCTL "perf_event_max_sample_rate", INT_MAX / 2);
	/* Neither driver may lengthen the period because its NMIs take long. */
	override_setting(SYSCTL "perf_cpu_time_max_percent", 0);
	output = open("/dev/null", O_WRONLY | O_CLOEXEC);
	workload_start();

	for (unsigned int i = 0; i < job.threads; i++) {
		fds[i] = event_open(&attr, orders->tid[i], RING_CPU, -1);
		if (i)
			event_ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, fds[0]);
		else
			ring = ring_map(fds[0], DEFAULT_PAGES);
	}
	recording_enable(true);
	examine_a_sample();
	/* The driver may learn an event's ring only at its first overflow. */
	recording_keep_up(job.threads * TURN_PERIODS);
	wait_for_rings(1);
	recording_catch_up();
}

void recording_close(void)
{
	ring_unmap(ring);
	group_close(fds, job.threads);
	workload_exit();
}

void recording_enable(bool on)
{
	for (unsigned int i = 0; i < job.threads; i++)
		(on ? event_enable : event_disable)(fds[i]);
}

uint64_t recording_samples_in(uint64_t bytes)
{
	return bytes / sample_bytes;
}

uint64_t recording_samples_read(void)
{
	return seen.samples;
}

static void write_output(const void *data, size_t size)
{
	if (write(output, data, size) < 0)
		err(1, "/dev/null");
}

/* The driver watches these system calls. Returns whether there was a record. */
static bool read_a_round(void)
{
	static const struct perf_event_header end = {
		.type = FINISHED_ROUND,
		.size = sizeof(end),
	};
	uint64_t tail = ring->control->data_tail, used = ring_used(ring);
	size_t start = tail % ring->size, first = MIN(used, ring->size - start);
	struct record record;

	if (!used)
		return false;
	write_output(ring->data + start, first);
	if (used > first)
		write_output(ring->data, used - first);
	while (ring->control->data_tail < tail + used && ring_next(ring, &record))
		ring_tally(&seen, &record);
	write_output(&end, sizeof(end));
	return true;
}

void recording_poll(unsigned int ms)
{
	struct pollfd event = { .fd = fds[0], .events = POLLIN };

	if (poll(&event, 1, ms) < 0)
		err(1, "poll");
	read_a_round();
}

void recording_keep_up(uint64_t periods)
{
	while (periods) {
		uint64_t step = MIN(periods, recording_samples_in(ring->size / 4));

		workload_run(step);
		ring_drain(ring, &seen);
		periods -= step;
	}
}

void recording_catch_up(void)
{
	for (unsigned int quiet = 0; quiet < QUIET_MS; quiet += NAP_MS) {
		while (read_a_round())
			quiet = 0;
		sleep_ms(NAP_MS);
	}
}
