// SPDX-License-Identifier: GPL-2.0
/* The receipt: a report that travels with its recording. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/driver.h"
#include "../lib/replace.h"
#include "verify.h"

static const char *fingerprint(json_object *report)
{
	return get_text(get_value(report, "recording"), "fingerprint");
}

static bool is_newer(json_object *receipt)
{
	return get_count(receipt, "zenpmu_receipt") > RECEIPT_FORMAT;
}

static const char *find_flaw(json_object *receipt)
{
	json_object *event, *ledger;

	if (!receipt)
		return "it is not JSON in UTF-8, or it is cut short";
	if (is_newer(receipt))
		return "a newer zenpmu wrote it";
	if (!get_count(receipt, "zenpmu_receipt") || !*fingerprint(receipt) ||
	    !get_length(receipt, "events"))
		return "it is JSON of another kind";
	for_each_item(event, receipt, "events") {
		ledger = get_value(event, "ledger");
		if (ledger && !ledger_is_whole(ledger))
			return "a figure is missing, or is not a count";
	}
	return NULL;
}

/* O_NONBLOCK: opening a FIFO would wait for a writer. Returns -1 if absent. */
static int open_regular(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	int error = errno;
	struct stat info;

	if (!(fd < 0 ? stat(path, &info) : fstat(fd, &info)) &&
	    !S_ISREG(info.st_mode))
		fail("%s: not a receipt: it is not a regular file", path);
	errno = error;
	if (fd < 0 && errno != ENOENT)
		fail("cannot read %s: %m", path);
	return fd;
}

/* json-c reads all of a file before it looks at it, so look first. */
static json_object *read_json(int fd)
{
	size_t mark = strlen(BYTE_ORDER_MARK);
	char start[sizeof(RECORDING_MAGIC)] = {};

	if (read(fd, start, sizeof(start) - 1) < 0 ||
	    !strcmp(start, RECORDING_MAGIC))
		return NULL;
	lseek(fd, strncmp(start, BYTE_ORDER_MARK, mark) ? 0 : mark, SEEK_SET);
	return json_object_from_fd(fd);
}

json_object *receipt_load(const char *path, bool is_replaceable)
{
	int fd = open_regular(path);
	json_object *receipt;
	const char *flaw;

	if (fd < 0)
		return NULL;
	receipt = read_json(fd);
	close(fd);
	flaw = find_flaw(receipt);
	if (flaw && (!is_replaceable || is_newer(receipt)))
		fail("%s: not a receipt: %s", path, flaw);
	return flaw ? NULL : receipt;
}

bool receipt_matches(json_object *receipt, json_object *report)
{
	return !strcmp(fingerprint(receipt), fingerprint(report)) &&
	       get_length(receipt, "events") == get_length(report, "events");
}

/* No two runs have the same count, and the same times where there are any. */
static bool is_same_run(json_object *saved, json_object *ledger)
{
	const char *time = "first_sample_time";

	return saved && ledger &&
	       get_count(saved, "counted") == get_count(ledger, "counted") &&
	       get_count(saved, "accepted") == get_count(ledger, "accepted") &&
	       (!get_value(saved, time) || !get_value(ledger, time) ||
		get_count(saved, time) == get_count(ledger, time));
}

bool receipt_saw_more(json_object *receipt, json_object *report)
{
	bool was_better = has_text(receipt, "verdict", "complete") &&
			  !has_text(report, "verdict", "complete");
	json_object *event, *saved;
	size_t index = 0;

	for_each_item(event, report, "events") {
		saved = get_item(receipt, "events", index++);
		if (is_same_run(get_value(saved, "ledger"),
				get_value(event, "ledger")) &&
		    (was_better || get_count(saved, "delivered") >
				   get_count(event, "delivered")))
			return true;
	}
	return false;
}

void receipt_consult(json_object *report, json_object *receipt)
{
	json_object *event, *saved;
	size_t index = 0;

	for_each_item(event, report, "events") {
		saved = get_item(receipt, "events", index++);
		put_value(event, "ledger",
			  json_object_get(get_value(saved, "ledger")));
	}
	put_text(report, "source", "receipt");
	if (get_value(receipt, "timeline"))
		put_value(report, "timeline",
			  json_object_get(get_value(receipt, "timeline")));
}

/* By renaming: whole or not at all, and never through someone's symlink. */
void receipt_save(json_object *report, const char *path)
{
	FILE *file = replace_begin(path, 0666);

	if (!strncmp(read_line(path) ?: "", RECORDING_MAGIC,
		     strlen(RECORDING_MAGIC)))
		fail("cannot write %s: it is a recording", path);
	print_json(file, report);
	replace_finish(file, path);
}
