// SPDX-License-Identifier: GPL-2.0
/*
 * How long a stall and its end keep interrupts and real-time tasks waiting.
 *
 * Each of the two CPUs has an observer, a SCHED_FIFO task that sleeps for short
 * spells and notes how late it wakes. It also owns a cpu-clock event, whose
 * timer interrupt reads an instruction counter. No stretch with interrupts off
 * can be longer than the instructions between two such readings.
 *
 * The rig's vCPUs share one clock. The counter leaves the other vCPU's
 * instructions out. The lateness includes them, as it should where the reader
 * waits for the ring's CPU, and so errs on the long side.
 *
 * The vCPUs also take turns, which have to be short here. A task would seem to
 * wait while its vCPU does. And a timer interrupt that spans several turns looks
 * hung to the kernel, which then puts the next one off: that would pass for a
 * stretch with interrupts off.
 */
#include <err.h>
#include <sys/param.h>
#include <unistd.h>

#include "../progs/lib/child.h"
#include "recording.h"

#define TIMER_NS	20000
#define TURN_US		10
#define SLEEP_NS	100000
/* The timer's samples of a wait of more than half a second. */
#define TIMER_PAGES	512
/* Observers are slow to emulate, and miss the start of a stall of more. */
#define SHORT_STALL	20000

struct observer {
	pid_t pid;
	bool ready, stop;
	uint64_t readings, last_count;
	uint64_t longest_gap, longest_wait;
};

static struct ring *start_timer(int cpu)
{
	struct perf_event_attr counter = counting_attr(job.pmu, EV_INSTRUCTIONS);
	struct perf_event_attr timer =
		counting_attr("software", PERF_COUNT_SW_CPU_CLOCK);
	struct ring *ring;
	int leader;

	timer.sample_period = TIMER_NS;
	timer.sample_type = PERF_SAMPLE_READ;
	timer.read_format = PERF_FORMAT_GROUP;
	timer.pinned = 1;
	counter.disabled = 0;
	leader = event_open(&timer, -1, cpu, -1);
	event_open(&counter, -1, cpu, leader);
	ring = ring_map(leader, TIMER_PAGES);
	event_enable(leader);
	return ring;
}

static void note_gaps(struct observer *self, struct ring *ring)
{
	struct record record;

	while (ring_next(ring, &record)) {
		uint64_t count = record.read.value[1];

		if (record.type != PERF_RECORD_SAMPLE)
			errx(1, "the timer was throttled, or lost samples");
		if (self->readings++)
			self->longest_gap = MAX(self->longest_gap,
						count - self->last_count);
		self->last_count = count;
	}
}

/* The observer's own reading counts as waiting, so that no moment is unseen. */
static void observe(struct observer *self, int cpu)
{
	struct ring *ring;
	uint64_t woken;

	pin_to_cpu(cpu);
	outrank_other_tasks();
	ring = start_timer(cpu);
	__atomic_store_n(&self->ready, true, __ATOMIC_RELEASE);

	for (woken = now_ns(); !__atomic_load_n(&self->stop, __ATOMIC_ACQUIRE);) {
		uint64_t due = woken + SLEEP_NS;

		note_gaps(self, ring);
		sleep_until(due);
		woken = now_ns();
		self->longest_wait = MAX(self->longest_wait, woken - due);
	}
	note_gaps(self, ring);
	if (!self->longest_gap)
		errx(1, "the timer's counter does not run");
}

/* An observer must not keep the recording's events alive. */
static struct observer *start_observer(int cpu)
{
	struct observer *observer = shared_memory(sizeof(*observer));
	pid_t pid = fork_apart();

	if (!pid) {
		observe(observer, cpu);
		_exit(0);
	}
	observer->pid = pid;
	if (!wait_until(5000, __atomic_load_n(&observer->ready, __ATOMIC_ACQUIRE)))
		errx(1, "the observer does not start");
	return observer;
}

static void stop_observers(struct observer *first, struct observer *second)
{
	__atomic_store_n(&first->stop, true, __ATOMIC_RELEASE);
	__atomic_store_n(&second->stop, true, __ATOMIC_RELEASE);
	if (wait_child(first->pid) || wait_child(second->pid))
		errx(1, "an observer has failed");
}

static void stall(uint64_t samples)
{
	if (job.ending == ENDING_CHILD_EXITS) {
		workload_run(samples / 2);
		workload_run_in_child(samples / 2);
	} else {
		workload_run(samples);
	}
}

static void end_stall(uint64_t backlog_bytes)
{
	if (job.ending == ENDING_OVERFULL)
		workload_run(recording_samples_in(backlog_bytes * 3 / 4));
	else if (job.ending == ENDING_CHILD_EXITS)
		workload_end_child();
	else if (job.ending == ENDING_HANG_UP)
		workload_exit();

	if (job.ending != ENDING_UNREAD)
		recording_catch_up();
	recording_close();
	/* What the close leaves to workers and to RCU is observed too. */
	if (!wait_until(5000, !live("backlog_bytes")))
		errx(1, "the backlog is not freed");
	sleep_ms(20);
}

/* The size is the bytes of the records that wait, in percent of backlog_kb. */
void work_latency(void)
{
	double accepted = ledger("accepted"), merged = ledger("merged");
	uint64_t replayed = ledger("replayed"), unread = ledger("dropped_unread");
	uint64_t bytes = read_number(PARAMETERS, "backlog_kb") << 10, samples;
	struct observer *at_reader, *at_ring;

	recording_open();
	samples = recording_samples_in(DEFAULT_PAGES * getpagesize() * 3 / 4 +
				       bytes * job.size / 100);

	if (samples > SHORT_STALL)
		stall(samples);
	model_set(MODEL_TURN_US, TURN_US);
	at_reader = start_observer(READER_CPU);
	at_ring = start_observer(RING_CPU);
	if (samples <= SHORT_STALL)
		stall(samples);
	end_stall(bytes);
	stop_observers(at_reader, at_ring);
	model_set(MODEL_TURN_US, 0);

	report({ "irqs_off", MAX(at_reader->longest_gap, at_ring->longest_gap) },
	       { "reader_wait", at_reader->longest_wait },
	       { "ring_wait", at_ring->longest_wait });
	if (!on_zenpmu())
		return;
	if (ledger("replayed") == replayed && ledger("dropped_unread") == unread)
		errx(1, "no backlog has formed");
	report({ "merged", 100 * (ledger("merged") - merged) /
			   (ledger("accepted") - accepted) });
}
