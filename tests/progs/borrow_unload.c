// SPDX-License-Identifier: GPL-2.0
/*
 * A wrapped event holds the module exactly once, although the core takes it for
 * cpu's. Each scenario ends one such event in its own way. A reference that
 * leaks leaves the count at 1, and one that is dropped twice at -1.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/sampler.h"

#define NOT_AN_FD	1000

static int references(void)
{
	return read_number("/sys/module/zenpmu", "refcnt");
}

static void check_held(void)
{
	check_errno(EWOULDBLOCK,
		    syscall(SYS_delete_module, "zenpmu", O_NONBLOCK),
		    "the module cannot be unloaded");
}

static void check_released(const char *name)
{
	int count = references();

	if (!check(!count && live_settles(), "%s: nothing is held", name))
		diag("the module has %d references", count);
}

static void check_refused(int error, int result, const char *name)
{
	check_errno(error, result, "%s is refused", name);
	check_released(name);
}

static int try_sampler(struct perf_event_attr attr, int cpu, int leader)
{
	return sibling_try_open(attr, -1, cpu, leader);
}

/* A counting leader is cpu's alone, so it holds no reference. */
static int open_leader(void)
{
	return event_start(user_attr(EV_CYCLES), -1, 0);
}

static void refused_by_cpu(void)
{
	struct perf_event_attr attr = user_attr(EV_CYCLES);
	int fds[GROUP_MAX];

	group_open(&attr, -1, 0, fds, hardware_counters());
	check_refused(EINVAL, try_sampler(usual_attr(), 0, fds[0]),
		      "one member too many");
}

static void bad_cgroup(void)
{
	struct perf_event_attr attr = usual_attr();

	check_refused(EBADF, event_try_open(&attr, NOT_AN_FD, 0, -1,
					    PERF_FLAG_PID_CGROUP),
		      "a bad cgroup fd");
}

static void deep_stack(void)
{
	struct perf_event_attr attr = usual_attr();

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.sample_max_stack = UINT16_MAX;
	check_refused(EOVERFLOW, try_sampler(attr, 0, -1), "too deep a stack");
}

static void extended_registers(void)
{
	struct perf_event_attr attr = usual_attr();

	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REGS_XMM0;
	check_refused(EOPNOTSUPP, try_sampler(attr, 0, -1), "an XMM register");
}

static void other_cpu(void)
{
	check_refused(EINVAL, try_sampler(usual_attr(), 1, open_leader()),
		      "a member on another CPU");
}

static void other_clock(void)
{
	struct perf_event_attr attr = usual_attr();

	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	check_refused(EINVAL, try_sampler(attr, 0, open_leader()),
		      "a member with another clock");
}

static void exited_task(void)
{
	struct perf_event_attr attr = usual_attr();
	pid_t zombie = start_child(work);
	siginfo_t info;

	if (waitid(P_PID, zombie, &info, WEXITED | WNOWAIT))
		err(1, "waitid");
	check_refused(ESRCH, event_try_open(&attr, zombie, -1, -1, 0),
		      "an exited task");
}

static struct sampler take_samples(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	event_enable(sampler.fd);
	spin_periods(10);
	if (!sampler_collect(&sampler))
		errx(1, "no samples");
	return sampler;
}

static void closed(void)
{
	struct sampler sampler = take_samples();

	check_held();
	sampler_close(&sampler);
	check_released("close");
}

static void unmapped(void)
{
	struct sampler sampler = take_samples();

	close(sampler.fd);
	check_held();
	ring_unmap(sampler.ring);
	check_released("munmap after close");
}

static void sample_and_stop(void)
{
	take_samples();
	raise(SIGSTOP);
}

static void end_owner(int signal, const char *name)
{
	pid_t owner = start_child(sample_and_stop);

	wait_stopped(owner);
	check_held();
	kill(owner, signal);
	wait_child(owner);
	check_released(name);
}

static void killed(void)
{
	end_owner(SIGKILL, "kill");
}

static void exited(void)
{
	end_owner(SIGCONT, "exit");
}

/* The children's events call into the module, and hold no reference to it. */
static void children_alive(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;
	pid_t child;

	pin_to_cpu(0);
	attr.inherit = 1;
	sampler = sampler_open(&attr, 0, 1, 1, ROOMY_PAGES);
	event_enable(sampler.fd);
	child = start_spinner(1);
	if (!wait_until(5000, sampler_collect(&sampler)))
		errx(1, "no samples from the child");
	check_held();
	sampler_close(&sampler);
	check_released("close under a running child");
	stop_child(child);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "refused_by_cpu", refused_by_cpu },
		{ "bad_cgroup", bad_cgroup },
		{ "deep_stack", deep_stack },
		{ "extended_registers", extended_registers },
		{ "other_cpu", other_cpu },
		{ "other_clock", other_clock },
		{ "exited_task", exited_task },
		{ "closed", closed },
		{ "unmapped", unmapped },
		{ "killed", killed },
		{ "exited", exited },
		{ "children_alive", children_alive },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
