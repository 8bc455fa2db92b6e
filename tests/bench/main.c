// SPDX-License-Identifier: GPL-2.0
/*
 * measure JOB...: the benchmark's half that runs beside the driver, as root.
 * A job is WORK,SUBJECT[,KEY=NUMBER]..., as in switch,cpu,events=6. SUBJECT is
 * cpu; or the value of zenpmu's counters parameter, own or borrow; or that of
 * adopt, samples or all, for events that name cpu.
 */
#include <err.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../progs/lib/child.h"
#include "measure.h"

#define PAGE_LIST_STEPS	64

struct job job;

static pthread_barrier_t *barrier;

static const struct scenario works[] = {
	{ "switch", work_switch },
	{ "sample", work_sample },
	{ "rotate", work_rotate },
	{ "syscall", work_syscall },
	{ "users", work_users },
	{ "phases", work_phases },
	{ "children", work_children },
	{ "idle", work_idle },
	{ "memory", work_memory },
	{ "rings", work_rings },
	{ "prompt", work_prompt },
	{ "replay", work_replay },
	{ "brief", work_brief },
	{ "open", work_open },
	{ "latency", work_latency },
};

static const struct {
	const char *key;
	unsigned int *value;
	unsigned int min, max;
} settings[] = {
	{ "rounds", &job.rounds, 1, MAX_ROUNDS },
	{ "size", &job.size, 1, INT_MAX },
	{ "cpus", &job.cpus, 1, CPU_SETSIZE },
	{ "events", &job.events, 1, FULL_GROUP },
	{ "groups", &job.groups, 0, MAX_FILES },
	{ "equal", &job.equal, 0, 1 },
	{ "apart", &job.apart, 0, 1 },
	{ "watchdog", &job.watchdog, 0, 1 },
	{ "clock", &job.clock, 0, 1 },
	{ "cgroups", &job.cgroups, 2, MAX_FILES },
	{ "interval_ms", &job.interval_ms, 0, 1000 },
	{ "busy_us", &job.busy_us, 1, INT_MAX },
	{ "idle_us", &job.idle_us, 0, INT_MAX },
	{ "random", &job.random, 0, 1 },
	{ "sampling", &job.sampling, 0, 1 },
	{ "reader", &job.reader, 0, 1 },
	{ "period", &job.period, 1, INT_MAX },
	{ "threads", &job.threads, 1, MAX_THREADS },
	{ "frames", &job.frames, 0, PERF_MAX_STACK_DEPTH },
	{ "dwarf", &job.dwarf, 0, 1 },
	{ "backlog_kb", &job.backlog_kb, 0, INT_MAX },
	{ "ending", &job.ending, 0, NR_ENDINGS - 1 },
};

void print_figures(const struct figure *figures, size_t count)
{
	printf("{\"job\": %u", job.number);
	for (size_t i = 0; i < count; i++)
		printf(", \"%s\": %.12g", figures[i].name, figures[i].value);
	puts("}");
}

void rendezvous(void)
{
	pthread_barrier_wait(barrier);
}

pid_t fork_follower(void)
{
	pid_t pid = xfork();

	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

static void parse_setting(char *text)
{
	const char *key = strsep(&text, "=");
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (strcmp(key, settings[i].key))
			continue;
		if (!text || model_parse_number(text, &value) ||
		    value < settings[i].min || value > settings[i].max)
			errx(2, "%s takes a number from %u to %u", key,
			     settings[i].min, settings[i].max);
		*settings[i].value = value;
		return;
	}
	errx(2, "no setting is called '%s'", key);
}

static const struct scenario *find_work(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(works); i++) {
		if (!strcmp(name, works[i].name))
			return &works[i];
	}
	errx(2, "no work is called '%s'", name);
}

static void choose_subject(const char *subject)
{
	job.pmu = "cpu";
	if (!strcmp(subject, "cpu"))
		return;
	if (!strcmp(subject, "samples") || !strcmp(subject, "all")) {
		job.adopt = subject;
		set_counters("auto");
		return;
	}
	if (strcmp(subject, "own") && strcmp(subject, "borrow"))
		errx(2, "the subject is cpu, own, borrow, samples or all, not '%s'",
		     subject);
	job.pmu = "zenpmu";
	set_counters(subject);
}

/* A work undoes its changes to the machine in atexit() handlers. */
static void interrupted(int number)
{
	exit(128 + number);
}

/* If one CPU's process fails we exit, and the others follow. */
static void run_on_cpus(const struct scenario *chosen)
{
	pthread_barrierattr_t shared;
	int status;

	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(barrier, &shared, job.cpus);

	signal(SIGINT, SIG_IGN);
	for (job.cpu = 0; job.cpu < job.cpus; job.cpu++) {
		if (fork_follower())
			continue;
		signal(SIGINT, interrupted);
		pin_to_cpu(job.cpu);
		if (job.backlog_kb && !job.cpu)
			override_setting(PARAMETERS "backlog_kb", job.backlog_kb);
		chosen->run();
		exit(0);
	}
	while (wait(&status) > 0) {
		if (status)
			errx(1, "%s on %s failed", chosen->name, job.pmu);
	}
	signal(SIGINT, SIG_DFL);
	pthread_barrier_destroy(barrier);
}

/*
 * After many allocations, a worker shrinks each CPU's list of free pages by an
 * eighth every second. That would add 350,000 instructions to some of a job's
 * rounds, or to their baselines. Each refresh does one such step at once.
 */
static void shrink_page_lists(void)
{
	for (int i = 0; i < PAGE_LIST_STEPS; i++)
		write_file("/proc/sys/vm/stat_refresh", "1");
}

static void run_job(unsigned int number, char *text)
{
	const struct scenario *chosen = find_work(strsep(&text, ","));

	job = (struct job) {
		.number = number, .rounds = 1, .size = 100, .cpus = 1,
		.events = 1, .groups = 1, .busy_us = 1000, .period = 100000,
		.threads = 1,
	};
	choose_subject(strsep(&text, ",") ?: "");
	while (text)
		parse_setting(strsep(&text, ","));

	sleep_ms(SETTLE_MS);
	if (!live_settles())
		errx(1, "another program is using zenpmu");
	adoption_begin();
	shrink_page_lists();
	run_on_cpus(chosen);
	adoption_end();
}

int main(int argc, char **argv)
{
	const struct rlimit files = { 2 * MAX_FILES, 2 * MAX_FILES };

	if (argc < 2)
		errx(2, "usage: measure WORK,SUBJECT[,KEY=NUMBER]...");
	setlinebuf(stdout);
	barrier = shared_memory(sizeof(*barrier));
	if (setrlimit(RLIMIT_NOFILE, &files))
		err(1, "setting up");
	atexit(adoption_end);

	for (int i = 1; i < argc; i++)
		run_job(i - 1, argv[i]);
	return 0;
}
