// SPDX-License-Identifier: GPL-2.0
/* What the driver takes while it does nothing: wake-ups, timers and memory. */
#include <err.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "measure.h"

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
