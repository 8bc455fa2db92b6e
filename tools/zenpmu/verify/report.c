// SPDX-License-Identifier: GPL-2.0
/* The report's shape, and its text. */
#include <math.h>
#include <string.h>

#include "../lib/driver.h"
#include "../lib/inputs.h"
#include "verify.h"

/* perf adds a dummy event, to carry the records that are not samples. */
bool event_is_sampler(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (event->samples)
		return true;
	return attr->sample_period && (attr->type != PERF_TYPE_SOFTWARE ||
				       attr->config != PERF_COUNT_SW_DUMMY);
}

bool event_is_clock(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

static const char *unless_empty(const char *string)
{
	return *string ? string : NULL;
}

static void describe_recording(json_object *to, const struct recording *rec)
{
	put_text(to, "format", rec->is_pipe ? "pipe" :
			       rec->is_directory ? "directory" : "file");
	put_count(to, "files", rec->files);
	put_flag(to, "compressed", rec->is_compressed);
	put_text(to, "host", unless_empty(rec->host));
	put_text(to, "kernel", unless_empty(rec->kernel));
	put_text(to, "perf_version", unless_empty(rec->perf_version));
	put_text(to, "fingerprint", text("%016jx", rec->fingerprint));
}

static void describe_event(json_object *to, const struct event *event)
{
	put_text(to, "name", event_name(event));
	put_text(to, "pmu", unless_empty(event->pmu));
	put_count(to, "delivered", event->samples);
	put_count(to, "weight", event->weight);
	put_count(to, "lost", 0);
	put_real(to, "coverage", NAN);
	put_real(to, "paused_share", NAN);
	put_count(to, "unnamed_samples", event->unnamed.samples);
	put_count(to, "unnamed_weight", event->unnamed.weight);
	put_real(to, "effective_samples", NAN);
	put_real(to, "share_error", NAN);
	put_real(to, "needed_ring_bytes", NAN);
	put_real(to, "needed_backlog_kb", NAN);
	put_value(to, "ledger", NULL);
}

json_object *report_start(const struct recording *rec, const char *path)
{
	json_object *report = must(json_object_new_object()), *events;
	const struct event *event;

	put_count(report, "zenpmu_receipt", RECEIPT_FORMAT);
	put_text(report, "file", path);
	put_text(report, "verdict", NULL);
	put_text(report, "source", "file");
	describe_recording(put_object(report, "recording"), rec);
	events = put_array(report, "events");
	for (event = rec->events; event; event = event->next)
		if (event_is_sampler(event))
			describe_event(append_object(events), event);
	put_array(report, "problems");
	put_array(report, "warnings");
	put_array(report, "advice");
	return report;
}

static void print_figure(FILE *out, const char *label, json_object *from,
			 const char *key)
{
	fprintf(out, "  %-22s %12ju\n", label, get_count(from, key));
}

static void print_ledger(FILE *out, json_object *event, json_object *ledger)
{
	print_figure(out, "accepted", ledger, "accepted");
	print_figure(out, "delivered", event, "delivered");
	print_figure(out, "merged", ledger, "merged");
	if (get_count(ledger, "filtered"))
		print_figure(out, "filtered by BPF", ledger, "filtered");
	print_figure(out, "dropped", ledger, "dropped");
	json_object_object_foreach(ledger, key, value) {
		if (!strncmp(key, DROP_PREFIX, strlen(DROP_PREFIX)) &&
		    json_object_get_uint64(value))
			print_figure(out, printable(key), ledger, key);
	}
	if (get_count(ledger, "skipped"))
		print_figure(out, "skipped", ledger, "skipped");
	print_figure(out, "stacks omitted", ledger, "stack_omitted");
	if (get_count(ledger, "merged"))
		print_figure(out, "effective samples", event,
			     "effective_samples");
	if (get_value(event, "coverage"))
		fprintf(out, "  %-22s %11.2f%% of %ju counted\n", "covered",
			100 * get_real(event, "coverage"),
			get_count(ledger, "counted"));
}

static void print_event(FILE *out, json_object *event)
{
	fprintf(out, "\n%s\n", get_text(event, "name"));
	if (get_value(event, "ledger")) {
		print_ledger(out, event, get_value(event, "ledger"));
	} else {
		print_figure(out, "delivered", event, "delivered");
		print_figure(out, "lost, says perf", event, "lost");
	}
	if (get_real(event, "paused_share") > 0)
		fprintf(out, "  %-22s %11.0f%% of the time\n", "throttled",
			100 * get_real(event, "paused_share"));
	if (get_count(event, "unnamed_samples"))
		print_figure(out, "without their name", event,
			     "unnamed_samples");
}

static const char *basis(json_object *report)
{
	if (has_text(report, "source", "ledger"))
		return "held against the driver's ledger";
	if (has_text(report, "source", "receipt"))
		return "held against its receipt";
	return "by the file's own account, with no ledger";
}

void report_print(FILE *out, json_object *report)
{
	json_object *recording = get_value(report, "recording"), *event;

	fprintf(out, "%s: %s%s", get_text(report, "file"),
		get_count(recording, "compressed") ? "compressed " : "",
		get_text(recording, "format"));
	if (get_count(recording, "files") > 1)
		fprintf(out, " and %ju more", get_count(recording, "files") - 1);
	if (get_value(recording, "host"))
		fprintf(out, " from %s, Linux %s", get_text(recording, "host"),
			get_text(recording, "kernel"));
	fputc('\n', out);
	for_each_item(event, report, "events")
		print_event(out, event);
	fputc('\n', out);
	print_notes(out, report, "warnings", "warning");
	print_notes(out, report, "problems", "problem");
	print_notes(out, report, "advice", "advice");
	fprintf(out, "%s (%s)\n", get_text(report, "verdict"), basis(report));
}
