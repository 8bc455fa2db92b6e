// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a recording's events in the driver's ledger. Perf ids start again at
 * each boot, so lines with the right ids may be those of strangers. A host name
 * and a file's date change too easily to tell. The times of the first and the
 * last sample, in nanoseconds, do.
 */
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
#define CLOSE_WAIT_S	3

/* What the times say. One event's word overrules those above it. */
enum evidence { NO_TIMES, TIMES_WITHIN, TIMES_DIFFER, TIMES_MATCH };

static struct lines *read_once_closed(const struct recording *rec)
{
	time_t deadline = time(NULL) + CLOSE_WAIT_S;
	struct lines *lines;

	for (;;) {
		lines = lines_read(BOOKS_DIR "/events", rec);
		if (!lines || !lines_any_is_open(lines) ||
		    time(NULL) >= deadline)
			return lines;
		lines_free(lines);
		usleep(CLOSE_WAIT_US);
	}
}

static bool is_zenpmus(const struct recording *rec, const struct event *event)
{
	return !strcmp(event->pmu, rec->cpu_is_zenpmu ? "cpu" : "zenpmu");
}

/*
 * The file's first sample is the first of some id, and its last is the last of
 * one; a ring that is written backward has them the other way round. Only a
 * file from the middle of a run has neither.
 */
static enum evidence compare_times(const struct lines *lines,
				   const struct recording *rec,
				   const struct event *event,
				   json_object *ledger)
{
	uint64_t first = get_count(ledger, "first_sample_time");
	uint64_t last = get_count(ledger, "last_sample_time");
	uint64_t emitted = get_count(ledger, "emitted");

	if (!event->first_time || !get_value(ledger, "first_sample_time") ||
	    (emitted && !first))
		return NO_TIMES;
	if (lines_have_time(lines, event, event->first_time) ||
	    lines_have_time(lines, event, event->last_time))
		return TIMES_MATCH;
	if ((rec->is_split || event->attr.write_backward) &&
	    event->samples < emitted &&
	    event->first_time <= last && event->last_time >= first)
		return TIMES_WITHIN;
	return TIMES_DIFFER;
}

static bool counts_agree(const struct event *event, json_object *ledger)
{
	return event->samples == get_count(ledger, "emitted") &&
	       (!(event->attr.sample_type & PERF_SAMPLE_PERIOD) ||
		event->weight == get_count(ledger, "period_emitted"));
}

struct comparison {
	enum evidence evidence;
	bool counts_differ, has_samples;
};

static struct comparison compare(const struct lines *lines,
				 const struct recording *rec)
{
	struct comparison result = { NO_TIMES, false, false };
	const struct event *event;
	enum evidence evidence;
	json_object *ledger;

	for (event = rec->events; event; event = event->next) {
		ledger = lines_sum(lines, event);
		if (!ledger || !event_is_sampler(event))
			continue;
		evidence = compare_times(lines, rec, event, ledger);
		if (evidence > result.evidence)
			result.evidence = evidence;
		result.counts_differ |= !counts_agree(event, ledger);
		result.has_samples |= event->samples > 0;
		json_object_put(ledger);
	}
	return result;
}

/* These can show that a recording is foreign, but never that it is not. */
static const char *why_not_this_boot(const struct recording *rec,
				     const char *path, bool trusts_host_name)
{
	struct utsname here;
	struct sysinfo system;
	struct stat file;

	uname(&here);
	if (trusts_host_name && *rec->host && strcmp(rec->host, here.nodename))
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

/*
 * Whoever names a copy vouches for it, unless the times say otherwise. The
 * driver's own lines must at least have the file's counts. A container has a
 * host name of its own, so where those agree, the name does not matter.
 */
static const char *why_strangers(const struct comparison *found,
				 const struct recording *rec, const char *path,
				 const char *copy)
{
	const char *reason;

	if (found->evidence == TIMES_DIFFER)
		return text("%s has other events under its ids: it is from another boot or host",
			    copy ?: "the driver");
	if (found->evidence == TIMES_MATCH || copy)
		return NULL;
	reason = why_not_this_boot(rec, path, !found->has_samples);
	if (!reason && found->evidence == NO_TIMES && found->counts_differ)
		return "the driver has other counts for its ids, and there are no times to go by";
	return reason;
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

/*
 * Another PMU's event is in the ledger only if it was adopted. It takes the
 * times to believe that, or else the very number and weight of its samples.
 */
static bool was_adopted(const struct event *event, json_object *ledger,
			bool is_proven)
{
	return is_proven || (event->samples && counts_agree(event, ledger));
}

static void fill_in(json_object *report, const struct recording *rec,
		    const struct lines *lines, struct finding *finding)
{
	const struct event *event;
	json_object *entry, *sum;
	size_t index = 0;

	for (event = rec->events; event; event = event->next) {
		if (!event_is_sampler(event))
			continue;
		entry = get_item(report, "events", index++);
		sum = lines_sum(lines, event);
		if (*event->pmu && !is_zenpmus(rec, event) &&
		    !was_adopted(event, sum, finding->is_proven))
			continue;
		put_value(entry, "ledger", sum);
		if (!sum)
			continue;
		put_text(report, "source", "ledger");
		lines_add_spans(lines, event, &finding->spans);
	}
}

/* Returns why an event may have been left without a ledger. */
static const char *consult_lines(json_object *report,
				 const struct recording *rec, const char *path,
				 const char *copy, struct finding *finding)
{
	struct lines *lines = copy ? lines_read(copy, rec) :
				     read_once_closed(rec);
	struct comparison found;
	const char *reason;

	if (!lines && copy)
		fail("cannot read %s: %m", copy);
	if (!lines) {
		reason = books_trouble(errno);
		return why_not_this_boot(rec, path, true) ?: reason;
	}
	found = compare(lines, rec);
	reason = why_strangers(&found, rec, path, copy);
	if (lines_any_is_open(lines))
		reason = "events with its ids are still open";
	if (!reason) {
		finding->is_proven = found.evidence == TIMES_MATCH;
		fill_in(report, rec, lines, finding);
		reason = copy ? text("%s does not list its events", copy) :
				"the driver does not list its events";
	}
	lines_free(lines);
	return reason;
}

struct finding ledger_consult(json_object *report, const struct recording *rec,
			      const char *path, const char *copy)
{
	struct finding finding = {};

	finding.gap = consult_lines(report, rec, path, copy, &finding);
	if (!ledger_covers(report, rec))
		finding.doubt = finding.gap;
	return finding;
}
