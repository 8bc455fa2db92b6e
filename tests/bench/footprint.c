// SPDX-License-Identifier: GPL-2.0
/* What the driver takes while it has little to do: wake-ups, timers and memory. */
#include <err.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording.h"

#define TRACER "/sys/kernel/tracing/instances/zenpmu-bench/"

/* The kernel prints a module's name after each of its functions. */
static unsigned int mentions(const char *path)
{
	FILE *file = fopen(path, "re");
	unsigned int count = 0;
	char line[512];

	if (!file)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), file))
		count += !!strstr(line, "[zenpmu]");
	fclose(file);
	return count;
}

static void remove_tracer(void)
{
	rmdir(TRACER);
}

static uint64_t accesses_so_far(void)
{
	return model_tally(MODEL_RDMSR, MODEL_ALL_CPUS) +
	       model_tally(MODEL_WRMSR, MODEL_ALL_CPUS) +
	       model_tally(MODEL_RDPMC, MODEL_ALL_CPUS);
}

/* The size is in milliseconds. With a group open, all three figures show it. */
void work_idle(void)
{
	uint64_t accesses = model_present() ? accesses_so_far() : 0;

	if (mkdir(TRACER, 0700))
		err(1, "%s", TRACER);
	atexit(remove_tracer);
	write_file(TRACER "events/timer/hrtimer_expire_entry/enable", "1");
	write_file(TRACER "events/timer/timer_expire_entry/enable", "1");
	write_file(TRACER "events/workqueue/workqueue_execute_start/enable",
		   "1");
	open_groups(-1, job.cpu);
	sleep_ms(job.size);
	write_file(TRACER "tracing_on", "0");

	report({ "timers", mentions("/proc/timer_list") },
	       { "wakeups", mentions(TRACER "trace") });
	if (model_present())
		report({ "accesses", accesses_so_far() - accesses });
}

static double slab_bytes(void)
{
	FILE *file = fopen("/proc/slabinfo", "re");
	unsigned long objects, size;
	double bytes = 0;
	char line[512];

	if (!file)
		err(1, "/proc/slabinfo");
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%*s %lu %*u %lu", &objects, &size) == 2)
			bytes += objects * size;
	}
	fclose(file);
	return bytes;
}

/* The size is in events. The core's own structures and the file are included. */
void work_memory(void)
{
	struct perf_event_attr attr =
		sampling_attr(job.pmu, EV_CYCLES, job.sampling * DEFAULT_PERIOD);
	double before;

	/* These fill the holes in slabs that already count as taken. */
	for (unsigned int i = 0; i < job.size / 2; i++)
		event_open(&attr, -1, job.cpu, -1);
	before = slab_bytes();
	for (unsigned int i = 0; i < job.size; i++)
		event_open(&attr, -1, job.cpu, -1);
	report({ "bytes", (slab_bytes() - before) / job.size });
}

/* Of any kind: pages that are neither free nor on a CPU's list of free ones. */
static double bytes_in_use(void)
{
	double pages = 0, number;
	char line[512];
	FILE *file;

	write_file("/proc/sys/vm/stat_refresh", "1");
	file = fopen("/proc/zoneinfo", "re");
	if (!file)
		err(1, "/proc/zoneinfo");
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, " managed %lf", &number) == 1)
			pages += number;
		if (sscanf(line, " pages free %lf", &number) == 1 ||
		    sscanf(line, " count: %lf", &number) == 1)
			pages -= number;
	}
	fclose(file);
	return pages * getpagesize();
}

/* Each takes some samples, so that nothing is left to set up at the first. */
static void add_rings(unsigned int count)
{
	static unsigned int total;
	int fds[FULL_GROUP];

	for (unsigned int i = 0; i < count; i++) {
		struct ring *ring = open_sampler(fds, 1);

		wait_for_rings(++total);
		spin(4 * job.period);
		event_disable(fds[0]);
		/* The mapping stays. Our copy of a record is not the kernel's. */
		free(ring);
	}
	sleep_ms(SETTLE_MS);
}

/* The size is in events, each with a ring, whose two pages are included. */
void work_rings(void)
{
	double before;

	/* These fill the holes in slabs that already count as taken. */
	add_rings(job.size);
	before = bytes_in_use();
	add_rings(job.size);
	report({ "bytes", (bytes_in_use() - before) / job.size });
}

/*
 * The size is in ringfuls. Like perf, the reader sleeps until the ring is half
 * full. It shares the workload's CPU and outranks it, because on another it
 * would also wait for its vCPU's turn, which can take milliseconds.
 */
void work_prompt(void)
{
	uint64_t most = 0;

	recording_open();
	pin_to_cpu(RING_CPU);
	outrank_other_tasks();
	workload_begin(recording_samples_in(DEFAULT_PAGES * getpagesize()) *
		       job.size);
	while (!workload_is_done()) {
		recording_poll(1000);
		most = MAX(most, live("backlog_bytes"));
	}
	report({ "backlog_bytes", most });
	recording_close();
}
