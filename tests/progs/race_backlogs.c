// SPDX-License-Identifier: GPL-2.0
/*
 * Two stalls in a row, so close that the ring keeps its backlog's memory. What
 * put the first in a hurry must not carry over to the second.
 */
#include <err.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/stall.h"
#include "lib/work.h"

#define FINISHED_ROUND	68

/* A new name puts the samples that wait at risk. */
static void work_and_rename(uint64_t periods)
{
	static char letter = 'a';
	char name[] = { letter++, 0 };

	run_phases(periods);
	/* So that no overflow falls after either renaming. */
	spin_periods(0.3);
	prctl(PR_SET_NAME, name);
}

static uint64_t merged(const struct stall *stall)
{
	return sampler_books(&stall->sampler, "merged");
}

/* Samples that carry counts are at risk all together, which is remembered. */
static void after_overtaking(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct stall stall;
	uint64_t before;

	attr.sample_type |= PERF_SAMPLE_READ;
	stall = stall_open(attr, SCOPE_TASK);
	stall_run(&stall, work_and_rename, 2 * RINGFUL);
	stall_catch_up(&stall);
	before = merged(&stall);
	check(before, "a backlog whose task was renamed is merged");

	stall_run(&stall, run_phases, 2 * RINGFUL);
	stall_catch_up(&stall);
	check_eq(before, merged(&stall), "the next one is not");
	stall_close(&stall);
}

static void end_round(void)
{
	struct perf_event_header header = { FINISHED_ROUND, 0, sizeof(header) };

	wait_until(PATIENCE_MS, live("probes"));
	/* The driver sees the call before the kernel refuses it. */
	if (write(-1, &header, sizeof(header)) >= 0)
		errx(1, "wrote to no file");
}

static void after_last_round(void)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), SCOPE_TASK);
	size_t used;

	stall_run(&stall, work_and_rename, RINGFUL * 3 / 4 + 20);
	end_round();
	check_eq(0, ledger("queued"), "the end of a round delivers a backlog at risk");
	used = ring_used(stall.sampler.ring);

	stall_run(&stall, work_and_rename, 2 * RINGFUL);
	/* With the reader away, tasks are checked every 200 ms or sooner. */
	sleep_ms(500);
	check_eq(used, ring_used(stall.sampler.ring),
		 "the next leaves the last quarter alone, since no round has ended for it");
	stall_catch_up(&stall);
	check(merged(&stall), "although it was at risk too");
	stall_close(&stall);
}

int main(void)
{
	after_overtaking();
	after_last_round();
	return check_status();
}
