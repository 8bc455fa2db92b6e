// SPDX-License-Identifier: GPL-2.0
/*
 * The error of a scaled count. The slices in which an event ran are a sample
 * of the whole time, so their mean rate has Student's interval. CPUs and
 * threads rotate independently, and their errors add in quadrature.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../lib/driver.h"
#include "count.h"
#include "student.h"

/*
 * A thread that ran for less than two slices has no variance. The time that
 * such threads went unseen counts as error in full, up to this share of all.
 */
#define UNSEEN_MAX	0.01

/* In the order of the driver's "slice_sums". */
enum { EVENTS, TIME, EVENTS_SQUARED, EVENTS_BY_TIME, TIME_SQUARED, SUMS };

struct baseline {
	uint64_t value, enabled, running, slices;
	__uint128_t sums[SUMS];
};

struct baseline *baseline_new(const struct recording *rec)
{
	return must(calloc(rec->instance_count + 1, sizeof(struct baseline)));
}

static bool any_has_moved(const struct baseline *baseline,
			  const struct recording *rec, bool only_waiting)
{
	const struct baseline *then;
	const struct instance *now;

	for (const struct event *event = rec->events; event; event = event->next) {
		for (now = event->instances; now; now = now->next) {
			then = &baseline[now->index];
			if (now->enabled - then->enabled >
			    (only_waiting ? now->running - then->running : 0))
				return true;
		}
	}
	return false;
}

bool baseline_is_behind(const struct baseline *baseline,
			const struct recording *rec)
{
	return any_has_moved(baseline, rec, false);
}

/* Hexadecimal numbers of up to 128 bits. Those that are missing are 0. */
static void parse_sums(__uint128_t *sums, const char *at)
{
	for (int i = 0; i < SUMS; i++, at += *at == ',')
		for (sums[i] = 0; *at && *at != ','; at++)
			sums[i] = sums[i] << 4 | (*at <= '9' ? *at - '0' : *at - 'a' + 10);
}

/* As the driver finds its rate_variance_ppb, but for the slices since @then. */
static double variance_since(const struct baseline *then,
			     const struct baseline *now)
{
	long double n = now->slices - then->slices, sum[SUMS], scatter;

	if (!now->sums[TIME])
		return NAN;
	for (int i = 0; i < SUMS; i++)
		sum[i] = now->sums[i] - then->sums[i];
	if (!sum[EVENTS] || !sum[TIME])
		return 0;
	scatter = sum[EVENTS_SQUARED] / (sum[EVENTS] * sum[EVENTS]) -
		  2 * sum[EVENTS_BY_TIME] / (sum[EVENTS] * sum[TIME]) +
		  sum[TIME_SQUARED] / (sum[TIME] * sum[TIME]);
	return fmax(0, scatter * n * n / (n - 1));
}

/* Returns the time that it went unseen, if it has too few slices for a margin. */
static uint64_t add_instance(struct count *count, const struct instance *instance,
			     struct baseline *then, json_object *line)
{
	struct baseline now = *then;
	uint64_t raw = instance->value - then->value, slices;
	uint64_t enabled = instance->enabled - then->enabled;
	uint64_t running = instance->running - then->running;
	/* Each CPU or thread is scaled by its own times, as perf does it. */
	double scaled = running ? (double)raw * enabled / running : 0, variance;
	bool is_swamped;

	now.value = instance->value;
	now.enabled = instance->enabled;
	now.running = instance->running;
	if (line) {
		now.slices = get_count(line, "slices");
		parse_sums(now.sums, get_text(line, "slice_sums"));
	}
	slices = now.slices - then->slices;
	variance = then->slices ? variance_since(then, &now) :
				  get_real(line, "rate_variance_ppb") / 1e9;
	/*
	 * A slice is booked when it has ended. One that has lasted through earlier
	 * intervals, before events had to take turns, would hide the scatter of these.
	 */
	is_swamped = now.sums[TIME] - then->sums[TIME] > 2 * (__uint128_t)running;
	*then = now;

	count->raw += raw;
	count->enabled += enabled;
	count->running += running;
	count->scaled += scaled;
	count->slices += slices;
	count->longest_gap = MAX(count->longest_gap,
				 get_count(line, "longest_gap_ns"));
	if (running >= enabled)
		return 0;
	if (!has_text(line, "mode", "own")) {
		count->margin = NAN;
		count->cure = "cpu has its counter. 'sudo zenpmu adopt all' would give one";
		return 0;
	}
	if (slices < 2 || is_swamped)
		return enabled - running;
	count->margin = hypot(count->margin, student(slices - 1) * scaled *
					     sqrt(variance / slices));
	return 0;
}

static struct count count_event(const struct event *event,
				struct baseline *baseline, json_object *lines)
{
	struct count count = {
		.event = event,
		.cure = "it ran in too few slices. Measure for longer",
	};
	const struct instance *each;
	double unseen = 0;

	for (each = event->instances; each; each = each->next)
		unseen += add_instance(&count, each, &baseline[each->index],
				       books_find(lines, each->id));
	if (!count.running)
		count.scaled = NAN;
	unseen /= count.enabled;
	count.margin = unseen > UNSEEN_MAX ? NAN :
					     count.margin + unseen * count.scaled;
	return count;
}

void counts_take(struct count *counts, const struct recording *rec,
		 struct baseline *baseline, bool is_interval)
{
	const char *trouble = NULL;
	json_object *lines = NULL;

	/* The file is long, and an interval needs it only if some event had to wait. */
	if (!is_interval || any_has_moved(baseline, rec, true)) {
		lines = books_read_lines_of(BOOKS_DIR "/events", rec);
		trouble = lines ? NULL : books_trouble(errno);
	}
	for (const struct event *event = rec->events; event; event = event->next) {
		counts[event->index] = count_event(event, baseline, lines);
		if (trouble)
			counts[event->index].cure = trouble;
	}
	json_object_put(lines);
}

/* The scatter between runs includes what multiplexing adds to each. */
struct count count_mean(const struct count *first, size_t runs, size_t stride)
{
	const struct count *end = first + runs * stride, *each;
	struct count mean = {
		.event = first->event,
		.cure = "it did not run each time. Measure for longer",
	};
	double squares = 0;

	if (runs == 1)
		return *first;
	for (each = first; each < end; each += stride) {
		mean.raw += each->raw;
		mean.enabled += each->enabled;
		mean.running += each->running;
		mean.scaled += each->scaled / runs;
		mean.slices += each->slices;
		mean.longest_gap = MAX(mean.longest_gap, each->longest_gap);
	}
	for (each = first; each < end; each += stride)
		squares += pow(each->scaled - mean.scaled, 2);
	mean.raw /= runs;
	mean.enabled /= runs;
	mean.running /= runs;
	mean.margin = student(runs - 1) * sqrt(squares / (runs - 1) / runs);
	return mean;
}
