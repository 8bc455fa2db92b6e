// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/kernel_log.h"
#include "setting.h"

/* The driver's reason, if it has logged one since its last line was @before. */
static const char *reason_since(const char *before, const char *otherwise)
{
	const char *last = kernel_log_last("");

	return last && strcmp(last, before ?: "") ? last : otherwise;
}

/* Debian leaves /sbin off a user's PATH, and "su" keeps that. */
static void run_modprobe(enum adopt wanted)
{
	char *parameter = text("adopt=%s", adopt_names[wanted]);
	char *const words[] = { "modprobe", "zenpmu", parameter, NULL };
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	errno = posix_spawnp(&pid, *words, &actions, NULL, words, environ);
	if (errno == ENOENT)
		errno = posix_spawn(&pid, "/sbin/modprobe", &actions, NULL,
				    words, environ);
	if (errno)
		fail("cannot run modprobe: %m");
	waitpid(pid, NULL, 0);
}

static void load_module(enum adopt wanted)
{
	const char *before = kernel_log_last("");

	run_modprobe(wanted);
	if (!driver_is_loaded())
		fail("the module does not load: %s",
		     reason_since(before, "'sudo zenpmu doctor' tells why"));
}

void setting_write(enum adopt wanted)
{
	const char *before, *error;

	if (!driver_is_loaded() && wanted != ADOPT_NONE)
		load_module(wanted);
	if (access(ADOPT_SETTING, F_OK)) {
		if (wanted == ADOPT_NONE)
			return;
		fail("the loaded module is too old to adopt: first run 'sudo modprobe -r zenpmu'");
	}
	if (driver_is_primary() && wanted == ADOPT_ALL)
		fail("in primary mode, every client has zenpmu's counters already");

	before = kernel_log_last("");
	if (write_line(ADOPT_SETTING, adopt_names[wanted]))
		return;
	error = strerror(errno);
	fail("cannot set adopt=%s: %s", adopt_names[wanted],
	     reason_since(before, error));
}
