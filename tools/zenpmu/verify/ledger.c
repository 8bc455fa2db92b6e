// SPDX-License-Identifier: GPL-2.0
/* Finding a recording's events in the driver's books, by their perf ids. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "../lib/driver.h"
#include "verify.h"

/* At the end of a pipe, perf may not yet have closed its events. */
#define CLOSE_WAIT_US	20000
#define CLOSE_WAITS	100

static const char *const figures[] = {
	"accepted", "emitted", "merged", "filtered", "dropped", "queued",
	"replayed", "stack_omitted", "restamped", "throttled", "counted",
	"period_emitted", NULL
};

bool ledger_is_whole(json_object *ledger)
{
	json_object *figure;

	for (int i = 0; figures[i]; i++) {
		figure = get_value(ledger, figures[i]);
		if (!json_object_is_type(figure, json_type_int) ||
		    json_object_get_int64(figure) < 0)
			return false;
	}
	return true;
}

static void add_figure(json_object *sum, json_object *line, const char *key)
{
	put_count(sum, key, get_count(sum, key) + get_count(line, key));
}

static void add_line(json_object *sum, json_object *line)
{
	struct json_object_iter member;

	for (int i = 0; figures[i]; i++)
		add_figure(sum, line, figures[i]);
	json_object_object_foreachC(line, member) {
		if (!strncmp(member.key, "dropped_", strlen("dropped_")))
			add_figure(sum, line, member.key);
	}
	put_count(sum, "borrowed", get_count(sum, "borrowed") +
				   has_text(line, "mode", "borrow"));
}

/* Returns the sum over all its ids, or NULL unless they are all there. */
static json_object *sum_event(json_object *lines, const struct event *event)
{
	const struct instance *each;
	json_object *sum = NULL, *line;

	for (each = event->instances; each; each = each->next) {
		line = books_find(lines, each->id);
		if (!ledger_is_whole(line))
			return NULL;
		sum = sum ?: must(json_object_new_object());
		add_line(sum, line);
	}
	return sum;
}

static bool any_is_open(json_object *lines, const struct recording *rec)
{
	const struct instance *each;
	const struct event *event;

	for (event = rec->events; event; event = event->next)
		for (each = event->instances; each; each = each->next)
			if (has_text(books_find(lines, each->id), "state",
				     "open"))
				return true;
	return false;
}

static json_object *read_once_closed(const struct recording *rec)
{
	json_object *lines;

	for (int waits = 0;; waits++) {
		lines = books_read_lines(BOOKS_DIR "/events");
		if (!any_is_open(lines, rec) || waits == CLOSE_WAITS)
			return lines;
		json_object_put(lines);
		usleep(CLOSE_WAIT_US);
	}
}

/* Perf ids start again at each boot: the same ids may be strangers' here. */
static const char *why_foreign(const struct recording *rec, const char *path)
{
	struct utsname here;
	struct sysinfo system;
	struct stat file;

	uname(&here);
	if (*rec->host && strcmp(rec->host, here.nodename))
		return text("it was recorded on another host, %s", rec->host);
	if (*rec->kernel && strcmp(rec->kernel, here.release))
		return text("it was recorded on another kernel, %s",
			    rec->kernel);
	sysinfo(&system);
	if (!stat(strcmp(path, "-") ? path : "/dev/stdin", &file) &&
	    (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)) &&
	    file.st_mtime < time(NULL) - system.uptime - 1)
		return "it was recorded before this host last booted";
	return NULL;
}

/* Returns the lines, or NULL. Either way, why an event may be missing. */
static json_object *read_driver(const struct recording *rec, const char *path,
				const char **reason)
{
	json_object *lines;

	*reason = why_foreign(rec, path);
	if (*reason)
		return NULL;
	lines = read_once_closed(rec);
	if (!lines)
		*reason = books_trouble(errno);
	else
		*reason = "the driver no longer lists its events";
	return lines;
}

static bool is_zenpmus(const struct recording *rec, const struct event *event)
{
	return !strcmp(event->pmu, rec->cpu_is_zenpmu ? "cpu" : "zenpmu");
}

bool ledger_covers(json_object *report, const struct recording *rec)
{
	const struct event *event;
	size_t index = 0;

	for (event = rec->events; event; event = event->next) {
		if (event_is_sampler(event) &&
		    !get_value(get_item(report, "events", index++), "ledger") &&
		    is_zenpmus(rec, event))
			return false;
	}
	return true;
}

const char *ledger_consult(json_object *report, const struct recording *rec,
			   const char *path, const char *copy)
{
	const char *reason = text("%s does not list its events", copy ?: "");
	const struct event *event;
	json_object *lines, *sum;
	size_t index = 0;

	lines = copy ? books_read_lines(copy) : read_driver(rec, path, &reason);
	if (copy && !lines)
		fail("cannot read %s: %m", copy);
	if (any_is_open(lines, rec))
		return "its events are still open";

	for (event = rec->events; event; event = event->next) {
		if (!event_is_sampler(event))
			continue;
		sum = sum_event(lines, event);
		put_value(get_item(report, "events", index++), "ledger", sum);
		if (sum)
			put_text(report, "source", "ledger");
	}
	return ledger_covers(report, rec) ? NULL : reason;
}
