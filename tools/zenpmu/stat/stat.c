// SPDX-License-Identifier: GPL-2.0
/* zenpmu stat: counts with error bars, and the ratios between them. */
#include <math.h>
#include <string.h>

#include "../lib/inputs.h"
#include "stat.h"

#define BASIC_EVENTS	"{cycles,instructions},{branches,branch-misses}"
#define CACHE_EVENTS	"{cache-references,cache-misses}"

/* A model that the driver does not know has only the basic ones. */
static const char *default_events(void)
{
	if (driver_attribute("events/zen_cache_misses"))
		return BASIC_EVENTS "," CACHE_EVENTS;
	return BASIC_EVENTS;
}

static void describe_event(json_object *to, const struct count *count)
{
	const struct event *event = count->event;
	bool has_slices = count->slices;

	put_text(to, "name", name_for_user(event_name(event)));
	put_text(to, "pmu", *event->pmu ? event->pmu : NULL);
	put_text(to, "state", !event->instances ? "not_supported" :
			      isnan(count->scaled) ? "not_counted" :
			      count->running < count->enabled ? "scaled" : "exact");
	put_rounded(to, "count", count->scaled);
	put_rounded(to, "margin", count->margin);
	put_count(to, "raw", count->raw);
	put_count(to, "time_enabled_ns", count->enabled);
	put_count(to, "time_running_ns", count->running);
	put_rounded(to, "slices", has_slices ? (double)count->slices : NAN);
	put_rounded(to, "longest_gap_ns",
		    has_slices ? (double)count->longest_gap : NAN);
}

static void describe(json_object *report, const struct count *counts,
		     size_t number)
{
	json_object *events = put_array(report, "events");
	bool any_counted = false;

	for (size_t i = 0; i < number; i++) {
		describe_event(append_object(events), &counts[i]);
		/* One report of several may well be of a time when nothing ran. */
		any_counted |= output_is_lines ? !!counts[i].event->instances :
						 !!counts[i].running;
	}
	if (!any_counted)
		fail("no event was counted: nothing ran, or 'zenpmu doctor' tells why");
	warn_of_margins(report, counts, number);
	add_ratios(report, counts, number);
}

static const char *margin_text(json_object *entry, double value)
{
	double margin = get_real(entry, "margin");

	if (isnan(margin))
		return "+- ?";
	return margin && value ? text("+- %.2f%%", 100 * margin / value) : "";
}

static void print_event(FILE *out, json_object *event)
{
	const char *name = get_text(event, "name");

	if (has_text(event, "state", "exact")) {
		fprintf(out, "%18ju %-10s %s\n", get_count(event, "count"),
			margin_text(event, get_real(event, "count")), name);
	} else if (has_text(event, "state", "scaled")) {
		fprintf(out, "%18ju %-10s %-28s ran %.1f%%",
			get_count(event, "count"),
			margin_text(event, get_real(event, "count")), name,
			100 * get_real(event, "time_running_ns") /
			get_real(event, "time_enabled_ns"));
		if (get_value(event, "slices"))
			fprintf(out, ", %ju slices, longest gap %.1f ms",
				get_count(event, "slices"),
				get_real(event, "longest_gap_ns") / 1e6);
		fputc('\n', out);
	} else {
		fprintf(out, "%18s %-10s %s\n",
			has_text(event, "state", "not_counted") ?
			"not counted" : "not supported", "", name);
	}
}

static void print_ratio(FILE *out, json_object *ratio)
{
	double value = get_real(ratio, "value");

	fprintf(out, "%18s %-10s %-28s %s / %s\n",
		has_text(ratio, "name", "ipc") ? text("%.3f", value) :
						 text("%.3f%%", 100 * value),
		margin_text(ratio, value), get_text(ratio, "name"),
		get_text(ratio, "numerator"), get_text(ratio, "denominator"));
}

/* One of several reports has only labelled lines, and none if nothing ran. */
static void print_counts(FILE *out, json_object *report)
{
	const char *label = report_label(report);
	bool any_margin = false, has_run = false;
	json_object *entry;

	for_each_item(entry, report, "events")
		has_run |= get_count(entry, "time_enabled_ns");
	for_each_item(entry, report, "events") {
		if (output_is_lines && !has_run)
			break;
		fputs(label, out);
		print_event(out, entry);
		any_margin |= get_count(entry, "margin");
	}
	if (get_length(report, "ratios") && !output_is_lines)
		fputc('\n', out);
	for_each_item(entry, report, "ratios") {
		fputs(label, out);
		print_ratio(out, entry);
	}
	if (any_margin && !output_is_lines)
		fprintf(out, "\n+- gives the 95%% interval%s.\n",
			get_count(report, "runs") < 2 ? "" :
			text(" of the mean of %ju runs", get_count(report, "runs")));
	print_notes(out, report, "warnings", text("%swarning", label));
}

static enum status run_stat(int argc, char **argv)
{
	static const struct reporter reporter = { describe, print_counts };
	struct target target = {};
	const char *events = NULL;

	while (target_next_option(&target, &stat_command, argc, argv) != -1) {
		if (!*optarg)
			usage_error(&stat_command, "-e needs an event");
		events = events ? text("%s,%s", events, optarg) : optarg;
	}
	driver_require_pmu();
	return measure(&target, names_for_perf(events ?: default_events()),
		       &reporter);
}

const struct command stat_command = {
	.name = "stat",
	.summary = "count events, with error bars, IPC and miss ratios",
	.help = "usage: zenpmu stat [OPTION]... [--] [COMMAND [ARGUMENT]...]\n\n"
		"Counts events on zenpmu. A count that is scaled, because the events had to\n"
		"take turns, comes with its 95% interval; that needs root.\n\n"
		"  -e, --event LIST     as for perf stat, but a bare name from 'zenpmu list'\n"
		"                       is zenpmu's. It may be repeated\n"
		TARGET_HELP,
	.letters = TARGET_LETTERS "e:",
	.options = TARGET_OPTIONS({ "event", required_argument, NULL, 'e' }),
	.run = run_stat,
};
