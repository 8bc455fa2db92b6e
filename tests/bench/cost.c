// SPDX-License-Identifier: GPL-2.0
/* The cost of a task switch, a sample, a rotation and a system call. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../progs/lib/child.h"
#include "../progs/lib/partner.h"
#include "recording.h"

#define CGROUP_ROOT	"/sys/fs/cgroup"
#define OPEN_SLICES	"grep state=open " BOOKS "events | grep -o 'slices=[0-9]*'"
#define MUX_INTERVAL(pmu) "/sys/devices/" pmu "/perf_event_mux_interval_ms"

static char *home_cgroup;
static pid_t partner;
static unsigned int found_interval_ms;

const int *open_groups(pid_t pid, int cpu)
{
	struct perf_event_attr attr = counting_attr(job.pmu, EV_INSTRUCTIONS);
	int *leaders = calloc(job.groups + 1, sizeof(*leaders));
	int fds[FULL_GROUP];

	if (!leaders)
		err(1, "calloc");
	for (unsigned int i = 0; i < job.groups; i++) {
		attr.exclude_kernel = job.equal || i % 2 == 0;
		leaders[i] = group_open(&attr, pid, cpu, fds, job.events);
	}
	for (unsigned int i = 0; i < job.groups; i++)
		event_enable(leaders[i]);
	return leaders;
}

/* The partner is on our CPU, so each trip switches us out and in once. */
static void round_trips(void)
{
	for (unsigned int i = 0; i < job.size; i++)
		round_trip();
}

/* Valid until the next call. */
static const char *cgroup_path(unsigned int number, const char *file)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), CGROUP_ROOT "/zenpmu-bench.%d.%u/%s",
		 getpid(), number, file);
	return path;
}

static void remove_cgroups(void)
{
	stop_child(partner);
	write_file(home_cgroup, "0");
	for (unsigned int i = 0; i < job.cgroups; i++)
		rmdir(cgroup_path(i, ""));
}

static void find_home_cgroup(void)
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	char *name;

	if (!file || fscanf(file, "0::%m[^\n]", &name) != 1 ||
	    asprintf(&home_cgroup, CGROUP_ROOT "%s/cgroup.procs", name) < 0)
		errx(1, "this needs cgroup v2, and no v1 hierarchy");
	fclose(file);
	free(name);
}

/* We take the first, and the partner the last. */
static void make_cgroups(void)
{
	find_home_cgroup();
	atexit(remove_cgroups);
	for (unsigned int i = 0; i < job.cgroups; i++) {
		if (mkdir(cgroup_path(i, ""), 0755))
			err(1, "making a cgroup");
	}
	write_file(cgroup_path(0, "cgroup.procs"), "0");
	write_number(cgroup_path(job.cgroups - 1, "cgroup.procs"), partner);
}

static void count_cgroup(unsigned int number)
{
	int cgroup = open(cgroup_path(number, ""), O_RDONLY), leader = -1;

	for (unsigned int i = 0; i < job.events; i++) {
		struct perf_event_attr attr =
			counting_attr(job.pmu, distinct_events[i]);
		int fd;

		attr.disabled = 0;
		fd = event_try_open(&attr, cgroup, job.cpu, leader,
				    PERF_FLAG_PID_CGROUP);
		if (fd < 0)
			err(1, "opening a cgroup's event");
		if (!i)
			leader = fd;
	}
	close(cgroup);
}

static void meter_rounds(void (*load)(void))
{
	load();
	for (unsigned int round = 0; round < job.rounds; round++) {
		struct meter cost = meter_work(load);

		meter_report(&cost, round, job.size);
	}
}

/* As perf stat opens them. Also reports how many have a counter at a time. */
static void switch_with_single_events(void)
{
	double scheduled = 0;
	int fds[FULL_GROUP];

	for (unsigned int i = 0; i < job.events; i++)
		fds[i] = event_start(counting_attr(job.pmu, distinct_events[i]),
				     0, -1);
	meter_rounds(round_trips);
	for (unsigned int i = 0; i < job.events; i++) {
		struct reading reading = event_read(fds[i]);

		scheduled += (double)reading.running / reading.enabled;
	}
	report({ "scheduled", scheduled });
}

/* The size is in round trips. */
void work_switch(void)
{
	partner = start_partner(fork_follower);
	if (job.cgroups)
		make_cgroups();
	meter_baseline(round_trips);
	if (job.apart) {
		switch_with_single_events();
		return;
	}

	for (unsigned int i = 0; i < job.cgroups; i++)
		count_cgroup(i);
	if (!job.cgroups)
		open_groups(0, -1);
	meter_rounds(round_trips);
}

static void spin_periods(void)
{
	spin((uint64_t)job.size * job.period);
}

struct ring *open_sampler(int *fds, unsigned int pages)
{
	struct perf_event_attr attr = counting_attr(job.pmu, EV_INSTRUCTIONS);
	struct ring *ring;

	if (job.clock) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
	}
	attr.sample_period = job.period;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	attr.exclude_kernel = 1;
	ring = ring_map(group_open(&attr, 0, -1, fds, job.events), pages);
	event_enable(fds[0]);
	return ring;
}

/* The size is in samples. The ring takes a round's without waking anybody. */
void work_sample(void)
{
	struct ring_totals warm_up = {};
	int fds[FULL_GROUP];
	struct ring *ring;

	meter_baseline(spin_periods);
	ring = open_sampler(fds, 512);
	/* zenpmu's worker has to find the ring first. */
	spin(10 * job.period);
	wait_for_rings(1);
	sleep_ms(20);
	ring_drain(ring, &warm_up);

	for (unsigned int round = 0; round < job.rounds; round++) {
		struct meter cost = meter_work(spin_periods);
		struct ring_totals totals = {};

		ring_drain(ring, &totals);
		if (totals.samples < job.size * 0.9)
			errx(1, "only %lu of %u samples arrived",
			     totals.samples, job.size);
		meter_report(&cost, round, totals.samples);
	}
}

static void spin_millions(void)
{
	spin(job.size * 1000000ULL);
}

static const char *interval_path(void)
{
	return names_zenpmu() ? MUX_INTERVAL("zenpmu") : MUX_INTERVAL("cpu");
}

/* Linux 6.1 shows the default, one tick, as 0, which it does not take back. */
static unsigned int read_interval_ms(void)
{
	FILE *file = fopen(interval_path(), "re");
	struct timespec tick;
	unsigned int ms;

	if (!file || fscanf(file, "%u", &ms) != 1)
		err(1, "%s", interval_path());
	fclose(file);
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return ms ?: tick.tv_nsec / NSEC_PER_MSEC;
}

static void restore_interval(void)
{
	write_number(interval_path(), found_interval_ms);
}

/* We sleep while grep reads the books, and so do our groups. */
static uint64_t slices_so_far(void)
{
	FILE *words = popen(OPEN_SLICES, "re");
	uint64_t total = 0, slices;

	while (words && fscanf(words, " slices=%lu", &slices) == 1)
		total += slices;
	if (!words || pclose(words))
		errx(1, "cannot read the slices");
	return total / job.events;
}

/* The size is in millions of instructions. */
void work_rotate(void)
{
	bool is_cpu = !names_zenpmu();

	if (job.interval_ms) {
		found_interval_ms = read_interval_ms();
		atexit(restore_interval);
		write_number(interval_path(), job.interval_ms);
	}
	meter_baseline(spin_millions);
	open_groups(0, -1);
	/* A slice is booked at its group's next turn, so give each one. */
	spin_ms(2 * job.groups * read_interval_ms());

	for (unsigned int round = 0; round < job.rounds; round++) {
		uint64_t slices = is_cpu ? 0 : slices_so_far();
		struct meter cost = meter_work(spin_millions);
		/* Each takes cpu one interval, and ends one of our slices. */
		double rotations = is_cpu ? cost.ns / 1e6 / read_interval_ms() :
					    slices_so_far() - slices;

		if (rotations < 1)
			errx(1, "the groups do not rotate");
		meter_report(&cost, round, rotations);
	}
}

static void system_calls(void)
{
	for (unsigned int i = 0; i < job.size; i++)
		getppid();
}

/* The size is in system calls, of the reader or else of another process. */
void work_syscall(void)
{
	int fds[FULL_GROUP];
	pid_t bystander;

	meter_baseline(system_calls);
	open_sampler(fds, 1);
	if (!wait_until(5000, (spin(100 * job.period), live("probes"))))
		errx(1, "no backlog has formed");
	event_disable(fds[0]);

	bystander = job.reader ? 0 : fork_follower();
	if (bystander)
		exit(wait_child(bystander));
	meter_rounds(system_calls);
}
