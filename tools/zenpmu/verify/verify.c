// SPDX-License-Identifier: GPL-2.0
/* zenpmu verify: is everything that was sampled in this recording? */
#include <string.h>

#include "../lib/inputs.h"
#include "verify.h"

struct request {
	struct inputs inputs;
	const char *path;	/* the first of them */
	const char *receipt, *ledger;
	bool save, needs_receipt;
};

static enum { NO_TIMELINE, TIMELINE_BY_CPU, TIMELINE_SUMMED } timeline;

/* That of a whole run must not take the place of its first file's. */
static const char *receipt_beside(const struct request *request)
{
	const char *path = request->path;
	int length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	return text("%.*s%s" RECEIPT_SUFFIX, length, path,
		    request->inputs.count > 1 ? ".all" : "");
}

static void parse_timeline(const char *word)
{
	if (word && strcmp(word, "cpu") && strcmp(word, "sum"))
		usage_error(&verify_command, "--timeline is cpu or sum, not '%s'", word);
	timeline = word && *word == 's' ? TIMELINE_SUMMED : TIMELINE_BY_CPU;
}

static struct request parse_request(int argc, char **argv)
{
	struct request request = {};
	int option;

	while ((option = next_option(&verify_command, argc, argv)) != -1) {
		if (option == 's')
			request.save = true;
		else if (option == 't')
			parse_timeline(optarg);
		else if (option == 'r')
			request.receipt = optarg;
		else
			request.ledger = optarg;
	}
	request.inputs = inputs_parse(&verify_command, argc - optind,
				      argv + optind);
	request.path = request.inputs.paths[0];
	request.needs_receipt = request.receipt && !request.save;
	if (!request.receipt && !is_stdin(request.path))
		request.receipt = receipt_beside(&request);
	if (!request.receipt && request.save)
		usage_error(&verify_command, "a pipe's --save needs --receipt");
	return request;
}

/* What the recount is held against. */
struct basis {
	struct finding finding;
	bool has_ledger;	/* the driver's or a copy, for every event */
	json_object *receipt;	/* the one that is there already, or NULL */
	bool receipt_is_own;	/* it is this recording's */
	bool receipt_vouches;	/* and it has every ledger */
};

static struct basis gather(json_object *report, const struct recording *rec,
			   const struct request *request)
{
	struct basis basis = {};

	basis.finding = ledger_consult(report, rec, request->path,
				       request->ledger);
	basis.has_ledger = !basis.finding.doubt &&
			   has_text(report, "source", "ledger");
	if (request->receipt)
		basis.receipt = receipt_load(request->receipt,
					     request->save && basis.has_ledger);
	if (!basis.receipt && request->needs_receipt)
		fail("cannot read %s: %m", request->receipt);
	basis.receipt_is_own = basis.receipt &&
			       receipt_matches(basis.receipt, report);
	basis.receipt_vouches = basis.receipt_is_own &&
				ledger_covers(basis.receipt, rec);
	return basis;
}

/*
 * A checksum ties a receipt to its recording, so it goes before a ledger that
 * only has the same ids and counts. Where a ledger knows the recording, a
 * receipt that does not fit is merely left over from an earlier one. Returns
 * false if the receipt is all there is, or was asked for, and does not fit.
 */
static bool consult_receipt(json_object *report, const struct request *request,
			    struct basis *basis)
{
	bool binding = request->needs_receipt || !basis->has_ledger;
	bool is_surer = basis->receipt_vouches && !basis->finding.is_proven &&
			!request->ledger;

	if (basis->receipt_is_own && (binding || is_surer)) {
		receipt_consult(report, basis->receipt);
		basis->finding.doubt = basis->receipt_vouches ? NULL :
			"the receipt was made without the ledger";
	}
	if (!basis->receipt || basis->receipt_is_own || request->save)
		return true;
	add_note(report, binding ? "problems" : "warnings", "other_receipt",
		 "%s is the receipt of another recording, or this one has changed since; --save replaces it",
		 request->receipt);
	return !binding;
}

/* A receipt may be the only trace of its ledger, so a good one is kept. */
static const char *why_not_saved(json_object *report, const struct basis *basis)
{
	if (basis->finding.doubt)
		return "without the ledger there is no receipt to save";
	if (basis->receipt_vouches && !basis->finding.is_proven)
		return "the recording has a receipt already, which is kept";
	if (!basis->receipt_is_own && receipt_saw_more(basis->receipt, report))
		return "the receipt is kept: it was made when the recording had more in it";
	return NULL;
}

static void save(json_object *report, const struct basis *basis,
		 const char *path)
{
	const char *reason = why_not_saved(report, basis);

	if (reason)
		add_note(report, "warnings", "not_saved", "%s", reason);
	else
		receipt_save(report, path);
}

static bool can_be_adopted(const struct recording *rec,
			   const struct event *event)
{
	if (event_is_clock(event))
		return true;
	return !strncmp(event->pmu, "ibs_", 4) ||
	       (!strcmp(event->pmu, "cpu") && !rec->cpu_is_zenpmu);
}

/* The file does not say whether it was adopted, so this must fit both. */
static void advise(json_object *report, const struct recording *rec,
		   const char *gap)
{
	const struct event *event;
	json_object *entry;
	size_t index = 0;

	for (event = rec->events; event; event = event->next) {
		if (!event_is_sampler(event))
			continue;
		entry = get_item(report, "events", index++);
		if (get_value(entry, "ledger") || !can_be_adopted(rec, event))
			continue;
		add_note(report, "advice", "adopt",
			 "%s has no ledger (%s). A recording that is made after 'sudo zenpmu adopt samples' has one, and keeps its samples through a stall%s",
			 get_text(entry, "name"), gap, event_is_clock(event) ? "" :
			 "; on a CPU other than Zen or Hygon, add -e cpu-clock");
		return;
	}
}

static enum status conclude(json_object *report, const char *verdict,
			    enum status status)
{
	put_text(report, "verdict", verdict);
	return status;
}

/* @doubt is why the ledger does not vouch for some event, if it does not. */
static enum status pass_verdict(json_object *report, bool receipt_fits,
				const char *doubt)
{
	bool has_problems = get_length(report, "problems");

	if (!receipt_fits)
		return conclude(report, "mismatch", STATUS_NO);
	if (doubt)
		add_note(report, "problems", "no_ledger",
			 "no ledger and no receipt to hold it against: %s",
			 doubt);
	if (has_problems)
		return conclude(report, "incomplete", STATUS_NO);
	if (doubt)
		return conclude(report, "unverified", STATUS_UNVERIFIED);
	return conclude(report, "complete", STATUS_OK);
}

static void print_report(FILE *out, json_object *report)
{
	report_print(out, report);
	if (timeline)
		timeline_print(out, report, timeline == TIMELINE_SUMMED);
}

static enum status run_verify(int argc, char **argv)
{
	struct request request = parse_request(argc, argv);
	struct recording rec = {};
	json_object *report;
	struct basis basis;
	enum status status;
	bool fits;

	if (timeline)
		rec.visitor = timeline_visitor();
	inputs_read(&request.inputs, &rec);
	report = report_start(&rec, request.path);
	if (!get_length(report, "events"))
		fail("%s: it has no sampling event%s", request.path,
		     rec.has_readings ? "; perf stat wrote it" : "");

	basis = gather(report, &rec, &request);
	/* A receipt has it too, for when the ledger is gone. */
	if (timeline || request.save)
		timeline_describe(report, &basis.finding.spans, &rec);
	fits = consult_receipt(report, &request, &basis);
	judge(report, &rec);
	advise(report, &rec, basis.finding.gap);
	status = pass_verdict(report, fits, basis.finding.doubt);
	if (request.save)
		save(report, &basis, request.receipt);
	return output_report(report, print_report, status);
}

const struct command verify_command = {
	.name = "verify",
	.summary = "check that a recording holds every sample, and give a receipt",
	.help = "usage: zenpmu verify [OPTION]... [FILE... | DIRECTORY | -]\n\n"
		"Recounts a recording (perf.data by default) and holds it against the\n"
		"driver's ledger, which needs root, or else against its receipt. Name\n"
		"all the files of a --switch-output run together.\n\n"
		"  -s, --save           save the receipt, to check it on another host\n"
		"  -r, --receipt PATH   the receipt's place, instead of FILE.receipt\n"
		"  -l, --ledger PATH    use this copy of the driver's \"events\" file\n"
		"  -t, --timeline[=sum] draw where the run was live, replayed, merged or lost,\n"
		"                       for each CPU or summed\n"
		COMMON_HELP "\n"
		"Exit status: 0 nothing is missing; 1 samples, stacks or names are, or the\n"
		"receipt does not fit; 2 bad usage; 3 unreadable, truncated or foreign; 4 no\n"
		"ledger or receipt.\n",
	.letters = ":sr:l:t::jh",
	.options = (const struct option[]){
		{ "save", no_argument, NULL, 's' },
		{ "receipt", required_argument, NULL, 'r' },
		{ "ledger", required_argument, NULL, 'l' },
		{ "timeline", optional_argument, NULL, 't' },
		OPTION_JSON, OPTION_HELP,
		{}
	},
	.run = run_verify,
};
