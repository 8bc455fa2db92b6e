// SPDX-License-Identifier: GPL-2.0
/* zenpmu status: the driver's books at a glance. It opens no event. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/command.h"
#include "../lib/driver.h"

static json_object *must_read(json_object *book)
{
	if (!book)
		fail("%s", books_trouble(errno));
	return book;
}

static uint64_t count_borrowers(json_object *events)
{
	struct json_object_iter event;
	uint64_t count = 0;

	json_object_object_foreachC(events, event) {
		count += has_text(event.val, "state", "open") &&
			 has_text(event.val, "mode", "borrow");
	}
	return count;
}

/* "0,1" or "-", as an array. */
static void put_list(json_object *to, json_object *from, const char *key)
{
	json_object *array = put_array(to, key);
	const char *at = get_text(from, key);
	uint64_t number;
	char *end;

	for (;; at = end + (*end == ',')) {
		number = strtoull(at, &end, 10);
		if (end == at)
			break;
		json_object_array_add(array,
				      must(json_object_new_uint64(number)));
	}
}

/* The driver says -1 for "any CPU" and for "every task". */
static void put_unless_negative(json_object *to, json_object *from,
				const char *key)
{
	bool is_negative = get_real(from, key) < 0;

	put_value(to, key, is_negative ? NULL : get_value(from, key));
}

static void describe_group(json_object *to, json_object *line)
{
	put_count(to, "id", get_count(line, "id"));
	put_count(to, "owner", get_count(line, "owner"));
	put_text(to, "comm", get_text(line, "comm"));
	put_unless_negative(to, line, "cpu");
	put_unless_negative(to, line, "pid");
	put_text(to, "state", get_text(line, "state"));
	put_list(to, line, "members");
	put_list(to, line, "counters");
	put_count(to, "time_enabled_ns", get_count(line, "time_enabled"));
	put_count(to, "time_running_ns", get_count(line, "time_running"));
}

static json_object *gather(void)
{
	json_object *live = must_read(books_read_totals(BOOKS_DIR "/live"));
	json_object *events = must_read(books_read_lines(BOOKS_DIR "/events"));
	json_object *lines = must_read(books_read_lines(BOOKS_DIR "/groups"));
	json_object *report = must(json_object_new_object()), *groups;
	uint64_t borrowers = count_borrowers(events);
	struct json_object_iter line;

	put_text(report, "version", read_line(MODULE_DIR "/version"));
	put_text(report, "pmu", driver_pmu());
	put_flag(report, "primary", driver_is_primary());
	put_text(report, "generation", driver_attribute("caps/generation"));
	put_count(report, "counters", driver_number("caps/counters"));
	put_text(report, "setting", driver_parameter("counters"));
	put_text(report, "mode", get_count(live, "reserved") ? "own" :
				 borrowers ? "borrow" : "idle");
	put_flag(report, "nmi_watchdog",
		 line_is("/proc/sys/kernel/nmi_watchdog", "1"));
	put_count(report, "borrowing_events", borrowers);
	groups = put_array(report, "groups");
	json_object_object_foreachC(lines, line) {
		describe_group(append_object(groups), line.val);
	}
	put_value(report, "ledger",
		  must_read(books_read_totals(BOOKS_DIR "/ledger")));
	put_value(report, "live", live);
	return report;
}

static const char *mode_text(json_object *report)
{
	if (has_text(report, "mode", "own"))
		return "zenpmu holds the counters";
	if (has_text(report, "mode", "borrow"))
		return text("cpu holds the counters, and %ju samplers borrow them",
			    get_count(report, "borrowing_events"));
	if (get_count(report, "nmi_watchdog"))
		return "zenpmu holds no counter; kernel.nmi_watchdog is 1";
	return "zenpmu holds no counter";
}

static const char *text_or(json_object *from, const char *key, const char *null)
{
	return get_value(from, key) ? get_text(from, key) : null;
}

static void print_group(FILE *out, json_object *group)
{
	double enabled = get_real(group, "time_enabled_ns");
	double running = get_real(group, "time_running_ns");
	const char *counters = NULL;
	json_object *counter;

	for_each_item(counter, group, "counters")
		counters = text("%s%s%s", counters ?: "", counters ? "," : "",
				json_object_get_string(counter));
	fprintf(out, "%7ju %4s %7s %-8s %6zu %-11s %7s  %s (%ju)\n",
		get_count(group, "id"), text_or(group, "cpu", "any"),
		text_or(group, "pid", "all"), get_text(group, "state"),
		get_length(group, "members"), counters ?: "-",
		enabled ? text("%.1f%%", 100 * running / enabled) : "-",
		get_text(group, "comm"), get_count(group, "owner"));
}

static void print_status(FILE *out, json_object *report)
{
	struct json_object_iter total;
	json_object *group;

	fprintf(out, "zenpmu %s: %s, %ju counters, PMU \"%s\", counters=%s\n",
		get_text(report, "version"), get_text(report, "generation"),
		get_count(report, "counters"), get_text(report, "pmu"),
		get_text(report, "setting"));
	fprintf(out, "mode: %s (%s)\n\n", get_text(report, "mode"),
		mode_text(report));
	if (get_length(report, "groups"))
		fputs("  group  CPU    task state    events counters    running  owner\n",
		      out);
	else
		fputs("No group is open.\n", out);
	for_each_item(group, report, "groups")
		print_group(out, group);
	fputs("\nledger, since the module was loaded:\n", out);
	json_object_object_foreachC(get_value(report, "ledger"), total) {
		fprintf(out, "  %-22s %15s\n", total.key,
			json_object_get_string(total.val));
	}
}

static enum status run_status(int argc, char **argv)
{
	parse_common_options(&status_command, argc, argv);
	driver_require();
	return output_report(gather(), print_status, STATUS_OK);
}

const struct command status_command = {
	.name = "status",
	.summary = "show the mode, who holds which counter, and the ledger",
	.help = "usage: zenpmu status [OPTION]...\n\n"
		"Shows whether zenpmu owns or borrows the counters, each open group with\n"
		"its owner and its counters, and the ledger. It needs root.\n\n"
		COMMON_HELP "\n"
		"Exit status: 0 shown; 2 bad usage; 3 no module, no debugfs or not root.\n",
	.letters = ":jh",
	.options = (const struct option[]){ OPTION_JSON, OPTION_HELP, {} },
	.run = run_status,
};
