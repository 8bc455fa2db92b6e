// SPDX-License-Identifier: GPL-2.0
/*
 * "perf stat record" writes each event's attribute, perf ids and raw readings
 * in a format that is the same in every version, and that we can read. The ids
 * lead to the driver's books; perf's text has none.
 */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver.h"
#include "measure.h"
#include "packages.h"

#define PERF_WORDS_MAX	16

static void check_target(const struct measurement *m,
			 const struct command *command)
{
	if (m->all_cpus && m->pids)
		usage_error(command, "-a and -p exclude each other");
	if (!m->all_cpus && !m->pids && !*m->command)
		usage_error(command, "name a command, -a or -p");
	if (m->pids && (!*m->pids || m->pids[strspn(m->pids, "0123456789,")]))
		usage_error(command, "'%s' is not a list of pids", m->pids);
}

int measure_next_option(struct measurement *m, const struct command *command,
			int argc, char **argv)
{
	for (;;) {
		int option = next_option(command, argc, argv);

		switch (option) {
		case 'a':
			m->all_cpus = true;
			break;
		case 'p':
			m->pids = optarg;
			break;
		case 'o':
			m->output = optarg;
			break;
		case -1:
			m->command = argv + optind;
			check_target(m, command);
			return option;
		default:
			return option;
		}
	}
}

static char **perf_words(const struct measurement *m, const char *events,
			 const char *path)
{
	static const char *const start[] = {
		"perf", "stat", "record", "--quiet"
	};
	const char **words, **end;
	size_t count = 0;

	while (m->command[count])
		count++;
	words = must(calloc(PERF_WORDS_MAX + count, sizeof(*words)));
	end = mempcpy(words, start, sizeof(start));
	*end++ = text("--output=%s", path);
	*end++ = text("--event=%s", events);
	if (m->all_cpus)
		*end++ = "--all-cpus";
	if (m->pids)
		*end++ = text("--pid=%s", m->pids);
	*end++ = "--";
	memcpy(end, m->command, count * sizeof(*words));
	return (char **)words;
}

/* A reader of JSON on standard output must find nothing else there. */
static pid_t start_perf(const struct measurement *m, char **words,
			const sigset_t *mask)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t pid;
	int error;

	posix_spawn_file_actions_init(&actions);
	if (output_is_json && !m->output)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO,
						 STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, mask);
	error = posix_spawnp(&pid, "perf", &actions, &attributes, words,
			     environ);
	if (error)
		fail("cannot run perf: %s. Run: %s", strerror(error),
		     cure_install_perf());
	return pid;
}

/*
 * perf stat leaves a result only after SIGINT, and then still waits for its
 * command. A terminal signals that too; for a kill(2), it is up to us.
 */
static void pass_on(const siginfo_t *info, pid_t perf)
{
	char *child = read_line(text("/proc/%d/task/%d/children", perf, perf));

	kill(perf, SIGINT);
	if (info->si_code != SI_KERNEL && child && atoi(child) > 0)
		kill(atoi(child), info->si_signo);
}

/* Signals go to perf, and we live on to report. Returns its wait status. */
static int run_perf(const struct measurement *m, char **words)
{
	sigset_t awaited, before;
	siginfo_t info;
	int status;
	pid_t pid;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGINT);
	sigaddset(&awaited, SIGTERM);
	sigprocmask(SIG_BLOCK, &awaited, &before);
	signal(SIGCHLD, SIG_DFL);

	pid = start_perf(m, words, &before);
	while (!waitpid(pid, &status, WNOHANG))
		if (sigwaitinfo(&awaited, &info) > 0 && info.si_signo != SIGCHLD)
			pass_on(&info, pid);
	return status;
}

json_object *measure(struct measurement *m, const char *events)
{
	json_object *report = must(json_object_new_object());
	int fd = memfd_create("zenpmu", MFD_CLOEXEC), status;
	char *path = text("/proc/%d/fd/%d", getpid(), fd);

	if (fd < 0)
		fail("cannot make a file for perf: %m");
	if (m->output)
		output_open(m->output);
	status = run_perf(m, perf_words(m, events, path));
	if (recording_read_path(&m->result, path) || !m->result.has_readings)
		fail("perf counted nothing. If it has not said why, 'zenpmu doctor' will");

	put_value(report, "command_status", NULL);
	/* perf passes on its command's status, unless a signal ends perf. */
	if (*m->command && WIFEXITED(status)) {
		m->command_status = WEXITSTATUS(status);
		put_count(report, "command_status", m->command_status);
	}
	put_array(report, "warnings");
	if (m->command_status)
		add_note(report, "warnings", "command_failed",
			 "%s ended with status %d", *m->command,
			 m->command_status);
	return report;
}

enum status measure_status(const struct measurement *m)
{
	return m->command_status ? STATUS_NO : STATUS_OK;
}

double scaled_value(const struct instance *instance)
{
	if (!instance->running)
		return 0;
	return (double)instance->value * instance->enabled / instance->running;
}

/* Each CPU or thread is scaled by its own times, as perf does it. */
struct reading reading_of(const struct event *event)
{
	const struct instance *each;
	struct reading sum = {};

	for (each = event->instances; each; each = each->next) {
		sum.raw += each->value;
		sum.enabled += each->enabled;
		sum.running += each->running;
		sum.scaled += scaled_value(each);
	}
	if (!sum.running)
		sum.scaled = NAN;
	return sum;
}
