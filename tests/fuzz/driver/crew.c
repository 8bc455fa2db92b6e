// SPDX-License-Identifier: GPL-2.0
/* The workers' processes. Each leads a process group, with its offspring. */
#include <err.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../progs/lib/child.h"
#include "../../progs/lib/stall.h"
#include "../../progs/lib/work.h"
#include "fuzz.h"

bool is_root = true;

static pid_t workers[FUZZ_CPUS];

static void become_worker(void (*job)(void), bool as_root, uint16_t stream)
{
	role = WORKER;
	is_root = as_root;
	if (!as_root)
		become_nobody();
	/* After the change of user, which clears it. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setpgid(0, 0);
	signal(SIGIO, SIG_IGN);
	/* A flipped bit may ask for sigtrap. */
	signal(SIGTRAP, SIG_IGN);
	random_start(stream);
	job();
	_exit(1);
}

void crew_start(void (*job)(void), uint16_t stream)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (int i = 0; i < FUZZ_CPUS; i++) {
		workers[i] = xfork();
		if (!workers[i])
			become_worker(job, i % 2, stream + i);
		setpgid(workers[i], 0);
	}
}

void crew_kill(void)
{
	for (int i = 0; i < FUZZ_CPUS; i++)
		kill(-workers[i], SIGKILL);
	for (int i = 0; i < FUZZ_CPUS; i++) {
		int status = wait_child(workers[i]);

		if (status != 128 + SIGKILL)
			errx(1, "a worker ended with status %d", status);
	}
	while (wait(NULL) > 0)
		;
}
