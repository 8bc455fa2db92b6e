// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inputs.h"
#include "progress.h"

bool is_stdin(const char *path)
{
	return !strcmp(path, "-");
}

bool is_same_file(const char *left, const char *right)
{
	struct stat a, b;

	return !stat(left, &a) && !stat(right, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

/* perf names the files of a run by the time at which it finished them. */
static int compare_paths(const void *left, const void *right)
{
	return strverscmp(basename(*(const char *const *)left),
			  basename(*(const char *const *)right));
}

/* "perf.data.*" also matches the receipts, once they have been saved. */
struct inputs inputs_parse(const struct command *command, int count,
			   char **words)
{
	const char **paths = must(calloc(count + 1, sizeof(*paths)));
	int taken = 0;

	for (int i = 0; i < count; i++)
		if (strcmp(strrchr(words[i], '.') ?: "", RECEIPT_SUFFIX))
			paths[taken++] = words[i];
	if (!taken)
		paths[taken++] = count ? words[0] : "perf.data";
	qsort(paths, taken, sizeof(*paths), compare_paths);
	for (int i = 1; i < taken; i++) {
		if (is_stdin(paths[i - 1]) || is_stdin(paths[i]))
			usage_error(command, "one recording at a time");
		if (is_same_file(paths[i - 1], paths[i]))
			usage_error(command, "%s is named twice", paths[i]);
	}
	if (is_stdin(paths[0]) && isatty(STDIN_FILENO))
		usage_error(command, "standard input is a terminal");
	return (struct inputs){ command, paths, taken };
}

static void show_reading(uint64_t done, uint64_t total)
{
	progress_show("reading", done, total);
}

void inputs_read(const struct inputs *inputs, struct recording *rec)
{
	rec->progress = show_reading;
	for (int i = 0; i < inputs->count; i++) {
		const char *path = inputs->paths[i];
		int status = is_stdin(path) ? recording_read_stream(rec, stdin) :
					      recording_read_path(rec, path);

		progress_clear();
		if (rec->has_stranger)
			usage_error(inputs->command,
				    "one recording at a time: %s: %s", path,
				    rec->error);
		if (status)
			fail("%s: %s", path, rec->error);
	}
}

const char *event_name(const struct event *event)
{
	if (*event->name)
		return event->name;
	return text("type %u, config %#llx", event->attr.type,
		    event->attr.config);
}
