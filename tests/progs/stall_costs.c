// SPDX-License-Identifier: GPL-2.0
/* What the drain holds and runs, and when. */
#include <err.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/child.h"
#include "lib/stall.h"
#include "lib/work.h"

#define BEYOND_CAP		3

static bool drain_is_idle(void)
{
	return !live("timers") && !live("probes") && !ledger("queued");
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
			 "%s: nothing is queued, and no timer or probe runs",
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
	      "both go when it is empty, with the event still running");
	stall_close(&stall);
}

static void check_one_backlog(const char *when)
{
	check_range(backlog_size() / 2, backlog_size(), live("backlog_bytes"),
		    "%s, one backlog of at most backlog_kb", when);
}

static void backlog_memory(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct sampler unmapped = sampler_open(&attr, 0, -1, 1, 0), counter;
	struct stall stall;

	attr.sample_period = 0;
	counter = sampler_open(&attr, 0, -1, 1, 1);
	sampler_run(&unmapped, 100);
	sampler_run(&counter, 100);
	check(!wait_until(200, live("backlog_bytes")),
	      "none without a ring, and none for an event that only counts");

	stall = stall_open(stall_attr("zenpmu", true), SCOPE_INHERITED);
	check_one_backlog("once a ring is mapped");
	stall_through(&stall, run_phases, 10 * RINGFUL);
	check_one_backlog("after a fork and a stall");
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

static struct sampler map_one_more(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct sampler sampler = sampler_open(&attr, 0, -1, 1, 1);

	sampler_run(&sampler, 2);
	return sampler;
}

static void hoard(uint64_t rings)
{
	struct sampler last;

	become_nobody();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	raise(SIGSTOP);
	do {
		last = map_one_more();
		raise(SIGSTOP);
	} while (--rings);

	sampler_run(&last, RINGFUL);
	check_eq(overflows_of(last.fd) - sampler_collect(&last),
		 event_read(last.fd).lost[0] ?: -1ULL,
		 "beyond the cap, an event samples and its losses are counted");
	raise(SIGSTOP);
	_exit(0);
}

static void step(pid_t child)
{
	step_child(child);
}

static void unprivileged_cap(void)
{
	uint64_t size = backlog_size(), allowed = user_cap() / size, held;
	uint64_t dropped = ledger("dropped_ring_full");
	struct sampler of_root;
	pid_t user = xfork();
	const char *cgroup;

	if (!user)
		hoard(allowed + BEYOND_CAP);
	wait_stopped(user);
	cgroup = join_test_cgroup(user);
	for (uint64_t i = 0; i < allowed; i++)
		step(user);
	wait_until(PATIENCE_MS, live("backlog_bytes") > user_cap() - size);
	for (int i = 0; i < BEYOND_CAP; i++)
		step(user);
	step(user);

	wait_until(200, live("backlog_bytes") > user_cap());
	held = live("backlog_bytes");
	check_range(user_cap() - size + 1, user_cap(), held,
		    "an ordinary user gets 4 MiB for each CPU and no more");
	check_range(held, held * 3 / 2, read_number(cgroup, "memory.current"),
		    "which is charged to the mapper's cgroup");
	check(ledger("dropped_ring_full") > dropped,
	      "the books have the losses as dropped_ring_full");

	of_root = map_one_more();
	check(wait_until(PATIENCE_MS, live("backlog_bytes") > held),
	      "root still gets a backlog");
	sampler_close(&of_root);
	stop_child(user);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "prompt_reader", prompt_reader },
		{ "back_to_idle", back_to_idle },
		{ "backlog_memory", backlog_memory },
		{ "freed_at_unmap", freed_at_unmap },
		{ "unprivileged_cap", unprivileged_cap },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
