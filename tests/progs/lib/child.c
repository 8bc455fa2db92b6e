// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "work.h"

pid_t xfork(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	return pid;
}

pid_t fork_apart(void)
{
	pid_t parent = getpid(), pid = xfork();

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(0);
	/* Its copies of the parent's events would keep them open. */
	closefrom(STDERR_FILENO + 1);
	return 0;
}

static void become_user(uid_t uid)
{
	if (setgid(uid) || setuid(uid))
		err(1, "giving up root");
	/* Or the user could not profile its own children. */
	prctl(PR_SET_DUMPABLE, 1);
	/* A change of user clears this. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void become_nobody(void)
{
	become_user(NOBODY);
}

pid_t start_as(uid_t uid, void (*job)(void))
{
	pid_t pid = fork_apart();

	if (pid)
		return pid;
	if (uid != getuid())
		become_user(uid);
	job();
	_exit(0);
}

pid_t start_child(void (*job)(void))
{
	return start_as(getuid(), job);
}

void run_as(uid_t uid, void (*job)(void))
{
	int status = wait_child(start_as(uid, job));

	if (status)
		errx(1, "user %u's process ended with status %d", uid, status);
}

void run_child(void (*job)(void))
{
	run_as(getuid(), job);
}

pid_t start_spinner(int cpu)
{
	pid_t pid = fork_apart();

	if (pid)
		return pid;
	pin_to_cpu(cpu);
	for (;;)
		spin(UINT64_MAX);
}

int wait_child(pid_t pid)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		err(1, "waiting for process %d", pid);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void stop_child(pid_t pid)
{
	kill(pid, SIGKILL);
	wait_child(pid);
}

void wait_stopped(pid_t pid)
{
	int status = 0;

	if (waitpid(pid, &status, WUNTRACED) < 0 || !WIFSTOPPED(status))
		errx(1, "process %d ended early, with status %#x", pid, status);
}

void step_child(pid_t pid)
{
	kill(pid, SIGCONT);
	wait_stopped(pid);
}
