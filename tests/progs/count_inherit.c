// SPDX-License-Identifier: GPL-2.0
/* An inherited group across fork, threads, exec, exit and detach. */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"

#define THREADS		3
#define MEMBERS		3
#define WORK_ARGUMENT	"50M"

static int fds[MEMBERS];

static void open_group(struct perf_event_attr attr)
{
	attr.inherit = 1;
	group_open(&attr, 0, -1, fds, MEMBERS);
	if (!attr.enable_on_exec)
		event_enable(fds[0]);
}

static void close_after_check(unsigned int units, const char *name)
{
	check_work(units, event_count(fds[0]), name);
	group_close(fds, MEMBERS);
}

static void work_and_fork(void)
{
	pin_to_cpu(1);
	work();
	run_child(work);
}

static void forks(void)
{
	struct reading own, all;

	open_group(user_attr(EV_INSTRUCTIONS));
	own = gain_over(fds[0], WORK);
	run_child(work_and_fork);
	all = event_read(fds[0]);
	check_within(3 * own.value[2], all.value[2], 10,
		     "a sibling's count folds into the parent's");
	check(ran_throughout(all), "and so do the times");
	close_after_check(3, "a child and a grandchild are counted");
}

static void *work_in_thread(void *unused)
{
	work();
	return unused;
}

static void run_threads(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, work_in_thread, NULL))
			errx(1, "cannot start a thread");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void many_threads(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);

	open_group(attr);
	run_threads();
	close_after_check(THREADS, "threads are counted");

	attr.inherit_thread = 1;
	open_group(attr);
	run_threads();
	run_child(work);
	close_after_check(THREADS, "inherit_thread leaves processes out");
}

static const char *program;

/* One unit before the exec, and two after it. */
static void work_and_exec(void)
{
	work();
	execlp(program, program, WORK_ARGUMENT, WORK_ARGUMENT, NULL);
	err(1, "%s", program);
}

static void check_exec(struct perf_event_attr attr, unsigned int units,
		       const char *name)
{
	open_group(attr);
	run_child(work_and_exec);
	close_after_check(units, name);
}

static void execs(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);

	program = "spin";
	check_exec(attr, 3, "counting goes on across an exec");
	attr.enable_on_exec = 1;
	check_exec(attr, 2, "enable_on_exec starts there");
}

static void setuid_exec(void)
{
	program = "./setuid_spin";
	check_exec(user_attr(EV_INSTRUCTIONS), 1,
		   "a setuid program is not observed");
}

static void work_in_steps(void)
{
	for (;;) {
		work();
		raise(SIGSTOP);
	}
}

static void detach(void)
{
	pid_t child;

	open_group(user_attr(EV_INSTRUCTIONS));
	child = start_child(work_in_steps);
	wait_stopped(child);
	check_work(1, event_count(fds[0]), "a read includes a living child");

	event_disable(fds[0]);
	step_child(child);
	check_work(1, event_count(fds[0]), "a disable reaches the child");

	event_enable(fds[0]);
	close(fds[MEMBERS - 1]);
	step_child(child);
	check_work(2, event_count(fds[0]),
		   "the child's group outlives a closed sibling");

	kill(child, SIGCONT);
	group_close(fds, MEMBERS - 1);
	wait_stopped(child);
	check(live_settles(), "a child that lives on keeps nothing");
	stop_child(child);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "forks", forks },
		{ "many_threads", many_threads },
		{ "execs", execs },
		{ "setuid", setuid_exec },
		{ "detach", detach },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
