// SPDX-License-Identifier: GPL-2.0
/* zenpmu expand: a recording for the tools that count samples. */
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/replace.h"
#include "write.h"

#define DEFAULT_GROWTH	100
#define MAX_GROWTH	1000000

struct request {
	struct inputs inputs;
	const char *output;
	unsigned long max_growth;
	bool force;
};

/*
 * "zenpmu expand perf.data.*", with OUT forgotten, names one of the user's
 * recordings last. So no file is replaced unasked.
 */
static void check_output(const struct request *request)
{
	const char *path = request->output, *input;
	struct stat info;

	if (is_stdin(path))
		usage_error(&expand_command, "OUT has to be a file");
	for (int i = 0; i < request->inputs.count; i++) {
		input = request->inputs.paths[i];
		if (is_same_file(is_stdin(input) ? "/dev/stdin" : input, path) ||
		    is_same_file(input, dirname(text("%s", path))))
			usage_error(&expand_command,
				    "%s is the input, or lies in it", path);
	}
	if (!request->force && !lstat(path, &info))
		fail("%s exists; --force replaces it", path);
}

static struct request parse_request(int argc, char **argv)
{
	struct request request = { .max_growth = DEFAULT_GROWTH };
	int option;

	while ((option = next_option(&expand_command, argc, argv)) != -1) {
		if (option == 'f')
			request.force = true;
		else
			request.max_growth = parse_number(&expand_command,
							  "--max-growth", MAX_GROWTH);
	}
	if (argc - optind < 2)
		usage_error(&expand_command,
			    "name a recording, and the file to write");
	request.inputs = inputs_parse(&expand_command, argc - optind - 1,
				      argv + optind);
	request.output = argv[argc - 1];
	check_output(&request);
	return request;
}

static void describe_event(json_object *report, const struct event *event,
			   const struct repeat_event *repeated)
{
	json_object *entry = append_object(get_value(report, "events"));

	put_text(entry, "name", event_name(event));
	put_count(entry, "samples_in", event->samples);
	put_count(entry, "samples_out", repeated->written);
	put_rounded(entry, "unit", repeated->unit ?: NAN);
	if (repeat_is_futile(event))
		add_note(report, "warnings", "group_read",
			 "%s is only sorted: perf would ignore a repeat of a sample that reads its counters",
			 event_name(event));
}

static json_object *describe(const struct request *request,
			     const struct copy *copy, uint64_t size)
{
	json_object *report = must(json_object_new_object());
	const struct event *event;

	put_text(report, "file", request->output);
	put_count(report, "bytes", size);
	put_array(report, "events");
	put_array(report, "warnings");
	for (event = copy->rec.events; event; event = event->next)
		if (event->samples)
			describe_event(report, event,
				       &copy->plan.events[event->index]);
	if (request->max_growth > 1 && copy->plan.coarsening > 1)
		add_note(report, "warnings", "bounded",
			 "to grow at most %lu times, a repeat stands for %.1f overflows, so unmerged samples count for too much; --max-growth %.0f would avoid it",
			 request->max_growth, copy->plan.coarsening,
			 ceil((request->max_growth - 1) * copy->plan.coarsening) + 1);
	return report;
}

static void print_report(FILE *out, json_object *report)
{
	json_object *event;

	for_each_item(event, report, "events")
		fprintf(out, "%s: %ju samples became %ju\n",
			get_text(event, "name"), get_count(event, "samples_in"),
			get_count(event, "samples_out"));
	print_notes(out, report, "warnings", "warning");
	fprintf(out, "%s: %.1f MiB, in time order\n", get_text(report, "file"),
		get_real(report, "bytes") / (1 << 20));
}

static enum status run_expand(int argc, char **argv)
{
	struct request request = parse_request(argc, argv);
	struct copy copy = {};
	uint64_t size;
	FILE *file;

	/* As private as perf makes its own: stacks hold what programs know. */
	file = replace_begin(request.output, 0600);
	copy_make(&copy, &request.inputs, request.output);
	if (copy.rec.has_readings)
		fail("%s: it has no samples; perf stat wrote it",
		     request.inputs.paths[0]);
	repeat_decide(&copy.plan, &copy.rec,
		      (request.max_growth - 1.0) * copy.record_bytes);
	size = write_recording(&copy, file);
	replace_finish(file, request.output);
	return output_report(describe(&request, &copy, size), print_report,
			     STATUS_OK);
}

const struct command expand_command = {
	.name = "expand",
	.summary = "sort a recording, and repeat merged samples for tools that count them",
	.help = "usage: zenpmu expand [OPTION]... {FILE... | DIRECTORY | -} OUT\n\n"
		"Writes the recording to OUT in time order, with each merged sample\n"
		"repeated by its weight. That is for tools that ignore periods, and gives\n"
		"late samples their names back. Name all the files of a --switch-output\n"
		"run together.\n\n"
		"  -g, --max-growth N   let the records grow at most N times (default 100)\n"
		"  -f, --force          replace OUT if it exists\n"
		COMMON_HELP "\n"
		"Exit status: 0 OUT is written; 2 bad usage; 3 OUT is not written.\n",
	.letters = ":g:fjh",
	.options = (const struct option[]){
		{ "max-growth", required_argument, NULL, 'g' },
		{ "force", no_argument, NULL, 'f' },
		OPTION_JSON, OPTION_HELP,
		{}
	},
	.run = run_expand,
};
