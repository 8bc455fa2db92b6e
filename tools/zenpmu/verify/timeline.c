// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "timeline.h"

#define COLUMNS		64
#define NOTHING		' '
/* The kernel's limit. A file that names a higher one is damaged. */
#define MAX_CPUS	8192

/* By kind. */
static const char marks[] = "-rmX";

static struct {
	struct spans spans;
	/* For any CPU and then for each: the index of its live span, plus 1. */
	size_t live[1 + MAX_CPUS];
} file;

void spans_add(struct spans *spans, struct span span)
{
	if (spans->count == spans->room) {
		spans->room = 2 * spans->room + 64;
		spans->at = must(reallocarray(spans->at, spans->room, sizeof(span)));
	}
	spans->at[spans->count++] = span;
}

static void visit_record(struct visitor *visitor, const struct record *record)
{
	int cpu = record->cpu >= 0 && record->cpu < MAX_CPUS ? record->cpu : -1;
	struct span here = { SPAN_LIVE, cpu, record->time, record->time }, *live;
	bool is_loss = record->header.type == PERF_RECORD_LOST;

	(void)visitor;
	if (!record->time || !(record->event || is_loss))
		return;
	if (!file.live[cpu + 1]) {
		spans_add(&file.spans, here);
		file.live[cpu + 1] = file.spans.count;
	}
	live = &file.spans.at[file.live[cpu + 1] - 1];
	if (is_loss) {
		here.kind = SPAN_LOST;
		here.from = MIN(live->to, here.to);
		spans_add(&file.spans, here);
	} else {
		live->from = MIN(live->from, here.from);
		live->to = MAX(live->to, here.to);
	}
}

struct visitor *timeline_visitor(void)
{
	static struct visitor visitor = { .record = visit_record };

	return &visitor;
}

static void draw(char *cells, const struct span *span, const struct span *run)
{
	__uint128_t length = (__uint128_t)run->to - run->from + 1;
	uint64_t from = MAX(span->from, run->from), to = MIN(span->to, run->to);
	int last = (to - run->from) * (__uint128_t)COLUMNS / length;

	if (from > to)
		return;
	for (int i = (from - run->from) * (__uint128_t)COLUMNS / length; i <= last; i++)
		if (cells[i] == NOTHING || strchr(marks, cells[i]) < marks + span->kind)
			cells[i] = marks[span->kind];
}

static char *draw_all(const struct span *span, size_t count, const struct span *run)
{
	char *cells = text("%*s", COLUMNS, "");

	for (; count; count--)
		draw(cells, span++, run);
	return cells;
}

static int compare_cpus(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return (a->cpu > b->cpu) - (a->cpu < b->cpu);
}

/* A loss that nothing came after lasts to the end of the run, and says so by @to. */
static struct span find_run(const struct spans *spans, const struct recording *rec)
{
	struct span run = { .from = UINT64_MAX, .to = rec->end_time };

	for (const struct span *span = spans->at; span < spans->at + spans->count; span++) {
		if (span->kind == SPAN_LIVE)
			run.from = MIN(run.from, span->from);
		if (span->kind == SPAN_LIVE || (span->kind == SPAN_LOST &&
						span->to != UINT64_MAX))
			run.to = MAX(run.to, span->to);
	}
	return run;
}

/* The kernel writes a LOST record only with a later one. perf asks at the end. */
static void add_final_loss(const struct recording *rec)
{
	struct span loss = { SPAN_LOST, -1, 0, UINT64_MAX };
	uint64_t in_rings = 0, at_end = 0;

	for (const struct event *event = rec->events; event; event = event->next) {
		in_rings += event->lost_in_ring;
		at_end += event->lost_at_end;
		loss.from = MAX(loss.from, event->last_time);
	}
	if (at_end > in_rings && loss.from)
		spans_add(&file.spans, loss);
}

void timeline_describe(json_object *report, const struct spans *spans,
		       const struct recording *rec)
{
	json_object *timeline, *rows, *row;
	size_t first, end;
	struct span run;

	if (!spans->count) {
		add_final_loss(rec);
		spans = &file.spans;
	}
	run = find_run(spans, rec);
	put_value(report, "timeline", NULL);
	if (run.from > run.to)
		return;
	timeline = put_object(report, "timeline");
	put_count(timeline, "start_ns", run.from);
	put_count(timeline, "end_ns", run.to);
	put_text(timeline, "all", draw_all(spans->at, spans->count, &run));

	rows = put_array(timeline, "cpus");
	qsort(spans->at, spans->count, sizeof(*spans->at), compare_cpus);
	for (first = 0; first < spans->count; first = end) {
		for (end = first; end < spans->count; end++)
			if (spans->at[end].cpu != spans->at[first].cpu)
				break;
		if (spans->at[first].cpu < 0)
			continue;
		row = append_object(rows);
		put_count(row, "cpu", spans->at[first].cpu);
		put_text(row, "cells", draw_all(spans->at + first, end - first, &run));
	}
}

/* It may come from a receipt, so its texts are not trusted. */
void timeline_print(FILE *out, json_object *report, bool is_summed)
{
	json_object *timeline = get_value(report, "timeline"), *row;
	double seconds = (get_real(timeline, "end_ns") -
			  get_real(timeline, "start_ns")) / 1e9;

	if (!timeline) {
		fputs("\nThere is no timeline: no sample has a time.\n", out);
		return;
	}
	fprintf(out, "\n%10s0%*.3f s\n", "", COLUMNS - 3, seconds);
	for_each_item(row, timeline, "cpus") {
		if (!is_summed)
			fprintf(out, "CPU %-4ju |%s|\n", get_count(row, "cpu"),
				printable(get_text(row, "cells")));
	}
	fprintf(out, "all      |%s|\n", printable(get_text(timeline, "all")));
	fprintf(out, "%10s- live   r replayed   m merged   X lost\n", "");
}
