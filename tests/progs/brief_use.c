// SPDX-License-Identifier: GPL-2.0
/*
 * Has the driver allocate one of everything: it counts, forks, samples with
 * call chains, queues and replays. Silent unless a figure is wrong.
 */
#include <err.h>
#include <inttypes.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/stall.h"

#define PERIODS 100

static void work_briefly(void)
{
	spin_periods(PERIODS);
}

static void count_a_child(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	uint64_t count;
	int fd;

	attr.inherit = 1;
	fd = event_start(attr, 0, -1);
	run_child(work_briefly);
	count = event_count(fd);
	if (count < PERIODS * usual_period() ||
	    count > (PERIODS + 1) * usual_period())
		errx(1, "%" PRIu64 " instructions were counted", count);
	group_close(&fd, 1);
}

static void sample_with_a_stall(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", false);
	struct sampler sampler;
	uint64_t due;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	sampler = sampler_open(&attr, 0, -1, 1, 1);
	sampler_run(&sampler, 2);
	sampler_await_ring(&sampler, sampler.ring);
	sampler_run(&sampler, PERIODS);
	due = overflows_of(sampler.fd);
	if (!wait_until(PATIENCE_MS, sampler_collect(&sampler) == due) ||
	    !ledger("replayed"))
		errx(1, "%" PRIu64 " samples arrived, %" PRIu64 " by replay",
		     sampler.seen.samples, ledger("replayed"));
	sampler_close(&sampler);
}

int main(void)
{
	count_a_child();
	sample_with_a_stall();
	return 0;
}
