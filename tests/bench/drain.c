// SPDX-License-Identifier: GPL-2.0
/*
 * What the drain costs in instructions. Its work is spread over the reader, the
 * ring's CPU and kernel threads, so these add up all CPUs, and need the rig.
 */
#include <err.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recording.h"

/* Long enough for what a close leaves to workers and to RCU. */
#define AFTERMATH_MS	100

static double kernel_instructions(void (*load)(void))
{
	uint64_t before = model_tally(MODEL_KERNEL, MODEL_ALL_CPUS);

	load();
	return model_tally(MODEL_KERNEL, MODEL_ALL_CPUS) - before;
}

static void run_promptly(void)
{
	recording_keep_up(job.size);
}

static void run_stalled(void)
{
	workload_run(job.size);
	recording_catch_up();
}

/* Beyond the same work with the events disabled. */
static double recording_cost(void (*load)(void))
{
	double baseline;

	recording_enable(false);
	baseline = kernel_instructions(load);
	recording_enable(true);
	return kernel_instructions(load) - baseline;
}

static double live_sample_cost(void)
{
	uint64_t before = recording_samples_read();
	double cost = recording_cost(run_promptly);
	uint64_t samples = recording_samples_read() - before;

	if (samples < job.size * 0.99)
		errx(1, "only %lu of %u samples arrived", samples, job.size);
	return cost / samples;
}

static void report_stall(double live_cost)
{
	double accepted = ledger("accepted"), merged = ledger("merged");
	double replayed = ledger("replayed"), dropped = ledger("dropped");
	double cost = recording_cost(run_stalled), waited;

	accepted = ledger("accepted") - accepted;
	merged = ledger("merged") - merged;
	waited = ledger("replayed") - replayed + merged;
	if (!waited || ledger("queued") || ledger("dropped") != dropped)
		errx(1, "the stall did not go through the backlog whole");

	/* The stall's first samples went straight into the ring. */
	cost = (cost - (accepted - waited) * live_cost) / waited;
	report({ "queued", cost }, { "queued_ratio", cost / live_cost },
	       { "merged", 100 * merged / accepted });
}

/* The size is in samples: so many are read at once, and so many stall. */
void work_replay(void)
{
	recording_open();
	for (unsigned int round = 0; round < job.rounds; round++) {
		double live_cost = live_sample_cost();

		report({ "live", live_cost });
		if (on_zenpmu())
			report_stall(live_cost);
	}
	recording_close();
}

static void spin_only(void)
{
	spin((uint64_t)job.size * job.period);
	sleep_ms(AFTERMATH_MS);
}

static void record_briefly(void)
{
	struct ring_totals totals = {};
	int fds[FULL_GROUP];
	struct ring *ring = open_sampler(fds, DEFAULT_PAGES);

	spin((uint64_t)job.size * job.period);
	ring_drain(ring, &totals);
	ring_unmap(ring);
	group_close(fds, job.events);
	sleep_ms(AFTERMATH_MS);
	if (totals.samples < job.size)
		errx(1, "only %lu of %u samples arrived", totals.samples,
		     job.size);
}

/* The size is in samples. Each round is a recording, from open to close. */
void work_brief(void)
{
	for (unsigned int round = 0; round < job.rounds; round++) {
		double baseline = kernel_instructions(spin_only);
		double cost = kernel_instructions(record_briefly);

		report({ "instructions", (cost - baseline) / job.size });
		sleep_ms(SETTLE_MS);
	}
}

static struct {
	int fd;
	void *ring;
} opened[MAX_FILES];

/* The tests' library keeps the attributes of each event, and has no room. */
static void open_many(void)
{
	struct perf_event_attr attr =
		sampling_attr(job.pmu, EV_INSTRUCTIONS, job.period);

	for (unsigned int i = 0; i < job.size; i++) {
		opened[i].fd = syscall(SYS_perf_event_open, &attr, -1, job.cpu,
				       -1, 0);
		if (opened[i].fd < 0)
			err(1, "opening event %u", i);
		opened[i].ring = mmap(NULL, 2 * getpagesize(),
				      PROT_READ | PROT_WRITE, MAP_SHARED,
				      opened[i].fd, 0);
		if (opened[i].ring == MAP_FAILED)
			err(1, "mapping ring %u", i);
	}
	wait_for_rings(job.size);
}

static void close_many(void)
{
	for (unsigned int i = 0; i < job.size; i++) {
		munmap(opened[i].ring, 2 * getpagesize());
		close(opened[i].fd);
	}
	sleep_ms(AFTERMATH_MS);
	if (!wait_until(60000, !live("rings")))
		errx(1, "the driver does not let go of the rings");
}

/* The size is in sampling events, each with a ring of one page. */
void work_open(void)
{
	struct perf_event_attr attr = counting_attr(job.pmu, EV_INSTRUCTIONS);

	if (job.size > MAX_FILES)
		errx(2, "at most %d events", MAX_FILES);
	/* What only the first event pays would hide growth. */
	event_open(&attr, -1, job.cpu, -1);
	report({ "opening", kernel_instructions(open_many) / job.size });
	report({ "closing", kernel_instructions(close_many) / job.size });
}
