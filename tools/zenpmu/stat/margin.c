// SPDX-License-Identifier: GPL-2.0
/*
 * The error of a scaled count. The slices in which an event ran are a sample
 * of the whole time, so their mean rate has Student's interval. CPUs and
 * threads rotate independently, and their errors add in quadrature.
 */
#include <math.h>
#include <sys/param.h>

#include "stat.h"

/*
 * A thread that ran for less than two slices has no variance. The time that
 * such threads went unseen counts as error in full, up to this share of all.
 */
#define UNSEEN_MAX	0.01

/* The 97.5% quantile; the series is within 1% from three degrees on. */
static double student(double degrees)
{
	if (degrees < 3)
		return degrees < 2 ? 12.71 : 4.30;
	return 1.96 + 2.4 / degrees + 3 / (degrees * degrees);
}

static double instance_margin(const struct instance *instance,
			      json_object *line)
{
	double variance = get_real(line, "rate_variance_ppb") / 1e9;
	double slices = get_real(line, "slices");

	return student(slices - 1) * scaled_value(instance) *
	       sqrt(variance / slices);
}

double margin_of(const struct event *event, json_object *lines)
{
	struct reading reading = reading_of(event);
	double margin = 0, unseen = 0;
	const struct instance *each;
	json_object *line;

	for (each = event->instances; each; each = each->next) {
		if (each->running >= each->enabled)
			continue;
		line = books_find(lines, each->id);
		if (!get_value(line, "slices"))
			return NAN;
		if (get_count(line, "slices") >= 2)
			margin = hypot(margin, instance_margin(each, line));
		else
			unseen += (double)(each->enabled - each->running) /
				  reading.enabled;
	}
	return unseen > UNSEEN_MAX ? NAN : margin + unseen * reading.scaled;
}

void margin_describe(json_object *to, const struct event *event,
		     json_object *lines)
{
	const struct instance *each;
	uint64_t slices = 0, gap = 0;
	json_object *line;

	for (each = event->instances; each; each = each->next) {
		line = books_find(lines, each->id);
		slices += get_count(line, "slices");
		gap = MAX(gap, get_count(line, "longest_gap_ns"));
	}
	put_rounded(to, "slices", slices ? (double)slices : NAN);
	put_rounded(to, "longest_gap_ns", slices ? (double)gap : NAN);
}
