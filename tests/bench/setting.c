// SPDX-License-Identifier: GPL-2.0
/* Changing the machine's settings for the length of a job. */
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "measure.h"

struct found {
	const char *path;
	unsigned int number;
	pid_t changer;
};

void write_number(const char *path, unsigned int number)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", number);
	write_file(path, text);
}

/* Children inherit this handler, and their exit must change nothing. */
static void restore_setting(int status, void *argument)
{
	const struct found *found = argument;

	if (getpid() == found->changer &&
	    !try_write(found->path, "%u", found->number))
		warnx("cannot put %s back (status %d)", found->path, status);
}

void override_setting(const char *path, unsigned int number)
{
	struct found *found = malloc(sizeof(*found));

	if (!found)
		err(1, "malloc");
	*found = (struct found) { path, read_number("", path), getpid() };
	on_exit(restore_setting, found);
	write_number(path, number);
}
