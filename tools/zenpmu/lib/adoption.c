// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "adoption.h"

#define NAMES_SHOWN	5

const char *const adopt_names[ADOPT_SETTINGS] = { "none", "samples", "all" };

enum adopt adoption_setting(void)
{
	if (line_is(ADOPT_SETTING, "all"))
		return ADOPT_ALL;
	return line_is(ADOPT_SETTING, "samples") ? ADOPT_SAMPLES : ADOPT_NONE;
}

/* An older module, still loaded after an upgrade, lacks the last two files. */
void adoption_read(struct adoption *now)
{
	*now = (struct adoption){ .setting = adoption_setting() };
	now->events = books_read_lines(BOOKS_DIR "/events");
	if (now->events) {
		now->live = books_read_totals(BOOKS_DIR "/live");
		now->hooks = books_read_totals(BOOKS_DIR "/hooks") ?:
			     must(json_object_new_object());
		now->holders = books_read_processes(BOOKS_DIR "/holders") ?:
			       must(json_object_new_object());
	} else {
		now->error = errno;
	}
	now->watchdog = watchdog_find(now->events, now->live);
}

void adoption_survey(struct adoption *now)
{
	adoption_read(now);
	if ((now->watchdog == WATCHDOG_ON_CPU || now->watchdog == WATCHDOG_ON) &&
	    watchdog_is_seen_dead())
		now->watchdog = WATCHDOG_DEAD;
}

void adoption_forget(struct adoption *now)
{
	json_object_put(now->events);
	json_object_put(now->live);
	json_object_put(now->hooks);
	json_object_put(now->holders);
}

static bool is_hooked(json_object *state)
{
	const char *word = json_object_get_string(state) ?: "";

	return !strcmp(word, "on") || !strcmp(word, "overlaid");
}

const char *adoption_hindrance(const struct adoption *now)
{
	const char *counters = MODULE_DIR "/parameters/counters";

	if (!driver_has_pmu())
		return "this host has no PMU that zenpmu can drive";
	if (now->hooks && !is_hooked(get_value(now->hooks, "cpu")))
		return "zenpmu cannot step in front of the cpu driver";
	if (line_is(counters, "borrow"))
		return "counters=borrow leaves the counters to cpu";
	if (line_is(RDPMC_SETTING, "2") && !line_is(counters, "own"))
		return "cpu/rdpmc is 2, so any process could read the counters";
	return NULL;
}

bool adoption_hooks_are_in(const struct adoption *now)
{
	struct json_object_iter hook;

	json_object_object_foreachC(now->hooks, hook) {
		if (is_hooked(hook.val))
			return true;
	}
	return false;
}

enum adopt adoption_in_force(const struct adoption *now)
{
	if (now->setting != ADOPT_ALL)
		return now->setting;
	if (get_count(now->live, "reserved") &&
	    is_hooked(get_value(now->hooks, "cpu")))
		return ADOPT_ALL;
	if (adoption_hindrance(now) || now->watchdog == WATCHDOG_ON_CPU ||
	    json_object_object_length(now->holders))
		return ADOPT_SAMPLES;
	return ADOPT_ALL;
}

static void describe_holder(json_object *to, json_object *line)
{
	put_count(to, "pid", get_count(line, "pid"));
	put_text(to, "comm", get_text(line, "comm"));
	put_count(to, "events", get_count(line, "events"));
	put_count(to, "borrowed", get_count(line, "borrowed"));
	put_count(to, "kernel_events", get_count(line, "kernel_events"));
	put_flag(to, "rdpmc", get_count(line, "rdpmc"));
}

static void count_adopted(json_object *by_pmu, json_object *events)
{
	struct json_object_iter event;
	const char *pmu;

	json_object_object_foreachC(events, event) {
		pmu = get_text(event.val, "pmu");
		if (has_text(event.val, "state", "open") &&
		    has_text(event.val, "mode", "adopt"))
			put_count(by_pmu, pmu, get_count(by_pmu, pmu) + 1);
	}
}

void adoption_describe(json_object *report, const struct adoption *now)
{
	bool is_known = now->events || now->setting != ADOPT_ALL;
	struct json_object_iter line;
	json_object *holders;

	put_text(report, "adopt", adopt_names[now->setting]);
	put_text(report, "in_force",
		 is_known ? adopt_names[adoption_in_force(now)] : NULL);
	put_text(report, "hindrance", now->setting == ADOPT_ALL ?
				      adoption_hindrance(now) : NULL);
	put_text(report, "watchdog", watchdog_name(now->watchdog));
	put_value(report, "hooks", json_object_get(now->hooks));
	put_value(report, "adopted_events", NULL);
	put_value(report, "holders", NULL);
	if (!now->events)
		return;
	count_adopted(put_object(report, "adopted_events"), now->events);
	holders = put_array(report, "holders");
	json_object_object_foreachC(now->holders, line) {
		describe_holder(append_object(holders), line.val);
	}
}

const char *adoption_name_processes(json_object *from, const char *key)
{
	size_t count = get_length(from, key);
	const char *list = "";
	json_object *process;

	for (size_t i = 0; i < count && i < NAMES_SHOWN; i++) {
		process = get_item(from, key, i);
		list = text("%s%s%s (%ju)", list, i ? ", " : "",
			    get_text(process, "comm"),
			    get_count(process, "pid"));
	}
	if (count > NAMES_SHOWN)
		return text("%s and %zu more", list, count - NAMES_SHOWN);
	return list;
}

static const char *effect_text(json_object *report)
{
	if (has_text(report, "adopt", "none"))
		return "only events that name zenpmu get its drain";
	if (!driver_has_pmu() && has_text(report, "adopt", "samples"))
		return ONLY_CLOCKS;
	if (has_text(report, "adopt", "samples"))
		return "every new sampling event gets the drain";
	if (has_text(report, "in_force", "all"))
		return "new samplers get the drain, and cpu's new events zenpmu's counters";
	if (get_value(report, "hindrance"))
		return text("acting as samples: %s",
			    get_text(report, "hindrance"));
	if (get_length(report, "holders"))
		return "acting as samples while others hold cpu's counters";
	if (get_value(report, "in_force"))
		return "acting as samples while the watchdog is on cpu's counters";
	return "acting as samples if others hold cpu's counters";
}

static const char *watchdog_text(json_object *report)
{
	if (has_text(report, "watchdog", "dead"))
		return "dead: kernel.nmi_watchdog reads 1, but it has no counter";
	if (has_text(report, "watchdog", "cpu") ||
	    has_text(report, "watchdog", "zenpmu"))
		return text("on %s", get_text(report, "watchdog"));
	return get_text(report, "watchdog");
}

static void print_adopted(FILE *out, json_object *by_pmu)
{
	const char *separator = "adopted samplers: ";
	struct json_object_iter pmu;

	if (!by_pmu || !json_object_object_length(by_pmu))
		return;
	json_object_object_foreachC(by_pmu, pmu) {
		fprintf(out, "%s%s on %s", separator,
			json_object_get_string(pmu.val), pmu.key);
		separator = ", ";
	}
	fputc('\n', out);
}

void adoption_print(FILE *out, json_object *report)
{
	json_object *holder;

	fprintf(out, "adopt: %s (%s)\n", get_text(report, "adopt"),
		effect_text(report));
	fprintf(out, "watchdog: %s\n", watchdog_text(report));
	print_adopted(out, get_value(report, "adopted_events"));
	if (get_length(report, "holders"))
		fputs("cpu's counters are held by:\n"
		      "      pid events borrowed kernel RDPMC  name\n", out);
	for_each_item(holder, report, "holders")
		fprintf(out, "  %7ju %6ju %8ju %6ju %5s  %s\n",
			get_count(holder, "pid"), get_count(holder, "events"),
			get_count(holder, "borrowed"),
			get_count(holder, "kernel_events"),
			get_count(holder, "rdpmc") ? "yes" : "no",
			get_text(holder, "comm"));
}
