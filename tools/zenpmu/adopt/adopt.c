// SPDX-License-Identifier: GPL-2.0
/* zenpmu adopt: give the drain, or the counters too, to every client. */
#include <strings.h>
#include <unistd.h>

#include "../lib/command.h"
#include "move.h"
#include "setting.h"
#include "waiter.h"

#define SETTLE_US	200000

static enum adopt parse_setting(const char *word)
{
	for (enum adopt each = 0; each < ADOPT_SETTINGS; each++)
		if (!strcasecmp(word, adopt_names[each]))
			return each;
	usage_error(&adopt_command, "'%s' is not none, samples or all", word);
}

static bool lists_process(json_object *report, uint64_t pid)
{
	json_object *process;

	for_each_item(process, report, "users")
		if (get_count(process, "pid") == pid)
			return true;
	return false;
}

/* The processes that have events on zenpmu's counters, each once. */
static void describe_users(json_object *report, const struct adoption *now)
{
	json_object *groups = books_read_lines(BOOKS_DIR "/groups"), *user;
	struct json_object_iter group;
	uint64_t pid;

	put_value(report, "users", NULL);
	if (!groups)
		return;
	put_array(report, "users");
	json_object_object_foreachC(groups, group) {
		pid = get_count(group.val, "owner");
		if (watchdog_owns(get_value(now->events, group.key)) ||
		    lists_process(report, pid))
			continue;
		user = append_object(get_value(report, "users"));
		put_count(user, "pid", pid);
		put_text(user, "comm", get_text(group.val, "comm"));
	}
}

static void note_move(json_object *report, const struct adoption *now)
{
	const char *names = adoption_name_processes(report,
		now->watchdog == WATCHDOG_ON_CPU ? "holders" : "users");
	const char *what = now->watchdog == WATCHDOG_DEAD ? "revive" : "move";

	if (get_value(report, "waiter"))
		add_note(report, "warnings", "waiting",
			 "process %ju stays behind, to %s the watchdog once older events have gone%s%s",
			 get_count(report, "waiter"), what, *names ? ": " : "",
			 names);
	else
		add_note(report, "warnings", "not_moved",
			 "run 'sudo zenpmu adopt %s' to %s the watchdog",
			 adopt_names[now->setting], what);
}

static void add_notes(json_object *report, const struct adoption *now)
{
	put_array(report, "warnings");
	if (!now->events)
		add_note(report, "warnings", "no_books", "%s",
			 books_trouble(now->error));
	if (move_is_due(now))
		note_move(report, now);
	if (now->setting != ADOPT_ALL && get_length(report, "users") &&
	    adoption_hooks_are_in(now))
		add_note(report, "warnings", "still_held",
			 "cpu's new events join those on zenpmu's counters until these have gone: %s",
			 adoption_name_processes(report, "users"));
}

static json_object *describe(const struct adoption *now, pid_t waiter)
{
	json_object *report = must(json_object_new_object());

	put_flag(report, "loaded", driver_is_loaded());
	adoption_describe(report, now);
	describe_users(report, now);
	put_value(report, "waiter", NULL);
	if (waiter)
		put_count(report, "waiter", waiter);
	add_notes(report, now);
	return report;
}

static void print_adoption(FILE *out, json_object *report)
{
	adoption_print(out, report);
	print_notes(out, report, "warnings", "note");
}

static enum status show(void)
{
	struct adoption now;

	adoption_survey(&now);
	return output_report(describe(&now, waiter_find()), print_adoption,
			     STATUS_OK);
}

/* A worker may let go of an event a little after its process has ended. */
static void survey_once_settled(struct adoption *now)
{
	adoption_survey(now);
	if (!move_is_blocked(now))
		return;
	usleep(SETTLE_US);
	adoption_forget(now);
	adoption_survey(now);
}

static enum status change(enum adopt wanted)
{
	struct adoption now;
	pid_t waiter = 0;
	bool is_done;

	if (geteuid())
		fail("only root can set this: sudo zenpmu adopt %s",
		     adopt_names[wanted]);
	waiter_take_turn();
	setting_write(wanted);
	waiter_dismiss();

	survey_once_settled(&now);
	if (driver_is_loaded())
		move_watchdog(&now);
	if (move_must_wait(&now))
		waiter = waiter_start(wanted);
	if (now.events)
		is_done = !move_is_due(&now) && adoption_in_force(&now) == wanted;
	else
		is_done = wanted != ADOPT_ALL || !adoption_hindrance(&now);
	return output_report(describe(&now, waiter), print_adoption,
			     is_done ? STATUS_OK : STATUS_NO);
}

static enum status run_adopt(int argc, char **argv)
{
	next_option(&adopt_command, argc, argv);
	if (optind + 1 < argc)
		usage_error(&adopt_command, "unexpected argument '%s'",
			    argv[optind + 1]);
	return optind < argc ? change(parse_setting(argv[optind])) : show();
}

const struct command adopt_command = {
	.name = "adopt",
	.summary = "give every profiler the drain, or zenpmu's counters too",
	.help = "usage: zenpmu adopt [OPTION]... [none | samples | all]\n\n"
		"Shows or sets what zenpmu does for events that do not name it, from their\n"
		"next open on. Setting it needs root, loads the module, and moves the NMI\n"
		"watchdog. Where older events prevent that, a process waits for them to go.\n\n"
		"  none                 nothing\n"
		"  samples              every sampling event gets the lossless drain\n"
		"  all                  cpu's plain events also run on zenpmu's counters\n\n"
		COMMON_HELP "\n"
		"Exit status: 0 shown, or set and in force; 1 set, but not yet in full force;\n"
		"2 bad usage; 3 it could not be set.\n",
	.letters = ":jh",
	.options = (const struct option[]){ OPTION_JSON, OPTION_HELP, {} },
	.run = run_adopt,
};
