// SPDX-License-Identifier: GPL-2.0
/* zenpmu verify: is everything that was sampled in this recording? */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../lib/command.h"
#include "verify.h"

#define PROGRESS_INTERVAL_MS	100
#define CLEAR_LINE		"\r\033[K"

struct request {
	const char *path, *receipt, *ledger;
	bool save, needs_receipt;
};

static bool is_stdin(const struct request *request)
{
	return !strcmp(request->path, "-");
}

static const char *receipt_beside(const char *path)
{
	int length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	return text("%.*s.receipt", length, path);
}

static struct request parse_request(int argc, char **argv)
{
	struct request request = { .path = "perf.data" };
	int option;

	while ((option = next_option(&verify_command, argc, argv)) != -1) {
		if (option == 's')
			request.save = true;
		else if (option == 'r')
			request.receipt = optarg;
		else
			request.ledger = optarg;
	}
	if (optind < argc)
		request.path = argv[optind++];
	if (optind < argc)
		usage_error(&verify_command, "one recording at a time");
	request.needs_receipt = request.receipt && !request.save;
	if (!request.receipt && !is_stdin(&request))
		request.receipt = receipt_beside(request.path);
	if (!request.receipt && request.save)
		usage_error(&verify_command, "a pipe's --save needs --receipt");
	if (is_stdin(&request) && isatty(STDIN_FILENO))
		usage_error(&verify_command, "standard input is a terminal");
	return request;
}

static void show_progress(uint64_t done, uint64_t total)
{
	static long next_ms;
	struct timespec now;
	long now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
	if (now_ms < next_ms)
		return;
	next_ms = now_ms + PROGRESS_INTERVAL_MS;
	fprintf(stderr, CLEAR_LINE "reading: %ju MiB", done >> 20);
	if (total)
		fprintf(stderr, ", %.0f%%", 100.0 * done / total);
}

static void recount(struct recording *rec, const struct request *request)
{
	int status;

	if (isatty(STDERR_FILENO))
		rec->progress = show_progress;
	if (is_stdin(request))
		status = recording_read_stream(rec, stdin);
	else
		status = recording_read_path(rec, request->path);
	if (rec->progress)
		fputs(CLEAR_LINE, stderr);
	if (status)
		fail("%s: %s", request->path, rec->error);
}

/*
 * The ledger is first-hand, so where it knows the recording, a receipt that
 * does not fit is merely left over from an earlier one. Returns false if the
 * receipt is all there is to go by, or was asked for, and does not fit.
 */
static bool consult_receipt(json_object *report, const struct request *request,
			    bool has_ledger)
{
	json_object *receipt = receipt_load(request->receipt);
	bool binding = request->needs_receipt || !has_ledger;

	if (!receipt && request->needs_receipt)
		fail("cannot read %s: %m", request->receipt);
	if (!receipt)
		return true;
	if (receipt_matches(receipt, report)) {
		if (binding)
			receipt_consult(report, receipt);
		return true;
	}
	if (request->save)
		return true;
	add_note(report, binding ? "problems" : "warnings", "other_receipt",
		 "%s is the receipt of another recording, or this one has changed since; --save replaces it",
		 request->receipt);
	return !binding;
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

static enum status run_verify(int argc, char **argv)
{
	struct request request = parse_request(argc, argv);
	struct recording rec = {};
	bool has_ledger, fits = true;
	json_object *report;
	enum status status;
	const char *doubt;

	recount(&rec, &request);
	report = report_start(&rec, request.path);
	if (!get_length(report, "events"))
		fail("%s: it has no sampling event%s", request.path,
		     rec.has_readings ? "; perf stat wrote it" : "");

	doubt = ledger_consult(report, &rec, request.path, request.ledger);
	has_ledger = !doubt && has_text(report, "source", "ledger");
	if (request.receipt && !(request.save && has_ledger))
		fits = consult_receipt(report, &request, has_ledger);
	if (has_text(report, "source", "receipt"))
		doubt = ledger_covers(report, &rec) ? NULL :
			"the receipt was made without the ledger";
	judge(report, &rec);
	status = pass_verdict(report, fits, doubt);

	if (request.save && doubt)
		add_note(report, "warnings", "not_saved",
			 "without the ledger there is no receipt to save");
	else if (request.save)
		receipt_save(report, request.receipt);
	return output_report(report, report_print, status);
}

const struct command verify_command = {
	.name = "verify",
	.summary = "check that a recording holds every sample, and give a receipt",
	.help = "usage: zenpmu verify [OPTION]... [FILE | DIRECTORY | -]\n\n"
		"Recounts a recording (perf.data by default) and holds it against the\n"
		"driver's ledger, which needs root, or else against its receipt.\n\n"
		"  -s, --save           save the receipt, to check it on another host\n"
		"  -r, --receipt PATH   the receipt's place, instead of FILE.receipt\n"
		"  -l, --ledger PATH    use this copy of the driver's \"events\" file\n"
		COMMON_HELP "\n"
		"Exit status: 0 nothing is missing; 1 something is, or the receipt does not\n"
		"fit; 2 bad usage; 3 unreadable, truncated or foreign; 4 no ledger or receipt.\n",
	.letters = ":sr:l:jh",
	.options = (const struct option[]){
		{ "save", no_argument, NULL, 's' },
		{ "receipt", required_argument, NULL, 'r' },
		{ "ledger", required_argument, NULL, 'l' },
		OPTION_JSON, OPTION_HELP,
		{}
	},
	.run = run_verify,
};
