// SPDX-License-Identifier: GPL-2.0
/* zenpmu status: the driver's books at a glance. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../lib/adoption.h"
#include "../lib/command.h"
#include "status.h"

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

/* A borrowed counting event has no line of its own, but its holder has. */
static uint64_t count_borrowed(const struct adoption *now)
{
	struct json_object_iter holder;
	uint64_t count = 0;

	json_object_object_foreachC(now->holders, holder) {
		count += get_count(holder.val, "borrowed");
	}
	return MAX(count, count_borrowers(now->events));
}

static const char *find_mode(json_object *report, const struct adoption *now)
{
	if (get_count(now->live, "reserved"))
		return "own";
	if (get_count(report, "borrowed_events"))
		return "borrow";
	if (json_object_object_length(get_value(report, "adopted_events")))
		return "adopt";
	return "idle";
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

static json_object *gather(const struct adoption *now)
{
	json_object *lines = must_read(books_read_lines(BOOKS_DIR "/groups"));
	json_object *report = must(json_object_new_object()), *groups, *group;
	struct json_object_iter line;

	put_text(report, "version", read_line(MODULE_DIR "/version"));
	put_text(report, "pmu", driver_has_pmu() ? driver_pmu() : NULL);
	put_flag(report, "primary", driver_is_primary());
	put_text(report, "generation", driver_attribute("caps/generation"));
	put_count(report, "counters", driver_number("caps/counters"));
	put_text(report, "setting", driver_parameter("counters"));
	adoption_describe(report, now);
	put_flag(report, "nmi_watchdog", now->watchdog != WATCHDOG_OFF);
	put_count(report, "borrowing_events", count_borrowers(now->events));
	put_count(report, "borrowed_events", count_borrowed(now));
	put_text(report, "mode", find_mode(report, now));
	groups = put_array(report, "groups");
	json_object_object_foreachC(lines, line) {
		group = append_object(groups);
		describe_group(group, line.val);
		put_flag(group, "watchdog",
			 watchdog_owns(get_value(now->events, line.key)));
	}
	put_value(report, "ledger",
		  must_read(books_read_totals(BOOKS_DIR "/ledger")));
	put_value(report, "live", now->live);
	return report;
}

static const char *mode_text(json_object *report)
{
	if (has_text(report, "mode", "own"))
		return "zenpmu holds the counters";
	if (has_text(report, "mode", "borrow"))
		return text("cpu holds the counters, and %ju events borrow them",
			    get_count(report, "borrowed_events"));
	if (has_text(report, "mode", "adopt"))
		return "zenpmu holds no counter, and keeps other drivers' samples";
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
	fprintf(out, "%7ju %4s %7s %-8s %6zu %-11s %7s  %s\n",
		get_count(group, "id"), text_or(group, "cpu", "any"),
		text_or(group, "pid", "all"), get_text(group, "state"),
		get_length(group, "members"), counters ?: "-",
		enabled ? text("%.1f%%", 100 * running / enabled) : "-",
		get_count(group, "watchdog") ? "the NMI watchdog" :
		text("%s (%ju)", get_text(group, "comm"),
		     get_count(group, "owner")));
}

static const char *pmu_text(json_object *report)
{
	if (!get_value(report, "pmu"))
		return "no PMU of its own";
	return text("%s, %ju counters, PMU \"%s\", counters=%s",
		    get_text(report, "generation"),
		    get_count(report, "counters"), get_text(report, "pmu"),
		    get_text(report, "setting"));
}

static void print_status(FILE *out, json_object *report)
{
	struct json_object_iter total;
	json_object *group;

	fprintf(out, "zenpmu %s: %s\n", get_text(report, "version"),
		pmu_text(report));
	fprintf(out, "mode: %s (%s)\n", get_text(report, "mode"),
		mode_text(report));
	adoption_print(out, report);
	fputc('\n', out);
	if (get_length(report, "groups"))
		fputs("  group  CPU    task state    events counters    running  owner\n",
		      out);
	else
		fputs("No group is on zenpmu's counters.\n", out);
	for_each_item(group, report, "groups")
		print_group(out, group);
	fputs("\nledger, since the module was loaded:\n", out);
	json_object_object_foreachC(get_value(report, "ledger"), total) {
		fprintf(out, "  %-22s %15s\n", total.key,
			json_object_get_string(total.val));
	}
}

json_object *status_gather(void)
{
	struct adoption now;

	driver_require();
	adoption_survey(&now);
	if (!now.events)
		fail("%s", books_trouble(now.error));
	return gather(&now);
}

static enum status run_status(int argc, char **argv)
{
	parse_common_options(&status_command, argc, argv);
	return output_report(status_gather(), print_status, STATUS_OK);
}

const struct command status_command = {
	.name = "status",
	.summary = "show the mode, who holds which counter, and the ledger",
	.help = "usage: zenpmu status [OPTION]...\n\n"
		"Shows whether zenpmu owns or borrows the counters, what it adopts, where the\n"
		"watchdog is, who holds which counters, and the ledger. It needs root.\n\n"
		COMMON_HELP "\n"
		"Exit status: 0 shown; 2 bad usage; 3 no module, no debugfs or not root.\n",
	.letters = ":jh",
	.options = (const struct option[]){ OPTION_JSON, OPTION_HELP, {} },
	.run = run_status,
};
