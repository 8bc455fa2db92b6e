// SPDX-License-Identifier: GPL-2.0
/* The books agree with the hardware and with the reader, and outlast events. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/model.h"
#include "lib/stall.h"
#include "lib/work.h"

#define KEPT_CLOSED	1024
#define CLOSED		(KEPT_CLOSED + 50)
#define OPEN_AT_ONCE	3000

static const char *const totals[] = {
	"accepted", "emitted", "merged", "dropped", "replayed", "counted",
	"period_emitted", "period_dropped", "period_unfinished",
};

/* The reader takes one ringful and leaves, so that every term has a part. */
static void check_equations(enum scope scope)
{
	uint64_t before[ARRAY_SIZE(totals)], overflows, count, id, differ = 0;
	struct ring_totals got, left;
	struct stall stall;

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		before[i] = ledger(totals[i]);
	stall = stall_open(stall_attr("zenpmu", true), scope);
	id = stall.sampler.id;
	overflows = model_tally(MODEL_OVERFLOWS, MODEL_ALL_CPUS) -
		    event_field(id, "accepted");

	stall_through(&stall, run_phases, 5 * RINGFUL);
	stall_catch_up(&stall);
	event_enable(stall.sampler.fd);
	stall_through(&stall, run_phases, 2 * RINGFUL);
	overflows = model_tally(MODEL_OVERFLOWS, MODEL_ALL_CPUS) - overflows;
	count = event_count(stall.sampler.fd);
	got = stall.sampler.seen;
	left = ring_peek(stall.sampler.ring, id);
	stall_close(&stall);

	check(event_field(id, "merged") && event_field(id, "dropped"),
	      "%s: some samples were merged and some dropped", stall.name);
	check_eq(overflows, event_field(id, "accepted"),
		 "%s: accepted is the model's tally", stall.name);
	check_eq(overflows, got.samples + left.samples +
		 event_field(id, "merged") + event_field(id, "dropped"),
		 "%s: the ring's samples, merged and dropped add up to it",
		 stall.name);
	check_eq(count, got.period + left.period +
		 event_field(id, "period_dropped") +
		 event_field(id, "period_unfinished"),
		 "%s: their periods and the unfinished add up to the count",
		 stall.name);
	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		differ += ledger(totals[i]) - before[i] !=
			  event_field(id, totals[i]);
	check_eq(0, differ, "%s: the totals grew by the event's figures",
		 stall.name);
}

static void equations(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++)
		check_equations(scope);
}

/* Events differ in their overflows, so that a mixed-up line shows. */
static uint64_t overflows_for(uint64_t id)
{
	return id % 3 + 1;
}

/* One pass over the file: the lines from @first on, and the right ones. */
static void count_closed(uint64_t first, uint64_t *lines, uint64_t *right)
{
	FILE *file = book_open("events");
	char *line = NULL, word[64];
	size_t size = 0;
	uint64_t id;

	while (getline(&line, &size, file) > 0) {
		if (sscanf(line, "id=%" SCNu64, &id) != 1 || id < first ||
		    !strstr(line, " state=closed "))
			continue;
		snprintf(word, sizeof(word), " accepted=%" PRIu64 " ",
			 overflows_for(id));
		++*lines;
		*right += !!strstr(line, word);
	}
	free(line);
	fclose(file);
}

static uint64_t closed_since(uint64_t first)
{
	uint64_t lines = 0, right = 0;

	count_closed(first, &lines, &right);
	return lines;
}

/* What "perf record -p" does on a process with thousands of threads. */
static void open_all_then_close(const struct perf_event_attr *attr)
{
	const struct rlimit files = { 2 * OPEN_AT_ONCE, 2 * OPEN_AT_ONCE };
	int fds[OPEN_AT_ONCE];

	if (setrlimit(RLIMIT_NOFILE, &files))
		err(1, "setrlimit");
	for (int i = 0; i < OPEN_AT_ONCE; i++)
		fds[i] = event_open(attr, 0, -1, -1);
	for (int i = 0; i < OPEN_AT_ONCE; i++)
		close(fds[i]);
}

static void closed_events(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	/* It saves claiming and releasing the counters a thousand times. */
	struct sampler anchor = sampler_open(&attr, -1, 0, 1, 0);
	uint64_t accepted = ledger("accepted"), lines = 0, right = 0;

	open_all_then_close(&attr);
	for (int i = 1; i <= CLOSED; i++) {
		struct sampler sampler = sampler_open(&attr, 0, -1, 1, 0);

		sampler_run(&sampler, overflows_for(sampler.id) + 0.5);
		accepted += overflows_for(sampler.id);
		sampler_close(&sampler);
		if (i == KEPT_CLOSED - 1)
			check_eq(OPEN_AT_ONCE + i, closed_since(anchor.id),
				 "3000 that were open at once outlast 1023 more");
		if (i == KEPT_CLOSED)
			check_eq(KEPT_CLOSED, closed_since(anchor.id),
				 "and go with the next");
	}
	sampler_close(&anchor);
	live_settles();

	count_closed(anchor.id, &lines, &right);
	check_eq(KEPT_CLOSED + 1, lines,
		 "the last 1024 are listed, and the one that was open throughout");
	check_eq(KEPT_CLOSED, right, "each that ran has its own figures");
	check_eq(accepted, ledger("accepted"),
		 "the totals still include those that were pushed out");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "equations", equations },
		{ "closed_events", closed_events },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
