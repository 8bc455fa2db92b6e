// SPDX-License-Identifier: GPL-2.0
/*
 * Work, and the tasks that do it. A worker's children and threads go on with
 * its events for a few operations, and so race with it.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../progs/lib/child.h"
#include "../../progs/lib/model.h"
#include "../../progs/lib/work.h"
#include "fuzz.h"

#define CHILDREN	2
#define OFFSPRING_STEPS	60

struct legacy {
	struct slot slots[SLOTS];
	uint16_t stream;
};

/* Unreaped, so these pids are nobody else's. */
static pid_t children[CHILDREN];
static _Atomic pid_t thread_id;

pid_t random_task(void)
{
	if (!random_one_in(4))
		return 0;
	return one_of(getpid(), thread_id, children[random_below(CHILDREN)]);
}

static void live_briefly(uint16_t stream)
{
	role = OFFSPRING;
	random_start(stream);
	/* A child has no copy of a mapping, and a thread leaves it be. */
	for (int i = 0; i < SLOTS; i++)
		slots[i].control = NULL;
	for (int steps = random_below(OFFSPRING_STEPS); steps; steps--)
		operate();
}

static bool kill_child(struct slot *)
{
	pid_t *child = &children[random_below(CHILDREN)];

	if (!*child)
		return false;
	stop_child(*child);
	*child = 0;
	return true;
}

static bool spawn(bool execs)
{
	pid_t *child = &children[random_below(CHILDREN)];
	uint16_t stream = random_bits();
	pid_t pid;

	if (*child && !waitpid(*child, NULL, WNOHANG))
		return false;
	pid = fork();
	if (!pid) {
		live_briefly(stream);
		if (execs)
			execlp("spin", "spin", "1M", NULL);
		_exit(0);
	}
	*child = pid < 0 ? 0 : pid;
	return pid > 0;
}

static bool fork_child(struct slot *)
{
	return spawn(false);
}

static bool fork_and_exec(struct slot *)
{
	return spawn(true);
}

static void *run_thread(void *argument)
{
	struct legacy *legacy = argument;

	thread_id = gettid();
	memcpy(slots, legacy->slots, sizeof(slots));
	live_briefly(legacy->stream);
	for (int i = 0; i < SLOTS; i++) {
		slot_unmap(&slots[i]);
		slot_close(&slots[i]);
	}
	thread_id = 0;
	return NULL;
}

static bool start_thread(struct slot *)
{
	static struct legacy legacy;
	static pthread_t thread;
	static bool started;

	if (started && pthread_tryjoin_np(thread, NULL))
		return false;
	legacy.stream = random_bits();
	for (int i = 0; i < SLOTS; i++) {
		legacy.slots[i] = slots[i];
		legacy.slots[i].fd = slots[i].fd ? dup(slots[i].fd) : 0;
	}
	started = !pthread_create(&thread, NULL, run_thread, &legacy);
	return started;
}

static bool work(struct slot *)
{
	spin(random_below(one_of(20000, 100000, 500000)));
	return true;
}

/* Many counters overflow at once, and by more than a period. */
static bool jump(struct slot *)
{
	model_jump(random_below(1000000), MODEL_THIS_CPU);
	return true;
}

static bool nap(struct slot *)
{
	return !usleep(random_below(500));
}

static bool migrate(struct slot *)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	do {
		CPU_SET(random_below(FUZZ_CPUS), &cpus);
	} while (!random_one_in(4));
	return !sched_setaffinity(0, sizeof(cpus), &cpus);
}

const struct operation task_operations[] = {
	{ "work",	600, 0, work },
	{ "jump",	300, 0, jump },
	{ "nap",	 40, 0, nap },
	{ "migrate",	 20, 0, migrate },
	{ "fork",	 10, NEEDS_WORKER, fork_child },
	{ "exec",	  2, NEEDS_WORKER, fork_and_exec },
	{ "kill",	  5, NEEDS_WORKER, kill_child },
	{ "thread",	 10, NEEDS_WORKER, start_thread },
	{}
};
