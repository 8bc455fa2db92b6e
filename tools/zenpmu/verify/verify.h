/* SPDX-License-Identifier: GPL-2.0 */
/*
 * "zenpmu verify" in stages. The report starts as the recount alone; then its
 * events get their "ledger" from the driver or from a receipt; then it is
 * judged. A receipt is a saved report, of which only the ledgers are believed.
 */
#ifndef ZENPMU_VERIFY_H
#define ZENPMU_VERIFY_H

#include "../lib/output.h"
#include "../recording/recording.h"
#include "timeline.h"

#define RECEIPT_FORMAT	1
/* Some editors put this before a text that they save. */
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

/* report.c. The report's events are the recording's samplers, in order. */
bool event_is_sampler(const struct event *event);
/* Is it cpu-clock or task-clock? */
bool event_is_clock(const struct event *event);
json_object *report_start(const struct recording *rec, const char *path);
void report_print(FILE *out, json_object *report);

/* lines.c: what an "events" file of the driver's has for a recording's ids. */
struct lines;
/* Returns NULL, with errno set, if it cannot be opened. */
struct lines *lines_read(const char *path, const struct recording *rec);
void lines_free(struct lines *lines);
bool lines_any_is_open(const struct lines *lines);
/* The event's ledger, over all its ids; or NULL unless they are all there. */
json_object *lines_sum(const struct lines *lines, const struct event *event);
/* Was the first or the last sample of one of its ids taken at @time? */
bool lines_have_time(const struct lines *lines, const struct event *event,
		     uint64_t time);
/* Adds when each of the event's ids was live, replayed, merged or lost. */
void lines_add_spans(const struct lines *lines, const struct event *event,
		     struct spans *spans);
/* Does it have every figure that it must, and nothing but counts? */
bool ledger_is_whole(json_object *ledger);

struct finding {
	/* Why an event that is left without a ledger has none. */
	const char *gap;
	/* The same if one of those is zenpmu's, and otherwise NULL. */
	const char *doubt;
	/* The samples' times show that the ledger is this recording's. */
	bool is_proven;
	struct spans spans;	/* of the events that have a ledger */
};

/*
 * ledger.c: fill in ledgers from the driver's "events" file, or from the copy
 * of it at @copy. The recording, or its first file, is at @path.
 */
struct finding ledger_consult(json_object *report, const struct recording *rec,
			      const char *path, const char *copy);
/* Does each of zenpmu's events in the report or receipt have a ledger? */
bool ledger_covers(json_object *report, const struct recording *rec);

/*
 * receipt.c. receipt_load() gives NULL if there is no such file, and also for a
 * damaged one that @is_replaceable.
 */
json_object *receipt_load(const char *path, bool is_replaceable);
bool receipt_matches(json_object *receipt, json_object *report);
/* Is it of the same run as @report, but made when the recording was better? */
bool receipt_saw_more(json_object *receipt, json_object *report);
void receipt_consult(json_object *report, json_object *receipt);
void receipt_save(json_object *report, const char *path);

/* grain.c: add how coarse the samples are, and what would have avoided it. */
void grain_describe(json_object *entry, const struct event *event);
/* Has merging left too few samples to tell large shares from small ones? */
bool grain_misleads(json_object *entry);
/* The grain in words, for a note. The advice is "" if there is none. */
const char *grain_text(json_object *entry);
const char *grain_advice(json_object *entry);

/* judge.c: add the coverage, the problems and the warnings. */
void judge(json_object *report, const struct recording *rec);

#endif
