// SPDX-License-Identifier: GPL-2.0
/* Queued samples outlast their CPU's time offline, and the machine's sleep. */
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/stall.h"
#include "lib/work.h"

static struct stall queue_samples(enum scope scope)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), scope);

	stall_run(&stall, run_phases, 3 * RINGFUL);
	check_range(RINGFUL, 3 * RINGFUL, ledger("queued"),
		    "%s: samples are queued", stall.name);
	return stall;
}

static void check_all_arrive(struct stall *stall)
{
	event_disable(stall->sampler.fd);
	stall_catch_up(stall);
	check_nothing_lost(stall);
	check_weight_is_whole(stall);
}

static void check_new_event(enum scope scope)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), scope);

	/* The priming's samples alone would use up the tolerance. */
	stall_read(&stall);
	stall.sampler.seen = (struct ring_totals) {};
	stall_through(&stall, run_phases, RINGFUL);
	stall_catch_up(&stall);
	check_within(RINGFUL, stall.sampler.seen.samples, 1,
		     "%s: a new event samples", stall.name);
	stall_close(&stall);
}

static void hotplug_under(enum scope scope, bool read_while_offline)
{
	struct stall stall = queue_samples(scope);

	set_online(WORKER_CPU, false);
	if (read_while_offline)
		check_all_arrive(&stall);
	set_online(WORKER_CPU, true);
	if (!read_while_offline)
		check_all_arrive(&stall);
	stall_close(&stall);
	check_new_event(scope);
}

static void hotplug(void)
{
	hotplug_under(SCOPE_CPU, true);
	hotplug_under(SCOPE_CPU, false);
	hotplug_under(SCOPE_TASK, true);
	hotplug_under(SCOPE_INHERITED, true);
}

static void suspend(void)
{
	for (enum scope scope = SCOPE_CPU; scope <= SCOPE_TASK; scope++) {
		struct stall stall = queue_samples(scope);

		write_file("/sys/power/state", "mem");
		check_all_arrive(&stall);
		stall_close(&stall);
		check_new_event(scope);
	}
}

/* The caller brings the CPU back. */
static void close_while_offline(void)
{
	struct stall stall = queue_samples(SCOPE_CPU);

	set_online(WORKER_CPU, false);
	stall_close(&stall);
	check_range(RINGFUL, 3 * RINGFUL,
		    sampler_books(&stall.sampler, "dropped_unread"),
		    "they drop at a close while their CPU is offline");
}

static void new_event(void)
{
	check_new_event(SCOPE_CPU);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "hotplug", hotplug },
		{ "suspend", suspend },
		{ "close_while_offline", close_while_offline },
		{ "new_event", new_event },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
