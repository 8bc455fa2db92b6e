// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "cgroups.h"
#include "measure.h"
#include "run.h"

#define NOTHING_COUNTED \
	"perf counted nothing. If it has not said why, 'zenpmu doctor' will"

struct measurement {
	struct visitor visitor;	/* first */
	const struct target *target;
	const struct reporter *reporter;
	const char *events;
	struct cgroups cgroups;

	struct recording rec;	/* of the first run */
	size_t event_count, runs;
	struct count *counts;	/* of each event in each run */
	struct run_end end;

	struct baseline *baseline;
	/* The end of the last interval: in seconds from the start, and by our clock. */
	double time, reported_at;
};

const char *report_label(json_object *report)
{
	const char *time = "";

	if (get_value(report, "time"))
		time = text("%10.3f ", get_real(report, "time"));
	if (!get_value(report, "cgroup"))
		return time;
	return text("%s%-32s ", time, get_text(report, "cgroup"));
}

double ratio_margin(const struct count *top, const struct count *bottom)
{
	return (top->margin + top->scaled / bottom->scaled * bottom->margin) /
	       bottom->scaled;
}

void warn_of_margins(json_object *report, const struct count *counts,
		     size_t number)
{
	for (size_t i = 0; i < number; i++) {
		if (counts[i].running && isnan(counts[i].margin)) {
			add_note(report, "warnings", "no_margin",
				 "a scaled count has no error bar: %s",
				 counts[i].cure);
			return;
		}
	}
}

static void report_counts(const struct measurement *m, const char *cgroup,
			  const struct count *counts, size_t number)
{
	json_object *report = must(json_object_new_object());

	put_real(report, "time", m->time);
	put_text(report, "cgroup", cgroup);
	put_count(report, "runs", m->runs);
	put_rounded(report, "command_status",
		    m->end.status < 0 ? NAN : m->end.status);
	put_array(report, "warnings");
	if (m->end.status > 0)
		add_note(report, "warnings", "command_failed",
			 "%s ended with status %d", *m->target->command,
			 m->end.status);
	m->reporter->describe(report, counts, number);
	if (output_report(report, m->reporter->print, STATUS_OK))
		exit(STATUS_FAILED);
	json_object_put(report);
}

/* Events that are neighbours and have the same cgroup share a report. */
static void report_cgroups(const struct measurement *m)
{
	const char *cgroup, *next = NULL;
	size_t first, end;

	for (first = 0; first < m->event_count; first = end) {
		cgroup = cgroups_of(&m->cgroups, &m->rec, m->counts[first].event);
		for (end = first + 1; end < m->event_count; end++) {
			next = cgroups_of(&m->cgroups, &m->rec, m->counts[end].event);
			if (strcmp(next ?: "", cgroup ?: ""))
				break;
		}
		report_counts(m, cgroup, m->counts + first, end - first);
	}
}

static void learn_events(struct measurement *m)
{
	cgroups_check(&m->cgroups, &m->rec);
	m->event_count = m->rec.event_count;
	m->counts = must(calloc(m->event_count * (m->target->repeat ?: 1),
				sizeof(*m->counts)));
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static void report_interval(struct measurement *m, double time)
{
	size_t mark = texts_mark();

	if (!m->counts) {
		learn_events(m);
		m->baseline = baseline_new(&m->rec);
	}
	m->time = time;
	m->reported_at = now();
	counts_take(m->counts, &m->rec, m->baseline, true);
	report_cgroups(m);
	texts_release(mark);
}

static void visit_record(struct visitor *visitor, const struct record *record)
{
	struct measurement *m = (struct measurement *)visitor;
	struct { uint64_t kind, time; } round;

	/* perf writes its events just before it starts them. */
	if (record->header.type == RECORD_ATTR)
		m->reported_at = now();
	if (record->header.type != RECORD_STAT_ROUND || !m->rec.has_readings)
		return;
	memcpy(&round, record->body, sizeof(round));
	report_interval(m, round.time / 1e9);
}

static void measure_intervals(struct measurement *m)
{
	int ends[2], failed;
	double ended_at;
	FILE *stream;

	if (pipe2(ends, O_CLOEXEC))
		fail("cannot make a pipe: %m");
	run_start(m->target, m->events, cgroups_option(&m->cgroups), ends[1]);
	close(ends[1]);

	m->visitor.record = visit_record;
	m->rec.visitor = &m->visitor;
	m->rec.is_live = true;
	m->runs = 1;
	m->time = 0;
	stream = must(fdopen(ends[0], "r"));
	failed = recording_read_stream(&m->rec, stream);
	fclose(stream);
	ended_at = now();
	m->end = run_finish(m->target);
	if (failed || !m->rec.has_readings)
		fail(NOTHING_COUNTED);
	/* perf's last reading comes with no round. */
	if (!m->counts || m->end.status >= 0 ||
	    baseline_is_behind(m->baseline, &m->rec))
		report_interval(m, m->time + ended_at - m->reported_at);
}

/* Returns false if a signal came before perf had begun, after an earlier run. */
static bool measure_run(struct measurement *m, const char *cgroups)
{
	struct recording later = {}, *rec = m->runs ? &later : &m->rec;
	int fd = memfd_create("zenpmu", MFD_CLOEXEC);
	struct baseline *baseline;

	if (fd < 0)
		fail("cannot make a file for perf: %m");
	if (!run_start(m->target, m->events, cgroups, fd))
		return false;
	m->end = run_finish(m->target);
	if (recording_read_path(rec, text("/proc/self/fd/%d", fd)) ||
	    !rec->has_readings) {
		if (m->runs && m->end.was_interrupted)
			return false;
		fail(NOTHING_COUNTED);
	}
	close(fd);
	if (!m->runs)
		learn_events(m);
	if (rec->event_count != m->event_count)
		fail("a cgroup has gone away between two runs");

	baseline = baseline_new(rec);
	counts_take(m->counts + m->runs * m->event_count, rec, baseline, false);
	free(baseline);
	recording_free(&later);
	return true;
}

static void measure_runs(struct measurement *m)
{
	const char *cgroups = cgroups_option(&m->cgroups);

	while (measure_run(m, cgroups)) {
		/* A run that was cut short would pull the mean down. */
		if (!m->runs || (!m->end.was_interrupted && !m->end.status))
			m->runs++;
		if (m->runs >= m->target->repeat || m->end.status ||
		    m->end.was_interrupted)
			break;
	}
	for (size_t i = 0; i < m->event_count; i++)
		m->counts[i] = count_mean(m->counts + i, m->runs, m->event_count);
	report_cgroups(m);
}

enum status measure(const struct target *target, const char *events,
		    const struct reporter *reporter)
{
	struct measurement m = {
		.target = target,
		.reporter = reporter,
		.events = events,
		.cgroups = cgroups_find(target),
		.end.status = -1,
		.time = NAN,
	};

	output_is_lines = target->interval_ms || m.cgroups.count;
	if (target->output)
		output_open(target->output);
	if (target->interval_ms)
		measure_intervals(&m);
	else
		measure_runs(&m);
	return m.end.status > 0 ? STATUS_NO : STATUS_OK;
}
