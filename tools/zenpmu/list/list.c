// SPDX-License-Identifier: GPL-2.0
/* zenpmu list: the events and metrics of this CPU, and what each means. */
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "../lib/command.h"
#include "../lib/driver.h"
#include "../lib/perf_names.h"
#include "descriptions.h"

/* A plain word may be anywhere in either; a pattern is for the whole name. */
static bool matches(const char *pattern, const char *name, const char *description)
{
	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, name, FNM_CASEFOLD);
	return strcasestr(name, pattern) || strcasestr(description ?: "", pattern);
}

/* Returns NULL if it does not match. */
static json_object *add_entry(json_object *list, const char *pattern,
			      const char *name, const char *description)
{
	json_object *entry;

	if (!matches(pattern, name, description))
		return NULL;
	entry = append_object(list);
	put_text(entry, "name", name);
	put_text(entry, "description", description);
	return entry;
}

static void add_event(json_object *list, const char *pattern, const char *name,
		      const char *description, const char *terms, const char *source)
{
	json_object *entry = add_entry(list, pattern, name, description);

	if (!entry)
		return;
	put_text(entry, "terms", terms);
	put_text(entry, "source", source);
}

static void add_own_events(json_object *list, const char *pattern)
{
	const struct description *known;
	glob_t found = {};
	const char *name;

	glob(text(PMU_DEVICES "/%s/events/zen_*", driver_pmu()), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		name = basename(found.gl_pathv[i]);
		known = event_descriptions;
		while (known->name && strcmp(known->name, name))
			known++;
		add_event(list, pattern, name, known->text,
			  read_line(found.gl_pathv[i]), "zenpmu");
	}
}

static void add_perfs_events(json_object *list, const char *pattern)
{
	struct json_object_iter known;

	json_object_object_foreachC(perf_names(), known) {
		add_event(list, pattern, known.key, get_text(known.val, "description"),
			  get_text(known.val, "terms"), "perf");
	}
}

static void add_metrics(json_object *list, const char *pattern,
			const struct description *metric, const char *command)
{
	json_object *entry;

	for (; metric->name; metric++) {
		entry = add_entry(list, pattern, metric->name, metric->text);
		if (entry)
			put_text(entry, "command", command);
	}
}

static void print_section(FILE *out, json_object *report, const char *list,
			  const char *key, const char *value, const char *title)
{
	json_object *entry;

	for_each_item(entry, report, list) {
		if (!has_text(entry, key, value))
			continue;
		if (title)
			fprintf(out, "%s:\n", title);
		title = NULL;
		fprintf(out, "  %-36s %s\n", get_text(entry, "name"),
			get_text(entry, "description"));
	}
}

static void print_list(FILE *out, json_object *report)
{
	print_section(out, report, "events", "source", "zenpmu", "zenpmu's events");
	print_section(out, report, "events", "source", "perf",
		      "Events by AMD's names, as perf knows them");
	print_section(out, report, "metrics", "command", "stat",
		      "Metrics of zenpmu stat");
	print_section(out, report, "metrics", "command", "topdown",
		      "Metrics of zenpmu topdown (Zen 4 and later)");
}

static enum status run_list(int argc, char **argv)
{
	json_object *report = must(json_object_new_object());
	json_object *events = put_array(report, "events");
	json_object *metrics = put_array(report, "metrics");
	const char *pattern;
	bool is_empty;

	next_option(&list_command, argc, argv);
	if (argc - optind > 1)
		usage_error(&list_command, "one pattern at a time");
	pattern = argv[optind] ?: "";
	driver_require_pmu();

	add_own_events(events, pattern);
	add_perfs_events(events, pattern);
	add_metrics(metrics, pattern, stat_descriptions, "stat");
	add_metrics(metrics, pattern, topdown_descriptions, "topdown");
	is_empty = !get_length(report, "events") && !get_length(report, "metrics");
	if (is_empty)
		fprintf(stderr, "zenpmu: nothing matches '%s'\n", printable(pattern));
	return output_report(report, print_list, is_empty ? STATUS_NO : STATUS_OK);
}

const struct command list_command = {
	.name = "list",
	.summary = "describe this CPU's events, and the metrics",
	.help = "usage: zenpmu list [OPTION]... [PATTERN]\n\n"
		"Describes the events that 'zenpmu stat -e' takes, by zenpmu's names and by\n"
		"AMD's, and the metrics. PATTERN is a word to look for in names and\n"
		"descriptions, or a name with wildcards.\n\n"
		COMMON_HELP "\n"
		"Exit status: 0 listed; 1 nothing matches; 2 bad usage; 3 no module or PMU.\n",
	.letters = ":jh",
	.options = (const struct option[]){ OPTION_JSON, OPTION_HELP, {} },
	.run = run_list,
};
