// SPDX-License-Identifier: GPL-2.0
/* zenpmu metrics: what "zenpmu status" shows, in Prometheus's text format. */
#include <string.h>

#include "../lib/adoption.h"
#include "../lib/command.h"
#include "../lib/replace.h"
#include "../status/status.h"

/* One figure of one of the driver's files. A name that ends in _total is a counter. */
static const struct figure {
	const char *name, *book, *line, *help;
} figures[] = {
	{ "accepted_total", "ledger", "accepted", "Overflows taken on." },
	{ "emitted_total", "ledger", "emitted", "Samples that reached their ring." },
	{ "replayed_total", "ledger", "replayed",
	  "Emitted samples that had waited in a backlog." },
	{ "merged_total", "ledger", "merged",
	  "Overflows whose weight another sample carries." },
	{ "filtered_total", "ledger", "filtered", "Overflows that a BPF program refused." },
	{ "queued", "ledger", "queued", "Overflows that wait in a backlog." },
	{ "restamped_total", "ledger", "restamped",
	  "Replayed samples with a wrong CPU, task or mode." },
	{ "throttled_total", "ledger", "throttled", "Periods that a limit has lengthened." },
	{ "skipped_total", "ledger", "skipped",
	  "Periods passed over in samples that carry no period." },
	{ "recovered_total", "ledger", "recovered", "Overflows served without their NMI." },
	{ "repaired_total", "ledger", "repaired",
	  "Times that a CPU was programmed afresh after a fault." },
	{ "borrowed_total", "ledger", "borrowed",
	  "Events that named zenpmu and went to another driver." },
	{ "adopted_total", "ledger", "adopted", "Samplers of other PMUs given the drain." },
	{ "unserved_total", "ledger", "unserved",
	  "Events of cpu refused while zenpmu had the counters." },
	{ "backlog_bytes", "live", "backlog_bytes", "Memory of all backlogs." },
	{ "events", "live", "events", "Open events, with their children." },
	{ "rings", "live", "rings", "Rings that the drain serves." },
	{}
};

static json_object *add_metric(json_object *report, const char *name,
			       const char *help)
{
	json_object *metric = append_object(get_value(report, "metrics"));

	put_text(metric, "name", text("zenpmu_%s", name));
	put_text(metric, "type", strstr(name, "_total") ? "counter" : "gauge");
	put_text(metric, "help", help);
	put_array(metric, "samples");
	return metric;
}

/* Returns its labels. */
static json_object *add_sample(json_object *metric, uint64_t value)
{
	json_object *sample = append_object(get_value(metric, "samples"));

	put_count(sample, "value", value);
	return put_object(sample, "labels");
}

/* A sample for each of @words, which is 1 for the one that @status has. */
static void add_choice(json_object *metric, json_object *status, const char *key,
		       const char *label, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_text(add_sample(metric, has_text(status, key, words[i])), label,
			 words[i]);
}

static void add_drops(json_object *report, json_object *ledger)
{
	json_object *metric = add_metric(report, "dropped_total",
					 "Overflows that were lost, by reason.");
	struct json_object_iter line;

	json_object_object_foreachC(ledger, line) {
		if (!strncmp(line.key, DROP_PREFIX, strlen(DROP_PREFIX)))
			put_text(add_sample(metric, get_count(ledger, line.key)),
				 "reason", line.key + strlen(DROP_PREFIX));
	}
}

static void add_status(json_object *report, json_object *status)
{
	static const char *const modes[] = { "idle", "own", "borrow", "adopt" };
	json_object *labels;

	labels = add_sample(add_metric(report, "info", "The module and the core."), 1);
	put_text(labels, "version", get_text(status, "version"));
	put_text(labels, "generation", get_text(status, "generation"));
	add_choice(add_metric(report, "mode", "Whose counters zenpmu's events are on."),
		   status, "mode", "mode", modes, sizeof(modes) / sizeof(*modes));
	add_choice(add_metric(report, "adopt", "The parameter adopt."),
		   status, "adopt", "setting", adopt_names, ADOPT_SETTINGS);
	add_choice(add_metric(report, "adopt_in_force", "What new events get."),
		   status, "in_force", "setting", adopt_names, ADOPT_SETTINGS);
	add_sample(add_metric(report, "watchdog_enabled",
			      "Whether the NMI watchdog is switched on."),
		   get_count(status, "nmi_watchdog"));
	add_sample(add_metric(report, "watchdog_alive",
			      "Whether the NMI watchdog has a counter."),
		   get_count(status, "nmi_watchdog") &&
		   !has_text(status, "watchdog", watchdog_name(WATCHDOG_DEAD)));

	for (const struct figure *each = figures; each->name; each++)
		add_sample(add_metric(report, each->name, each->help),
			   get_count(get_value(status, each->book), each->line));
	add_drops(report, get_value(status, "ledger"));
}

/* Prometheus escapes a printable text as JSON does. */
static void print_sample(FILE *out, const char *name, json_object *sample)
{
	struct json_object_iter label;
	const char *before = "{";

	fputs(name, out);
	json_object_object_foreachC(get_value(sample, "labels"), label) {
		fprintf(out, "%s%s=%s", before, label.key,
			json_object_to_json_string_ext(label.val,
						       JSON_C_TO_STRING_NOSLASHESCAPE));
		before = ",";
	}
	fprintf(out, "%s %ju\n", *before == ',' ? "}" : "", get_count(sample, "value"));
}

static void print_metrics(FILE *out, json_object *report)
{
	json_object *metric, *sample;
	const char *name;

	for_each_item(metric, report, "metrics") {
		name = get_text(metric, "name");
		fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name,
			get_text(metric, "help"), name, get_text(metric, "type"));
		for_each_item(sample, metric, "samples")
			print_sample(out, name, sample);
	}
}

static enum status run_metrics(int argc, char **argv)
{
	json_object *report = must(json_object_new_object());
	bool is_loaded = driver_is_loaded();
	const char *path = NULL;
	FILE *file;

	while (next_option(&metrics_command, argc, argv) != -1)
		path = optarg;
	if (optind < argc)
		usage_error(&metrics_command, "unexpected argument '%s'", argv[optind]);

	/* To a fleet, a host without the module is a finding and not an error. */
	put_array(report, "metrics");
	add_sample(add_metric(report, "loaded", "Whether the module is loaded."),
		   is_loaded);
	if (is_loaded)
		add_status(report, status_gather());
	if (!path)
		return output_report(report, print_metrics, STATUS_OK);

	file = replace_begin(path, 0666);
	(output_is_json ? print_json : print_metrics)(file, report);
	replace_finish(file, path);
	return STATUS_OK;
}

const struct command metrics_command = {
	.name = "metrics",
	.summary = "print the ledger and the mode for Prometheus",
	.help = "usage: zenpmu metrics [OPTION]...\n\n"
		"Prints the ledger, the mode, the backlogs' memory and the watchdog's state in\n"
		"Prometheus's text format. It needs root.\n\n"
		"  -o, --output FILE    replace this file at one stroke, for node_exporter\n"
		COMMON_HELP "\n"
		"Exit status: 0 printed, also without the module; 2 bad usage; 3 not root, no\n"
		"debugfs, or FILE cannot be written.\n",
	.letters = ":o:jh",
	.options = (const struct option[]){
		{ "output", required_argument, NULL, 'o' },
		OPTION_JSON, OPTION_HELP,
		{}
	},
	.run = run_metrics,
};
