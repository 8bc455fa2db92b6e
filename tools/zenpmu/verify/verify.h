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

#define RECEIPT_FORMAT	1

/* report.c. The report's events are the recording's samplers, in order. */
bool event_is_sampler(const struct event *event);
json_object *report_start(const struct recording *rec, const char *path);
void report_print(FILE *out, json_object *report);

/*
 * ledger.c: fill in ledgers from the driver's "events" file, or from the copy
 * of it at @copy. Returns NULL if no event of zenpmu's is left without one,
 * and otherwise the reason.
 */
const char *ledger_consult(json_object *report, const struct recording *rec,
			   const char *path, const char *copy);
/* Does each of zenpmu's events in the report have a ledger? */
bool ledger_covers(json_object *report, const struct recording *rec);
/* Does it have every figure, each a count? */
bool ledger_is_whole(json_object *ledger);

/* receipt.c. receipt_load() gives NULL if there is no such file. */
json_object *receipt_load(const char *path);
bool receipt_matches(json_object *receipt, json_object *report);
void receipt_consult(json_object *report, json_object *receipt);
void receipt_save(json_object *report, const char *path);

/* judge.c: add the coverage, the problems and the warnings. */
void judge(json_object *report, const struct recording *rec);

#endif
