// SPDX-License-Identifier: GPL-2.0
/*
 * "perf stat record" writes each event's attribute, perf ids and raw readings
 * in a format that is the same in every version, and that we can read. The ids
 * lead to the driver's books; perf's text has none.
 *
 * The command is our child and not perf's, which would hide that a signal has
 * killed it. It waits to exec until perf answers a ping on its control pipe,
 * which perf first looks at when it is counting.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/packages.h"
#include "run.h"

#define PING		"ping\n"
#define PERF_WORDS_MAX	16

struct child {
	volatile pid_t pid;	/* 0 once it is reaped */
	int exec_error;		/* a pipe, on which a failed exec leaves its errno */
};

static const int handled[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP };
static struct child perf, workload;
static volatile sig_atomic_t was_interrupted;
static int control[2], ack[2];

static void make_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC))
		fail("cannot make a pipe: %m");
}

static bool has_ended(pid_t pid)
{
	siginfo_t info = {};

	return pid && !waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) &&
	       info.si_pid;
}

/*
 * perf leaves a result only after SIGINT. A terminal sends that to the command
 * itself; any other signal is for us to pass on.
 */
static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved = errno;

	(void)context;
	if (number != SIGCHLD) {
		was_interrupted = true;
		if (workload.pid && (number != SIGINT || info->si_code != SI_KERNEL))
			kill(workload.pid, number);
	}
	if (perf.pid && (number != SIGCHLD || has_ended(workload.pid)))
		kill(perf.pid, SIGINT);
	errno = saved;
}

static void mask_signals(int how)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < sizeof(handled) / sizeof(*handled); i++)
		sigaddset(&set, handled[i]);
	sigprocmask(how, &set, NULL);
}

/* Under nohup, a hang-up stays ignored. */
static void handle_signals(bool by_us)
{
	struct sigaction action = { .sa_flags = SA_SIGINFO | SA_RESTART }, old;

	action.sa_sigaction = on_signal;
	if (!by_us)
		action = (struct sigaction){ .sa_handler = SIG_DFL };
	for (size_t i = 0; i < sizeof(handled) / sizeof(*handled); i++) {
		sigaction(handled[i], &action, &old);
		if (handled[i] == SIGHUP && old.sa_handler == SIG_IGN)
			sigaction(SIGHUP, &old, NULL);
	}
}

/* @prepare runs in the child, with @fd. */
static void start_child(struct child *child, char *const *words,
			void (*prepare)(int fd), int fd)
{
	int errors[2];

	make_pipe(errors);
	child->pid = fork();
	if (child->pid < 0)
		fail("cannot start %s: %m", *words);
	if (!child->pid) {
		handle_signals(false);
		mask_signals(SIG_UNBLOCK);
		prepare(fd);
		execvp(*words, words);
		_exit(write(errors[1], &errno, sizeof(errno)) < 0 ? 126 : 127);
	}
	close(errors[1]);
	child->exec_error = errors[0];
}

static void prepare_workload(int output)
{
	char answer;

	/* Or it would wait for itself, if perf fails. */
	close(ack[1]);
	/* If we fail between two intervals, it is not left running unmeasured. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(output, STDOUT_FILENO);
	/* perf has failed, and has said why. */
	if (read(ack[0], &answer, 1) != 1)
		_exit(0);
}

/* timeout(1) signals our whole process group, and SIGTERM would just kill perf. */
static void prepare_perf(int output)
{
	setpgid(0, 0);
	/* That makes it a background job, whose messages could stop it. */
	signal(SIGTTOU, SIG_IGN);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(output, STDOUT_FILENO);
	fcntl(control[0], F_SETFD, 0);
	fcntl(ack[1], F_SETFD, 0);
}

static void start_perf(const struct target *target, const char *events,
		       const char *cgroups, int fd)
{
	const char *words[PERF_WORDS_MAX] = { "perf", "stat", "record", "--quiet" };
	const char **end = words + 4;

	*end++ = target->interval_ms ? "--output=-" :
				       text("--output=/proc/%d/fd/%d", getpid(), fd);
	*end++ = text("--control=fd:%d,%d", control[0], ack[1]);
	*end++ = text("--event=%s", events);
	if (cgroups)
		*end++ = cgroups;
	if (target->cpus)
		*end++ = text("--cpu=%s", target->cpus);
	else if (target_is_cpus(target))
		*end++ = "--all-cpus";
	else
		*end++ = text("--pid=%s", target->pids ?: text("%d", workload.pid));
	if (target->interval_ms)
		*end++ = text("--interval-print=%lu", target->interval_ms);
	start_child(&perf, (char *const *)words, prepare_perf,
		    target->interval_ms ? fd : STDERR_FILENO);
}

bool run_start(const struct target *target, const char *events,
	       const char *cgroups, int fd)
{
	/* A reader of JSON on standard output must find nothing else there. */
	bool keeps_output = !output_is_json || target->output;

	mask_signals(SIG_BLOCK);
	if (was_interrupted)
		return false;
	make_pipe(control);
	make_pipe(ack);
	if (write(control[1], PING, strlen(PING)) < 0)
		fail("cannot write to a pipe: %m");

	handle_signals(true);
	if (*target->command)
		start_child(&workload, target->command, prepare_workload,
			    keeps_output ? STDOUT_FILENO : STDERR_FILENO);
	start_perf(target, events, cgroups, fd);
	close(control[0]);
	close(ack[1]);
	mask_signals(SIG_UNBLOCK);
	return true;
}

/* Returns its wait status, and sets errno to that of its exec, or 0. */
static int reap(struct child *child)
{
	pid_t pid = child->pid;
	int status, error = 0;
	siginfo_t info;

	/* The handler must not signal a pid that another may have by now. */
	waitid(P_PID, pid, &info, WEXITED | WNOWAIT);
	child->pid = 0;
	waitpid(pid, &status, 0);
	if (read(child->exec_error, &error, sizeof(error)) < 0)
		error = errno;
	close(child->exec_error);
	errno = error;
	return status;
}

struct run_end run_finish(const struct target *target)
{
	struct run_end end = { .status = -1 };
	int status;

	reap(&perf);
	if (errno)
		fail("cannot run perf: %s. Run: %s", strerror(errno),
		     cure_install_perf());
	close(control[1]);
	close(ack[0]);
	if (workload.pid) {
		status = reap(&workload);
		if (errno)
			fail("cannot run %s: %m", *target->command);
		if (WIFEXITED(status))
			end.status = WEXITSTATUS(status);
		else if (!was_interrupted)
			end.status = 128 + WTERMSIG(status);
	}
	end.was_interrupted = was_interrupted;
	return end;
}
