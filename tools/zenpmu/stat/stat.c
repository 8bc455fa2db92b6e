// SPDX-License-Identifier: GPL-2.0
/* zenpmu stat: counts with error bars, and the ratios between them. */
#include <errno.h>
#include <math.h>
#include <string.h>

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

static void describe_event(json_object *to, const struct event *event,
			   json_object *lines)
{
	struct reading reading = reading_of(event);

	put_text(to, "name", name_for_user(event->name));
	put_text(to, "pmu", *event->pmu ? event->pmu : NULL);
	put_text(to, "state", !event->instances ? "not_supported" :
			      !reading.running ? "not_counted" :
			      reading.running < reading.enabled ? "scaled" :
								  "exact");
	put_rounded(to, "count", reading.scaled);
	put_rounded(to, "margin",
		    reading.running ? margin_of(event, lines) : NAN);
	put_count(to, "raw", reading.raw);
	put_count(to, "time_enabled_ns", reading.enabled);
	put_count(to, "time_running_ns", reading.running);
	margin_describe(to, event, lines);
}

static void add_events(json_object *report, const struct recording *result)
{
	json_object *lines = books_read_lines(BOOKS_DIR "/events");
	const char *trouble = lines ? NULL : books_trouble(errno);
	json_object *events = put_array(report, "events"), *entry;
	bool any_counted = false, any_bare = false;
	const struct event *event;

	for (event = result->events; event; event = event->next) {
		entry = append_object(events);
		describe_event(entry, event, lines);
		any_counted |= !!get_value(entry, "count");
		any_bare |= get_value(entry, "count") &&
			    !get_value(entry, "margin");
	}
	if (!any_counted)
		fail("no event was counted: nothing ran, or 'zenpmu doctor' tells why");
	if (any_bare)
		add_note(report, "warnings", "no_margin",
			 "a scaled count has no error bar: %s", trouble ?:
			 "its counter was borrowed, or it ran in too few slices");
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
		fprintf(out, "%18ju %-10s %s\n", get_count(event, "count"), "",
			name);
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

static void print_counts(FILE *out, json_object *report)
{
	bool any_margin = false;
	json_object *entry;

	for_each_item(entry, report, "events") {
		print_event(out, entry);
		any_margin |= get_count(entry, "margin");
	}
	if (get_length(report, "ratios"))
		fputc('\n', out);
	for_each_item(entry, report, "ratios")
		print_ratio(out, entry);
	if (any_margin)
		fputs("\n+- gives the 95% interval.\n", out);
	print_notes(out, report, "warnings", "warning");
}

static enum status run_stat(int argc, char **argv)
{
	struct measurement m = {};
	const char *events = NULL;
	json_object *report;

	while (measure_next_option(&m, &stat_command, argc, argv) != -1) {
		if (!*optarg)
			usage_error(&stat_command, "-e needs an event");
		events = events ? text("%s,%s", events, optarg) : optarg;
	}
	driver_require_pmu();
	report = measure(&m, names_for_perf(events ?: default_events()));
	add_events(report, &m.result);
	add_ratios(report, &m.result);
	return output_report(report, print_counts, measure_status(&m));
}

const struct command stat_command = {
	.name = "stat",
	.summary = "count events, with error bars, IPC and miss ratios",
	.help = "usage: zenpmu stat [OPTION]... [--] [COMMAND [ARGUMENT]...]\n\n"
		"Counts events on zenpmu. A count that is scaled, because the events had to\n"
		"take turns, comes with its 95% interval; that needs root.\n\n"
		"  -e, --event LIST     as for perf stat, but a bare name such as cycles or\n"
		"                       zen_flops is zenpmu's. It may be repeated\n"
		TARGET_HELP,
	.letters = TARGET_LETTERS "e:",
	.options = (const struct option[]){
		{ "event", required_argument, NULL, 'e' },
		OPTION_ALL_CPUS, OPTION_PID, OPTION_OUTPUT,
		OPTION_JSON, OPTION_HELP,
		{}
	},
	.run = run_stat,
};
