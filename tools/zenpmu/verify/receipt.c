// SPDX-License-Identifier: GPL-2.0
/* The receipt: a report that travels with its recording. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/driver.h"
#include "verify.h"

static const char *fingerprint(json_object *report)
{
	return get_text(get_value(report, "recording"), "fingerprint");
}

static const char *find_flaw(json_object *receipt)
{
	json_object *event, *ledger;

	if (!receipt)
		return "it is not JSON in UTF-8, without a byte order mark, or it is cut short";
	if (get_count(receipt, "zenpmu_receipt") > RECEIPT_FORMAT)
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

json_object *receipt_load(const char *path)
{
	json_object *receipt;
	const char *flaw;

	if (access(path, R_OK)) {
		if (errno != ENOENT)
			fail("cannot read %s: %m", path);
		return NULL;
	}
	receipt = json_object_from_file(path);
	flaw = find_flaw(receipt);
	if (flaw)
		fail("%s: not a receipt: %s", path, flaw);
	return receipt;
}

bool receipt_matches(json_object *receipt, json_object *report)
{
	return !strcmp(fingerprint(receipt), fingerprint(report)) &&
	       get_length(receipt, "events") == get_length(report, "events");
}

void receipt_consult(json_object *report, json_object *receipt)
{
	json_object *event, *saved;
	size_t index = 0;

	for_each_item(event, report, "events") {
		saved = get_item(receipt, "events", index++);
		put_value(event, "ledger", get_value(saved, "ledger"));
	}
	put_text(report, "source", "receipt");
}

/* By renaming: whole or not at all, and never through someone's symlink. */
void receipt_save(json_object *report, const char *path)
{
	char *temporary = text("%s.XXXXXX", path);
	mode_t mask = umask(0);
	struct stat old;
	FILE *file;
	int fd, error;

	umask(mask);
	if (!stat(path, &old) && !S_ISREG(old.st_mode))
		fail("cannot write %s: it is not a regular file", path);
	if (!strncmp(read_line(path) ?: "", RECORDING_MAGIC,
		     strlen(RECORDING_MAGIC)))
		fail("cannot write %s: it is a recording", path);
	fd = mkstemp(temporary);
	if (fd < 0)
		fail("cannot write %s: %m", path);
	file = must(fdopen(fd, "w"));
	print_json(file, report);
	if (!ferror(file) && !fchmod(fd, 0666 & ~mask) && !fclose(file) &&
	    !rename(temporary, path))
		return;
	error = errno;
	unlink(temporary);
	fail("cannot write %s: %s", path, strerror(error));
}
