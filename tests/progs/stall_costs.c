// SPDX-License-Identifier: GPL-2.0
/* What the drain holds and runs, and when. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/child.h"
#include "lib/stall.h"
#include "lib/work.h"

/* Each of these would take a third of a user's cap, if it could. */
#define HOARDED_RINGS		5

static bool drain_is_idle(void)
{
	return !live("timers") && !live("probes") && !ledger("queued") &&
	       !live("backlog_bytes");
}

/* Five rings, read at every half. Returns how often the drain was at work. */
static unsigned int keep_up(struct stall *stall)
{
	unsigned int busy = 0;

	for (int i = 0; i < 10; i++) {
		stall_run(stall, run_phases, RINGFUL / 2);
		busy += !drain_is_idle();
		stall_read(stall);
	}
	event_disable(stall->sampler.fd);
	return busy;
}

static void prompt_reader(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++) {
		struct stall stall = stall_open(stall_attr("zenpmu", true),
						scope);
		struct sampler *sampler = &stall.sampler;
		uint64_t samples;

		check_eq(0, keep_up(&stall),
			 "%s: there is no backlog, and no timer or probe runs",
			 stall.name);
		samples = sampler->seen.samples;
		check_eq(sampler_books(sampler, "accepted"),
			 samples - sampler_books(sampler, "replayed"),
			 "%s: each overflow goes straight to the ring",
			 stall.name);
		stall_close(&stall);

		stall = stall_open(stall_attr("cpu", true), scope);
		keep_up(&stall);
		check_within(sampler->seen.samples, samples, 1,
			     "%s: cpu delivers as many", stall.name);
		stall_close(&stall);
	}
}

static void back_to_idle(void)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), SCOPE_CPU);

	stall_run(&stall, run_phases, 2 * RINGFUL);
	check(wait_until(PATIENCE_MS, live("timers") && live("probes")),
	      "a backlog is watched by a timer and a probe");
	stall_catch_up(&stall);
	check(wait_until(1000, drain_is_idle()),
	      "all three go when it is empty, with the event still running");
	stall_close(&stall);
}

static void backlog_memory(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct sampler unmapped = sampler_open(&attr, 0, -1, 1, 0), counter;
	/* A waiting sample takes about twice its size, and some pages are spare. */
	uint64_t needed = 10 * RINGFUL * 2 * SAMPLE_SIZE;
	struct stall stall;

	attr.sample_period = 0;
	counter = sampler_open(&attr, 0, -1, 1, 1);
	sampler_run(&unmapped, 100);
	sampler_run(&counter, 100);
	check(!wait_until(200, live("backlog_bytes")),
	      "none without a ring, and none for an event that only counts");

	stall = stall_open(stall_attr("zenpmu", true), SCOPE_CPU);
	stall_run(&stall, run_phases, RINGFUL / 2);
	check(!wait_until(200, live("backlog_bytes")),
	      "none while the ring is at most half full");
	stall_through(&stall, run_phases, 10 * RINGFUL);
	check_range(MIN(needed, backlog_size()) / 2,
		    MIN(needed + (96 << 10), backlog_size()), live("backlog_bytes"),
		    "a stall takes what it needs, and at most backlog_kb");
	sampler_close(&unmapped);
	sampler_close(&counter);
	stall_close(&stall);
}

static void freed_at_unmap(void)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), SCOPE_TASK);

	stall_through(&stall, run_phases, 2 * RINGFUL);
	ring_unmap(stall.sampler.ring);
	stall.sampler.ring = NULL;
	check(wait_until(1000, !live("backlog_bytes") && drain_is_idle()),
	      "the backlog goes with the ring, while the event stays open");
	stall_close(&stall);
}

static void hoard(void)
{
	struct sampler samplers[HOARDED_RINGS];

	become_nobody();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	raise(SIGSTOP);
	for (int i = 0; i < HOARDED_RINGS; i++)
		samplers[i] = stall_with_stacks(user_cap() / 3);
	raise(SIGSTOP);

	for (int i = 0; i < HOARDED_RINGS; i++) {
		struct stall stall = { .sampler = samplers[i] };

		check(stall_is_refunded(&stall) && weight_is_whole(&stall),
		      "ring %d has had its part, and has lost nothing", i);
	}
	exit(check_status());
}

static void unprivileged_cap(void)
{
	uint64_t merged = ledger("merged"), held, charged;
	struct sampler of_root;
	pid_t user = xfork();
	const char *cgroup;

	if (!user)
		hoard();
	wait_stopped(user);
	cgroup = join_test_cgroup(user);
	step_child(user);

	/* In this order, since merging may still be giving pages back. */
	charged = read_number(cgroup, "memory.current");
	held = live("backlog_bytes");
	check_range(user_cap() / 2, user_cap(), held,
		    "an ordinary user gets at most 4 MiB for each CPU");
	check_range(held, held * 3 / 2, charged,
		    "which is charged to the mapper's cgroup");

	of_root = stall_with_stacks(user_cap() / 2);
	check(!sampler_books(&of_root, "dropped") &&
	      live("backlog_bytes") > user_cap(),
	      "root still gets what it needs");
	sampler_close(&of_root);
	kill(user, SIGCONT);
	wait_child(user);
	check(ledger("merged") > merged, "the user's samples were merged to fit");
}

static void set_memory_high(const char *cgroup, uint64_t bytes)
{
	char path[128];

	snprintf(path, sizeof(path), "%s/memory.high", cgroup);
	if (!try_write(path, "%ju", (uintmax_t)bytes))
		err(1, "%s", path);
}

/* The reader's cgroup has too little free for even the smallest backlog. */
static void no_memory(void)
{
	const char *cgroup = join_test_cgroup(getpid());
	struct sampler *sampler;
	struct stall stall;

	stall = stall_open(stall_attr("zenpmu", true), SCOPE_TASK);
	sampler = &stall.sampler;
	set_memory_high(cgroup, read_number(cgroup, "memory.current") + 32768);

	stall_run(&stall, run_phases, RINGFUL + 5);
	stall_read(&stall);
	check_eq(RINGFUL, sampler->seen.samples, "samples fill the whole ring, as on cpu");
	stall_run(&stall, run_phases, 2);
	stall_read(&stall);
	check_nothing_lost(&stall);
	check_weight_is_whole(&stall);

	stall_run(&stall, run_phases, 2 * RINGFUL);
	check_eq(0, live("backlog_bytes"), "there is no backlog");
	stall_read(&stall);
	stall_run(&stall, run_phases, 2);
	stall_read(&stall);
	check_eq(sampler_books(sampler, "dropped_ring_full") ?: -1ULL, sampler->seen.lost,
		 "a longer stall is dropped, and reported in a LOST record");
	set_memory_high(cgroup, INT64_MAX);
	stall_close(&stall);
	write_file("/sys/fs/cgroup/cgroup.procs", "0");
}

/*
 * A cap falls when the cgroup's tasks take more memory, or other rings stall
 * too. Samples go on coming while the backlog is merged down to it.
 */
static void falling_cap(void)
{
	const char *cgroup = join_test_cgroup(getpid());
	struct stall stall = { .sampler = stall_with_stacks(12 << 20) };
	struct sampler *sampler = &stall.sampler;

	check_range(12 << 20, backlog_size(), live("backlog_bytes"),
		    "the backlog has grown while there was room");
	for (uint64_t cap = 8 << 20; cap >= 1 << 20; cap /= 2) {
		uint64_t others = read_number(cgroup, "memory.current") -
				  live("backlog_bytes");

		/* A ring may have two thirds of a quarter of what is free. */
		set_memory_high(cgroup, others + 6 * cap);
		sampler_run(sampler, 1000 * UNTHROTTLED);
		check(wait_until(1000, live("backlog_bytes") <= cap * 9 / 8),
		      "it follows its cap down to %ju MiB", (uintmax_t)cap >> 20);
	}
	check(stall_is_refunded(&stall) && weight_is_whole(&stall) &&
	      !sampler_books(sampler, "dropped"), "nothing is lost on the way");
	set_memory_high(cgroup, INT64_MAX);
	sampler_close(sampler);
	write_file("/sys/fs/cgroup/cgroup.procs", "0");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "prompt_reader", prompt_reader },
		{ "back_to_idle", back_to_idle },
		{ "backlog_memory", backlog_memory },
		{ "freed_at_unmap", freed_at_unmap },
		{ "no_memory", no_memory },
		{ "falling_cap", falling_cap },
		{ "unprivileged_cap", unprivileged_cap },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
