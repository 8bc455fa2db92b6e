/* SPDX-License-Identifier: GPL-2.0 */
/* The recording that a command line names. */
#ifndef ZENPMU_INPUTS_H
#define ZENPMU_INPUTS_H

#include "../recording/recording.h"
#include "command.h"

#define RECEIPT_SUFFIX	".receipt"

struct inputs {
	const struct command *command;
	const char **paths;	/* several, for a --switch-output run */
	int count;
};

bool is_stdin(const char *path);
bool is_same_file(const char *left, const char *right);

/* In the order in which perf wrote them; perf.data if there are no @words. */
struct inputs inputs_parse(const struct command *command, int count,
			   char **words);
/* Exits if one cannot be read. */
void inputs_read(const struct inputs *inputs, struct recording *rec);
/* As the user typed it or, if the file does not say, by its numbers. */
const char *event_name(const struct event *event);

#endif
