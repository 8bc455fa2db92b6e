// SPDX-License-Identifier: GPL-2.0
/*
 * The driver's "events" file has a line for each perf id, and "perf record -p"
 * has an id for each thread on each CPU. So the lines are kept as plain arrays,
 * and only an event's sum becomes JSON.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../lib/driver.h"
#include "verify.h"

#define BLANKS		" \t\r\n"
#define FIGURES_MAX	64

enum combination { SUM, LARGEST, SMALLEST, BITS };

struct figure {
	const char *name;
	enum combination combination;
	bool is_optional;	/* older modules and receipts lack it */
};

enum { FIRST_TIME, LAST_TIME };

static const struct figure known[] = {
	[FIRST_TIME] = { "first_sample_time", SMALLEST, true },
	[LAST_TIME] = { "last_sample_time", LARGEST, true },
	{ "accepted", SUM, false },
	{ "emitted", SUM, false },
	{ "merged", SUM, false },
	{ "filtered", SUM, false },
	{ "dropped", SUM, false },
	{ "queued", SUM, false },
	{ "replayed", SUM, false },
	{ "stack_omitted", SUM, false },
	{ "restamped", SUM, false },
	{ "throttled", SUM, false },
	{ "skipped", SUM, true },
	{ "merged_across", SUM, true },
	{ "counted", SUM, false },
	{ "period_emitted", SUM, false },
	{ "period_filtered", SUM, true },
	{ "period_dropped", SUM, true },
	{ "period_queued", SUM, true },
	{ "period_unfinished", SUM, true },
	{ "ring_bytes", LARGEST, true },
	{ "stall_bytes", LARGEST, true },
	{ "stall_memory", LARGEST, true },
	{ "merge_causes", BITS, true },
};

#define KNOWN	(sizeof(known) / sizeof(*known))

/* The driver's timelines. */
static const char *const timeline_names[] = {
	[SPAN_REPLAYED] = "replayed_at",
	[SPAN_MERGED] = "merged_at",
	[SPAN_LOST] = "lost_at",
};

struct buckets {
	uint64_t start, width, bits;
};

struct line {
	uint64_t present;	/* a bit for each figure */
	bool is_open, is_borrowed, is_adopted;
	bool has_unread;
	int cpu;
	struct buckets timelines[SPAN_LOST + 1];
	uint64_t values[FIGURES_MAX];
};

struct lines {
	/* The known ones, and then the reasons for drops that the file has. */
	struct figure figures[FIGURES_MAX];
	size_t figure_count, line_count;
	struct line by_instance[];
};

bool ledger_is_whole(json_object *ledger)
{
	struct json_object_iter member;

	for (size_t i = 0; i < KNOWN; i++)
		if (!known[i].is_optional && !get_value(ledger, known[i].name))
			return false;
	json_object_object_foreachC(ledger, member) {
		if (!json_object_is_type(member.val, json_type_int) ||
		    json_object_get_int64(member.val) < 0)
			return false;
	}
	return true;
}

static bool parse_count(const char *word, uint64_t *count)
{
	char *end;

	errno = 0;
	*count = strtoull(word, &end, 10);
	return *word >= '0' && *word <= '9' && !*end && !errno;
}

/* Returns its index, or -1 if it is of no use here. */
static int find_figure(struct lines *lines, const char *name)
{
	for (size_t i = 0; i < lines->figure_count; i++)
		if (*name == *lines->figures[i].name &&
		    !strcmp(name, lines->figures[i].name))
			return i;
	if (strncmp(name, DROP_PREFIX, strlen(DROP_PREFIX)) ||
	    lines->figure_count == FIGURES_MAX)
		return -1;
	lines->figures[lines->figure_count] =
		(struct figure){ printable(name), SUM, true };
	return lines->figure_count++;
}

static void parse_times(struct line *line, const char *key, const char *value)
{
	struct buckets *buckets = line->timelines + SPAN_REPLAYED;

	if (!strcmp(key, "cpu"))
		line->cpu = atoi(value);
	line->has_unread |= !strcmp(key, DROP_PREFIX "unread") && strcmp(value, "0");
	for (int kind = SPAN_REPLAYED; kind <= SPAN_LOST; kind++, buckets++)
		if (!strcmp(key, timeline_names[kind]) &&
		    sscanf(value, "%ju,%ju,%jx", &buckets->start, &buckets->width,
			   &buckets->bits) != 3)
			buckets->bits = 0;
}

/* A line with a figure that is no count is as good as missing. */
static void parse_line(struct lines *lines, const struct recording *rec,
		       char *rest)
{
	const struct instance *instance = NULL;
	struct line line = { .cpu = -1 };
	char *value, *key;
	uint64_t id;
	int index;

	while ((value = strsep(&rest, BLANKS))) {
		key = strsep(&value, "=");
		if (!value)
			continue;
		if (!strcmp(key, "id")) {
			if (instance || !parse_count(value, &id))
				return;
			instance = recording_find(rec, id);
			if (!instance)
				return;
		}
		line.is_open |= !strcmp(key, "state") && !strcmp(value, "open");
		line.is_borrowed |= !strcmp(key, "mode") &&
				    !strcmp(value, "borrow");
		line.is_adopted |= !strcmp(key, "mode") &&
				   !strcmp(value, "adopt");
		parse_times(&line, key, value);
		index = find_figure(lines, key);
		if (index < 0)
			continue;
		if (!parse_count(value, &line.values[index]))
			return;
		line.present |= 1ULL << index;
	}
	if (instance)
		lines->by_instance[instance->index] = line;
}

struct lines *lines_read(const char *path, const struct recording *rec)
{
	size_t mark = strlen(BYTE_ORDER_MARK), size;
	FILE *file = fopen(path, "re");
	struct lines *lines;
	char *line = NULL;
	ssize_t length;

	if (!file)
		return NULL;
	lines = must(calloc(1, sizeof(*lines) +
			    rec->instance_count * sizeof(struct line)));
	memcpy(lines->figures, known, sizeof(known));
	lines->figure_count = KNOWN;
	lines->line_count = rec->instance_count;
	while ((length = getline(&line, &size, file)) >= 0) {
		if (memchr(line, '\0', length))
			fail("%s: not a copy of the driver's events: it is not text in UTF-8",
			     path);
		parse_line(lines, rec, strncmp(line, BYTE_ORDER_MARK, mark) ?
				       line : line + mark);
	}
	if (ferror(file))
		fail("cannot read %s: %m", path);
	free(line);
	fclose(file);
	return lines;
}

void lines_free(struct lines *lines)
{
	free(lines);
}

bool lines_any_is_open(const struct lines *lines)
{
	for (size_t i = 0; i < lines->line_count; i++)
		if (lines->by_instance[i].is_open)
			return true;
	return false;
}

/* A time of 0 stands for none. */
static uint64_t combine(enum combination how, uint64_t a, uint64_t b)
{
	switch (how) {
	case LARGEST:
		return MAX(a, b);
	case SMALLEST:
		return a && b ? MIN(a, b) : a | b;
	case BITS:
		return a | b;
	default:
		return a + b;
	}
}

json_object *lines_sum(const struct lines *lines, const struct event *event)
{
	struct line total = { .present = UINT64_MAX };
	const struct figure *figures = lines->figures;
	const struct instance *each;
	const struct line *line;
	uint64_t borrowed = 0, adopted = 0;
	json_object *sum;

	if (!event->instances)
		return NULL;
	for (each = event->instances; each; each = each->next) {
		line = &lines->by_instance[each->index];
		total.present &= line->present;
		borrowed += line->is_borrowed;
		adopted += line->is_adopted;
		for (size_t i = 0; i < lines->figure_count; i++)
			total.values[i] = combine(figures[i].combination,
						  total.values[i],
						  line->values[i]);
	}
	sum = must(json_object_new_object());
	for (size_t i = 0; i < lines->figure_count; i++)
		if (total.present & 1ULL << i)
			put_count(sum, figures[i].name, total.values[i]);
	put_count(sum, "borrowed", borrowed);
	put_count(sum, "adopted", adopted);
	return ledger_is_whole(sum) ? sum : NULL;
}

bool lines_have_time(const struct lines *lines, const struct event *event,
		     uint64_t time)
{
	const struct instance *each;
	const uint64_t *values;

	for (each = event->instances; time && each; each = each->next) {
		values = lines->by_instance[each->index].values;
		if (values[FIRST_TIME] == time || values[LAST_TIME] == time)
			return true;
	}
	return false;
}

static void add_buckets(struct spans *spans, struct span span,
			const struct buckets *buckets)
{
	for (uint64_t bits = buckets->bits; bits; bits &= bits - 1) {
		span.from = buckets->start + __builtin_ctzll(bits) * buckets->width;
		span.to = span.from + buckets->width - 1;
		spans_add(spans, span);
	}
}

void lines_add_spans(const struct lines *lines, const struct event *event,
		     struct spans *spans)
{
	const struct line *line;
	struct span span;

	for (const struct instance *each = event->instances; each; each = each->next) {
		line = &lines->by_instance[each->index];
		span = (struct span){ SPAN_LIVE, line->cpu, line->values[FIRST_TIME],
				      line->values[LAST_TIME] };
		if (span.from)
			spans_add(spans, span);
		/* What the reader has left behind came after all that it got. */
		span = (struct span){ SPAN_LOST, line->cpu, span.to, UINT64_MAX };
		if (span.from && line->has_unread)
			spans_add(spans, span);
		for (span.kind = SPAN_REPLAYED; span.kind <= SPAN_LOST; span.kind++)
			add_buckets(spans, span, &line->timelines[span.kind]);
	}
}
