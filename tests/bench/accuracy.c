// SPDX-License-Identifier: GPL-2.0
/* How near the truth the counts and the profiles come. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "../../tools/zenpmu/measure/student.h"
#include "../progs/lib/child.h"
#include "measure.h"

#define SPIN_STEP	20000

/* A child retires less than a period; with its parent's turn, a quarter. */
#define CHILD_PERIOD	1000003
#define CHILD_WORK	400000
#define PARENT_WORK	1200000

/* The books keep 1,024 closed events, and are slow to read under emulation. */
#define RUNS_A_READING	50

struct run {
	uint64_t id;
	double error;		/* of the scaled count, in percent */
};

/* Each group stands for a user of this CPU. The size is in milliseconds. */
void work_users(void)
{
	const int *leaders = open_groups(-1, job.cpu);
	double running = 0;

	spin_ms(job.size);
	for (unsigned int i = 0; i < job.groups; i++) {
		struct reading reading = event_read(leaders[i]);

		running += 100.0 * reading.running / reading.enabled;
	}
	report({ "running", running / job.groups });
}

static uint64_t phase_ns(unsigned int us)
{
	return 1000.0 * us * (job.random ? -log(1 - drand48()) : 1);
}

void sleep_until(uint64_t ns)
{
	struct timespec end = { ns / NSEC_PER_SEC, ns % NSEC_PER_SEC };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

/* Spins and sleeps by the clock, from some point in its cycle. */
static void alternate(void)
{
	uint64_t change = now_ns(), end = change + job.size * NSEC_PER_MSEC;

	change -= drand48() * 1000 * (job.busy_us + job.idle_us);
	while (change < end) {
		change += phase_ns(job.busy_us);
		while (now_ns() < fmin(change, end))
			spin(SPIN_STEP);
		change += phase_ns(job.idle_us);
		if (job.idle_us)
			sleep_until(fmin(change, end));
	}
}

/*
 * Two groups rotate on all the counters but one. That is left to a pinned
 * event, which sees everything and so knows what the first should scale to.
 */
static struct run measure_phases(void)
{
	struct perf_event_attr attr = counting_attr(job.pmu, EV_INSTRUCTIONS);
	int first[FULL_GROUP - 1], second[FULL_GROUP - 1], pinned;
	struct reading reading;
	double truth, error;
	uint64_t id;

	group_open(&attr, -1, job.cpu, second, ARRAY_SIZE(second));
	attr.exclude_kernel = 1;
	id = event_id(group_open(&attr, -1, job.cpu, first, ARRAY_SIZE(first)));
	attr.pinned = 1;
	pinned = event_open(&attr, -1, job.cpu, -1);

	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	alternate();
	prctl(PR_TASK_PERF_EVENTS_DISABLE);

	truth = event_count(pinned);
	reading = event_read(first[0]);
	close(pinned);
	group_close(first, ARRAY_SIZE(first));
	group_close(second, ARRAY_SIZE(second));
	if (!reading.running || reading.running == reading.enabled)
		errx(1, "the groups do not rotate");

	error = reading.value[0] / truth * reading.enabled / reading.running - 1;
	return (struct run) { id, 100 * error };
}

/* The events' lines come in the order of their ids, as do the runs. */
static void report_with_slices(const struct run *runs, unsigned int count)
{
	FILE *events = book_open("events");
	double slices, variance;
	char line[2048];
	uint64_t id;

	while (count && events && fgets(line, sizeof(line), events)) {
		if (sscanf(line, "id=%lu", &id) != 1 || id != runs->id)
			continue;
		if (sscanf(strstr(line, " slices=") ?: "",
			   " slices=%lf rate_variance_ppb=%lf", &slices,
			   &variance) != 2)
			break;
		/* Half the 95% interval, in percent of the true count. */
		report({ "error", runs->error },
		       { "half_width", student(slices - 1) * (100 + runs->error) *
				       sqrt(variance / 1e9 / slices) });
		runs++;
		count--;
	}
	if (count)
		errx(1, "the books have no slices for event %lu", runs->id);
	fclose(events);
}

/* The size is in milliseconds. Both drivers meet the same workloads. */
void work_phases(void)
{
	struct run runs[RUNS_A_READING];
	unsigned int count = 0;

	prctl(PR_SET_TIMERSLACK, 1);
	for (unsigned int round = 1; round <= job.rounds; round++) {
		srand48(round - 1);
		runs[count] = measure_phases();
		if (!on_zenpmu()) {
			report({ "error", runs[count].error });
		} else if (++count == RUNS_A_READING || round == job.rounds) {
			report_with_slices(runs, count);
			count = 0;
		}
	}
}

static void child_work(void)
{
	spin(CHILD_WORK);
}

/* Like a shell, a parent starts one short child after another: size of them. */
static void run_family(void)
{
	for (unsigned int i = 0; i < job.size; i++) {
		spin(PARENT_WORK);
		run_child(child_work);
	}
}

/* The event is opened as perf record would, on a process that we start. */
void work_children(void)
{
	struct perf_event_attr attr =
		sampling_attr(job.pmu, EV_INSTRUCTIONS, CHILD_PERIOD);
	double truth = 100.0 * CHILD_WORK / (CHILD_WORK + PARENT_WORK);
	double all = 0, children = 0;
	struct record record;
	struct ring *ring;
	pid_t parent;

	attr.inherit = 1;
	attr.exclude_kernel = 1;
	attr.disabled = 0;
	ring = ring_map(event_open(&attr, 0, job.cpu, -1), 256);

	parent = start_child(run_family);
	wait_child(parent);

	while (ring_next(ring, &record)) {
		all += record.period;
		if (record.pid != (uint32_t)parent)
			children += record.period;
	}
	if (!all)
		errx(1, "no sample has arrived");
	report({ "share_error", fabs(100 * children / all - truth) });
}
