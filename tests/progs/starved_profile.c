// SPDX-License-Identifier: GPL-2.0
/*
 * Go everywhere that the loaded driver allocates, while the caller makes one of
 * those places fail. Prints how that showed: "refused", "dropped" or "whole".
 * Any other error, or a sample that is lost and not counted, is a failure.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define PERIODS		200	/* several rings, and part of a backlog */
#define WORKER_MS	500

static long unless_refused(long result, const char *what)
{
	if (result >= 0)
		return result;
	if (errno != ENOMEM)
		err(1, "%s", what);
	printf("refused %s\n", what);
	exit(0);
}

/* Lifting it changes nothing, but opens an event on each CPU. */
static void lift_knob(uint64_t id)
{
	int fd = open(event_has(id, "mode=own") ? BOOKS "test/hold_evicted" :
						  BOOKS "test/fail_emit",
		      O_WRONLY);

	unless_refused(dprintf(fd, "%" PRIu64 " 0", id), "knob");
}

static void stall_and_catch_up(struct sampler *sampler)
{
	/* A borrowed event's ring is looked for after its first overflow. */
	sampler_run(sampler, 2);
	wait_until(WORKER_MS, live("rings"));
	sampler_run(sampler, PERIODS);
	wait_until(WORKER_MS, live("probes"));
	if (!wait_until(5000, (sampler_collect(sampler),
			       !sampler_books(sampler, "queued"))))
		errx(1, "the backlog does not drain");
}

int main(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = { .members = 1 };
	uint64_t lost, accepted, seen;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	/* Without periods nothing is merged. */
	attr.sample_type &= ~PERF_SAMPLE_PERIOD;
	attr.inherit = 1;
	pin_to_cpu(0);
	sampler.fd = unless_refused(event_try_open(&attr, 0, 0, -1, 0), "open");
	sampler.id = event_id(sampler.fd);
	sampler.ring = ring_map(sampler.fd, 1);
	lift_knob(sampler.id);
	stall_and_catch_up(&sampler);

	seen = sampler_collect(&sampler);
	lost = event_read(sampler.fd).lost[0];
	accepted = sampler_books(&sampler, "accepted");
	if (accepted < PERIODS || seen + lost != accepted ||
	    lost != sampler_books(&sampler, "dropped"))
		errx(1, "%ju overflows, %ju samples, %ju lost",
		     accepted, seen, lost);
	puts(lost ? "dropped" : "whole");
	return 0;
}
