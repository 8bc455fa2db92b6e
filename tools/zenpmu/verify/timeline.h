/* SPDX-License-Identifier: GPL-2.0 */
/* Where a run was live, replayed, merged or lost, on each CPU. */
#ifndef ZENPMU_VERIFY_TIMELINE_H
#define ZENPMU_VERIFY_TIMELINE_H

#include "../lib/output.h"
#include "../recording/recording.h"

/* Where two overlap, the later of these shows. */
enum span_kind { SPAN_LIVE, SPAN_REPLAYED, SPAN_MERGED, SPAN_LOST };

struct span {
	enum span_kind kind;
	int cpu;		/* -1 for any */
	uint64_t from, to;	/* both are in it */
};

struct spans {
	struct span *at;
	size_t count, room;
};

void spans_add(struct spans *spans, struct span span);

/* What a file shows by itself: its samples, and the gap before each LOST record. */
struct visitor *timeline_visitor(void);
/* Adds "timeline", from the ledger's @spans, or from the file's if those are none. */
void timeline_describe(json_object *report, const struct spans *spans,
		       const struct recording *rec);
void timeline_print(FILE *out, json_object *report, bool is_summed);

#endif
