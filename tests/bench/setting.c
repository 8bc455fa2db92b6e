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

/* Its children inherit the handler that calls adoption_end(). */
static pid_t adopter;

void adoption_begin(void)
{
	adopter = getpid();
	if (job.adopt)
		write_file(PARAMETERS "adopt", job.adopt);
	if (!job.watchdog)
		return;
	write_number(SYSCTL "nmi_watchdog", 1);
	if (!live("reserved") == (job.adopt && !strcmp(job.adopt, "all")))
		errx(1, "the watchdog is on the wrong driver's counters");
}

/* The hooks come out only once zenpmu has let go of the counters. */
void adoption_end(void)
{
	if (getpid() != adopter)
		return;
	adopter = 0;
	if (job.watchdog && !try_write(SYSCTL "nmi_watchdog", "0"))
		warnx("cannot stop the watchdog");
	if (!job.adopt)
		return;
	live_settles();
	if (!try_write(PARAMETERS "adopt", "none"))
		warnx("cannot put adopt back");
}
