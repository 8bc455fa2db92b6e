// SPDX-License-Identifier: GPL-2.0
/*
 * Holding the recount against the ledger, and against perf's own losses. What
 * would make a reader draw wrong conclusions is a problem. What only makes the
 * profile less precise is a warning.
 */
#include <math.h>
#include <sys/param.h>

#include "verify.h"

/*
 * What is counted as lost is a problem from the first sample on. What has to be
 * estimated, or happens in sound recordings too, is one from this share on.
 */
#define TOLERATED_SHARE		0.01
/* Below this coverage, it is worth saying where the rest has gone. */
#define USUAL_COVERAGE		0.9

struct trial {
	json_object *report;
	const struct recording *rec;
	const struct event *event;
	json_object *entry, *ledger;
};

static void note(const struct trial *trial, const char *list, const char *code,
		 const char *message)
{
	add_note(trial->report, list, code, "%s: %s",
		 get_text(trial->entry, "name"), message);
}

#define problem(trial, code, ...) \
	note(trial, "problems", code, text(__VA_ARGS__))
#define warning(trial, code, ...) \
	note(trial, "warnings", code, text(__VA_ARGS__))
#define note_by_share(trial, share, code, ...) \
	note(trial, (share) > TOLERATED_SHARE ? "problems" : "warnings", code, \
	     text(__VA_ARGS__))

static uint64_t figure(const struct trial *trial, const char *name)
{
	return get_count(trial->ledger, name);
}

static bool samples_have(const struct trial *trial, uint64_t field)
{
	return trial->event->attr.sample_type & field;
}

/* Where another driver counts, the second equation is only approximate. */
static bool periods_add_up(const struct trial *trial)
{
	return !get_value(trial->ledger, "period_unfinished") ||
	       figure(trial, "borrowed") || figure(trial, "adopted") ||
	       figure(trial, "counted") == figure(trial, "period_emitted") +
	       figure(trial, "period_filtered") +
	       figure(trial, "period_dropped") +
	       figure(trial, "period_queued") +
	       figure(trial, "period_unfinished");
}

static void judge_books(const struct trial *trial)
{
	uint64_t dropped = figure(trial, "dropped") + figure(trial, "queued");

	if (figure(trial, "accepted") != figure(trial, "emitted") +
	    figure(trial, "merged") + figure(trial, "filtered") + dropped ||
	    !periods_add_up(trial))
		problem(trial, "unbalanced", "the ledger does not add up");
	if (dropped)
		problem(trial, "dropped", "the driver dropped %ju samples%s",
			dropped, figure(trial, "dropped_backlog_full") ?
				 grain_advice(trial->entry) : "");
}

static const char *why_missing(const struct trial *trial)
{
	if (trial->event->attr.write_backward)
		return "; --overwrite keeps only the newest";
	if (trial->rec->is_split)
		return "; name all the files of a --switch-output run together";
	return "";
}

static void judge_delivery(const struct trial *trial)
{
	const struct event *event = trial->event;
	uint64_t emitted = figure(trial, "emitted");
	uint64_t weight = figure(trial, "period_emitted");

	if (event->samples < emitted)
		problem(trial, "missing",
			"%ju samples that the driver emitted are not in the file%s",
			emitted - event->samples, why_missing(trial));
	else if (event->samples > emitted)
		problem(trial, "surplus",
			"the file holds %ju samples more than the driver emitted",
			event->samples - emitted);
	else if (samples_have(trial, PERF_SAMPLE_PERIOD) &&
		 event->weight != weight)
		problem(trial, "weight",
			"the periods add up to %ju, but the driver emitted %ju",
			event->weight, weight);
}

/* Even one such sample may stand for most of a stall. */
static void judge_contents(const struct trial *trial)
{
	if (figure(trial, "stack_omitted"))
		problem(trial, "stack_omitted",
			"%ju samples have no user stack, so callers' shares are too low",
			figure(trial, "stack_omitted"));
	if (figure(trial, "restamped"))
		problem(trial, "restamped",
			"%ju samples bear a wrong thread, time or CPU",
			figure(trial, "restamped"));
}

static void judge_merging(const struct trial *trial)
{
	if (figure(trial, "merged"))
		warning(trial, "merged",
			"%ju samples were merged: %s%s. A tool that ignores periods will show wrong shares, until 'zenpmu expand' has repeated them",
			figure(trial, "merged"), grain_text(trial->entry),
			grain_advice(trial->entry));
	if (figure(trial, "merged") && grain_misleads(trial->entry))
		problem(trial, "coarse",
			"merging has left too few samples to go by");
	if (figure(trial, "merged_across"))
		warning(trial, "merged_across",
			"%ju samples were merged into those of other threads, so a light thread may be missing",
			figure(trial, "merged_across"));
}

/*
 * Past the driver's rate limit one sample stands for several periods. perf
 * knows that if the sample carries its period, or the counts of its group.
 */
static void judge_rate_limit(const struct trial *trial)
{
	const struct perf_event_attr *attr = &trial->event->attr;
	bool is_weighed = samples_have(trial, PERF_SAMPLE_PERIOD |
					      PERF_SAMPLE_READ);
	double shown = get_real(trial->ledger, "emitted") *
		       attr->sample_period / figure(trial, "period_emitted");
	bool is_low = !is_weighed && !attr->freq && shown < 1 - TOLERATED_SHARE;
	uint64_t skipped = is_weighed ? 0 : figure(trial, "skipped");

	if (skipped)
		problem(trial, "skipped",
			"the rate limit skipped %ju periods", skipped);
	if (is_low)
		problem(trial, "coverage",
			"the samples carry no period, and show only %.1f%% of the events that they stand for; add -P, or raise -c",
			100 * shown);
	if (figure(trial, "throttled"))
		warning(trial, "throttled",
			"%ju periods were lengthened, to limit the rate",
			figure(trial, "throttled"));
}

/* A clock runs on through the modes that it does not sample. */
static bool counts_more_than_it_samples(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return event_is_clock(event) &&
	       (attr->exclude_user || attr->exclude_kernel || attr->exclude_idle);
}

/*
 * Each thread leaves its last period unfinished on each CPU. That is in the
 * nature of sampling, however much of a short run it comes to.
 */
static void judge_coverage(const struct trial *trial)
{
	double counted = counts_more_than_it_samples(trial->event) ?
			 0 : figure(trial, "counted");
	double sampled = figure(trial, "period_emitted");

	if (counted && (samples_have(trial, PERF_SAMPLE_PERIOD) ||
			!trial->event->attr.freq))
		put_real(trial->entry, "coverage",
			 trial->event->weight / counted);
	judge_rate_limit(trial);
	if (sampled < USUAL_COVERAGE * counted && !figure(trial, "dropped") &&
	    !figure(trial, "filtered") && !trial->event->throttles)
		warning(trial, "unfinished",
			"%.1f%% of the count is in periods that were never finished%s; a shorter period shows more of short tasks",
			100 * (1 - sampled / counted),
			event_is_clock(trial->event) ?
			", or that a late timer passed over" : "");
}

/* NAN if there were pauses, but the samples have no times to set them against. */
static double paused_share(const struct event *event)
{
	bool was_paused = event->paused_ns ||
			  (event->throttles && !event->attr.freq);

	if (was_paused && !(event->attr.sample_type & PERF_SAMPLE_TIME))
		return NAN;
	if (!event->paused_ns)
		return 0;
	return fmin(1, (double)event->paused_ns / event->active_ns);
}

static void judge_pauses(const struct trial *trial)
{
	double share = paused_share(trial->event);

	put_real(trial->entry, "paused_share", share);
	if (trial->event->throttles)
		warning(trial, "throttled",
			"the kernel paused sampling %ju times, to limit its rate",
			trial->event->throttles);
	if (isnan(share) || share > TOLERATED_SHARE)
		problem(trial, "coverage",
			"the kernel had stopped the counter for %s of the time; raise -c, or lower -F",
			isnan(share) ? "an unknown share" :
				       text("about %.0f%%", 100 * share));
}

static double share_of(const struct event *event, struct tally part)
{
	return event->weight ? (double)part.weight / event->weight :
			       (double)part.samples / event->samples;
}

static void judge_names(const struct trial *trial)
{
	const struct event *event = trial->event;
	struct tally later = event->unnamed_by_later_perf;
	double share = share_of(event, event->unnamed);

	if (event->unnamed.samples)
		note_by_share(trial, share, "unnamed",
			      "perf will give no name or a wrong one to %ju samples, %.1f%% of the weight: they come after their task's exit or change%s",
			      event->unnamed.samples, 100 * share,
			      trial->rec->is_split ?
			      ", or its records are in an earlier file" : "");
	if (later.samples)
		warning(trial, "unnamed_later",
			"read it with the perf that wrote it: 6.5 and later will not name %ju samples of exited tasks, %.1f%% of the weight",
			later.samples, 100 * share_of(event, later));
}

static uint64_t lost_by(const struct recording *rec, const struct event *event)
{
	return rec->has_final_losses ? event->lost_at_end : event->lost_in_ring;
}

/*
 * How many of the recording's lost records are this event's samples. A LOST
 * record may bear any id of its ring. The final figures are by event, and also
 * have what was skipped, and what perf left unread in the ring.
 */
static uint64_t explained_losses(const struct trial *trial, uint64_t lost)
{
	if (!trial->rec->has_final_losses)
		return figure(trial, "dropped");
	if (trial->event->samples < figure(trial, "emitted"))
		return lost;
	return MIN(lost, figure(trial, "dropped") + figure(trial, "skipped"));
}

/* Returns how many of the recording's lost records it has accounted for. */
static uint64_t judge_event(const struct trial *trial)
{
	uint64_t lost = lost_by(trial->rec, trial->event);

	put_count(trial->entry, "lost", lost);
	grain_describe(trial->entry, trial->event);
	if (trial->ledger) {
		judge_books(trial);
		judge_delivery(trial);
		judge_contents(trial);
		judge_merging(trial);
		judge_coverage(trial);
	} else if (lost) {
		problem(trial, "lost", "%ju records were lost", lost);
	}
	judge_pauses(trial);
	judge_names(trial);
	return trial->ledger ? explained_losses(trial, lost) : lost;
}

void judge(json_object *report, const struct recording *rec)
{
	struct trial trial = { .report = report, .rec = rec };
	uint64_t lost = 0, explained = 0;
	bool has_ledgers = true;
	const struct event *event;
	size_t index = 0;

	for (event = rec->events; event; event = event->next) {
		lost += lost_by(rec, event);
		if (!event_is_sampler(event))
			continue;
		trial.event = event;
		trial.entry = get_item(report, "events", index++);
		trial.ledger = get_value(trial.entry, "ledger");
		has_ledgers &= !!trial.ledger;
		explained += judge_event(&trial);
	}
	if (lost > explained)
		add_note(report, "problems", "side_band",
			 "%ju other records (mmap, comm, fork) were lost: some samples may get the wrong name",
			 lost - explained);
	if (rec->is_split && !has_ledgers)
		add_note(report, "warnings", "split",
			 "without a ledger, nothing shows whether these are all the files of the --switch-output run");
}
