// SPDX-License-Identifier: GPL-2.0
/* Holding the recount against the ledger, and against perf's own losses. */
#include "verify.h"

struct trial {
	json_object *report;
	const struct event *event;
	const char *name;
	json_object *ledger;
};

static void note(const struct trial *trial, const char *list, const char *code,
		 const char *message)
{
	add_note(trial->report, list, code, "%s: %s", trial->name, message);
}

#define problem(trial, code, ...) \
	note(trial, "problems", code, text(__VA_ARGS__))
#define warning(trial, code, ...) \
	note(trial, "warnings", code, text(__VA_ARGS__))

static uint64_t figure(const struct trial *trial, const char *name)
{
	return get_count(trial->ledger, name);
}

static void judge_books(const struct trial *trial)
{
	uint64_t dropped = figure(trial, "dropped") + figure(trial, "queued");

	if (figure(trial, "accepted") != figure(trial, "emitted") +
	    figure(trial, "merged") + figure(trial, "filtered") + dropped)
		problem(trial, "unbalanced", "the ledger does not add up");
	if (dropped)
		problem(trial, "dropped", "the driver dropped %ju samples",
			dropped);
}

static void judge_delivery(const struct trial *trial)
{
	const struct event *event = trial->event;
	uint64_t emitted = figure(trial, "emitted");
	uint64_t weight = figure(trial, "period_emitted");

	if (event->samples < emitted)
		problem(trial, "missing",
			"%ju samples that the driver emitted are not in the file%s",
			emitted - event->samples,
			event->attr.write_backward ?
			"; --overwrite keeps only the newest" : "");
	else if (event->samples > emitted)
		problem(trial, "surplus",
			"the file holds %ju samples more than the driver emitted",
			event->samples - emitted);
	else if (event->attr.sample_type & PERF_SAMPLE_PERIOD &&
		 event->weight != weight)
		problem(trial, "weight",
			"the periods add up to %ju, but the driver emitted %ju",
			event->weight, weight);
}

/* Each is a line of the ledger, and the code of its warning. */
static void warn_of_grain(const struct trial *trial)
{
	static const struct {
		const char *line, *meaning;
	} flaws[] = {
		{ "merged",
		  "samples were merged: a tool that ignores periods will show wrong shares" },
		{ "stack_omitted", "samples have no user stack" },
		{ "restamped", "samples bear a wrong thread, time or CPU" },
		{ "throttled", "periods were lengthened, to limit the rate" },
		{}
	}, *flaw;

	for (flaw = flaws; flaw->line; flaw++)
		if (figure(trial, flaw->line))
			warning(trial, flaw->line, "%ju %s",
				figure(trial, flaw->line), flaw->meaning);
}

static uint64_t lost_by(const struct recording *rec, const struct event *event)
{
	return rec->has_final_losses ? event->lost_at_end : event->lost_in_ring;
}

/* Returns how many of the recording's lost records it has accounted for. */
static uint64_t judge_event(struct trial *trial, json_object *entry,
			    uint64_t lost)
{
	uint64_t counted = figure(trial, "counted");
	uint64_t dropped = figure(trial, "dropped");

	put_count(entry, "lost", lost);
	if (trial->event->throttles)
		warning(trial, "throttled",
			"the kernel paused sampling %ju times, to limit its rate",
			trial->event->throttles);
	if (!trial->ledger) {
		if (lost)
			problem(trial, "lost", "%ju records were lost", lost);
		return lost;
	}
	if (counted)
		put_real(entry, "coverage",
			 (double)trial->event->weight / counted);
	judge_books(trial);
	judge_delivery(trial);
	warn_of_grain(trial);
	return dropped;
}

void judge(json_object *report, const struct recording *rec)
{
	struct trial trial = { .report = report };
	uint64_t lost = 0, explained = 0;
	const struct event *event;
	json_object *entry;
	size_t index = 0;

	for (event = rec->events; event; event = event->next) {
		lost += lost_by(rec, event);
		if (!event_is_sampler(event))
			continue;
		trial.event = event;
		entry = get_item(report, "events", index++);
		trial.name = get_text(entry, "name");
		trial.ledger = get_value(entry, "ledger");
		explained += judge_event(&trial, entry, lost_by(rec, event));
	}
	if (lost > explained)
		add_note(report, "problems", "side_band",
			 "%ju other records (mmap, comm, fork) were lost: some samples may get the wrong name",
			 lost - explained);
}
