// SPDX-License-Identifier: GPL-2.0
/* A workload for perf record that stops perf, its parent, while it runs. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/work.h"

static const char usage[] =
	"usage: stalled_jobs [-a N] [-k] [-l] [-p] [-w] JOBS INSTRUCTIONS\n"
	"Stops its parent, and runs that many spin processes, named job0, job1...\n"
	"on one CPU after another. Of every ten, two run hot_a, five hot_b and\n"
	"three hot_c. Then it lets its parent continue.\n"
	"  -a  the first of every N jobs stays alive, as long as this process\n"
	"  -k  keep the parent stopped, and print its pid and this one's\n"
	"  -l  live on for a fifth of a second after the parent has continued\n"
	"  -p  run a job on every CPU at once\n"
	"  -w  at the end, wait to be killed\n";

static int alive_every;

static bool stays_alive(int job)
{
	return alive_every && job % alive_every == 0;
}

static pid_t start_job(int job, int cpu, const char *instructions)
{
	int hot = (job % 10 >= 2) + (job % 10 >= 7);
	pid_t pid = fork_apart();
	char name[16];

	if (pid)
		return pid;
	pin_to_cpu(cpu);
	snprintf(name, sizeof(name), "job%d", job);
	execlp("spin", "spin", "-n", name, stays_alive(job) ? "-S" : "--",
	       hot == 0 ? instructions : "0", hot == 1 ? instructions : "0",
	       hot == 2 ? instructions : "0", NULL);
	err(1, "spin");
}

/* Returns whether it succeeded. */
static bool wait_job(int job, pid_t pid)
{
	if (!stays_alive(job))
		return !wait_child(pid);
	wait_stopped(pid);
	return true;
}

/* Returns whether every job succeeded. */
static bool run_jobs(int jobs, const char *instructions, bool at_once)
{
	int cpus = sysconf(_SC_NPROCESSORS_ONLN), running = 0;
	bool failed = false;
	pid_t pids[cpus];

	for (int job = 0; job < jobs; job++) {
		pids[running++] = start_job(job, job % cpus, instructions);
		if (at_once && running < cpus && job < jobs - 1)
			continue;
		for (int last = job; running; last--)
			failed |= !wait_job(last, pids[--running]);
	}
	return !failed;
}

/* Whether @pid is at rest, and then in which system call: -1 for none. */
static bool rests_in(pid_t pid, long *call)
{
	char path[32];
	bool rests;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/syscall", pid);
	file = fopen(path, "re");
	if (!file)
		err(1, "%s", path);
	rests = fscanf(file, "%ld", call) == 1;
	if (ferror(file))
		err(1, "%s", path);
	fclose(file);
	return rests;
}

/*
 * A stall in mid-round is kept at a coarser grain, and has its own test. In a
 * round perf makes no system call but write().
 */
static bool stop_between_rounds(pid_t reader)
{
	long call;

	/* If we may not look, that must come out before it is stopped. */
	rests_in(reader, &call);
	kill(reader, SIGSTOP);
	if (wait_until(1000, rests_in(reader, &call)) && call >= 0 &&
	    call != SYS_write)
		return true;
	kill(reader, SIGCONT);
	return false;
}

int main(int argc, char **argv)
{
	bool keep_stopped = false, at_once = false, waits = false;
	bool lives_on = false, succeeded;
	pid_t reader = getppid();
	int option;

	while ((option = getopt(argc, argv, "a:klpw")) != -1 && option != '?') {
		if (option == 'a')
			alive_every = atoi(optarg);
		keep_stopped |= option == 'k';
		lives_on |= option == 'l';
		at_once |= option == 'p';
		waits |= option == 'w';
	}
	if (option != -1 || argc - optind != 2 || atoi(argv[optind]) < 1) {
		fputs(usage, stderr);
		return 2;
	}

	if (!wait_until(20000, stop_between_rounds(reader)))
		errx(1, "the parent is never at rest");
	succeeded = run_jobs(atoi(argv[optind]), argv[optind + 1], at_once);
	if (keep_stopped)
		printf("%d %d\n", reader, getpid());
	else
		kill(reader, SIGCONT);
	fflush(stdout);
	if (lives_on)
		usleep(200000);
	if (succeeded && waits)
		pause();
	return !succeeded;
}
