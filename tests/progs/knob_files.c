// SPDX-License-Identifier: GPL-2.0
/* The files of the test knobs: who may use them, and what they accept. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define TEXT_SIZE	8192
#define RACE_ROUNDS	150

static const char * const knobs[] = {
	"hold_resident", "hold_evicted", "fail_start_after", "pause_drain",
	"inject_sample", "fail_emit",
};

static int knob_open(const char *knob, int flags)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), BOOKS "test/%s", knob);
	fd = open(path, flags);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

/* Write @format, with @id for its one conversion. Returns the errno, or 0. */
static int knob_write(const char *knob, const char *format, uint64_t id)
{
	int fd = knob_open(knob, O_WRONLY), length, error;
	char text[TEXT_SIZE];

	length = snprintf(text, sizeof(text), format, (unsigned long long)id);
	error = write(fd, text, length) < 0 ? errno : 0;
	close(fd);
	return error;
}

static void knob_read(const char *knob, char *text)
{
	FILE *file = fdopen(knob_open(knob, O_RDONLY), "r");

	text[0] = '\n';
	text[1 + fread(text + 1, 1, TEXT_SIZE - 2, file)] = '\0';
	fclose(file);
}

/* The value that the knob shows for @id, or -1 if it has no such line. */
static int64_t knob_value(const char *knob, uint64_t id)
{
	char text[TEXT_SIZE], start[32];
	const char *line;
	int64_t value;

	knob_read(knob, text);
	snprintf(start, sizeof(start), "\n%" PRIu64 " ", id);
	line = strstr(text, start);
	return line && sscanf(line, "%*u %" SCNd64, &value) == 1 ? value : -1;
}

static struct sampler start_target(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler target;

	attr.sample_period = ENDLESS_PERIOD;
	target = sampler_open(&attr, -1, 0, 2, 1);
	event_enable(target.fd);
	return target;
}

static bool is_for_root_alone(const char *knob)
{
	int fd = knob_open(knob, O_RDONLY);
	struct stat status;

	if (fstat(fd, &status))
		err(1, "%s", knob);
	close(fd);
	return !status.st_uid && (status.st_mode & 0777) == 0600;
}

static bool takes_spellings(const char *knob, uint64_t id)
{
	static const char * const good[] = {
		"%llu", "%llu\n", "%llu  ", "%llu 1", "%llu 1\n", "%llu  1 ",
	};
	bool all = true;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		if (!knob_write(knob, good[i], id) &&
		    !knob_write(knob, "%llu 0", id))
			continue;
		diag("%s refuses '%s'", knob, good[i]);
		all = false;
	}
	return all;
}

static bool refuses_nonsense(const char *knob, uint64_t id)
{
	static const char * const bad[] = {
		"\n", " ", "on", "-%llu", "%llux", "%llu x", "%llu -1",
		"%llu 1x", "%llu 1 1", "%llu,1", "%llu 1.5",
		"%llu 99999999999999999999", "%llu99999999999999999999",
		"%05000llu x",
	};
	bool all = true;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		if (knob_write(knob, bad[i], id) == EINVAL)
			continue;
		diag("%s does not refuse '%s' with EINVAL", knob, bad[i]);
		all = false;
	}
	return all;
}

static void check_knob(const char *knob)
{
	struct sampler target = start_target();
	char before[TEXT_SIZE], after[TEXT_SIZE];

	check(is_for_root_alone(knob), "%s is for root alone", knob);

	knob_read(knob, before);
	check(refuses_nonsense(knob, target.id), "%s refuses nonsense", knob);
	check_eq(ENOENT, knob_write(knob, "%llu", target.id + 1000000),
		 "%s refuses an unknown id", knob);
	knob_read(knob, after);
	check(!strcmp(before, after), "%s is unchanged by either", knob);

	check(takes_spellings(knob, target.id),
	      "%s takes spaces and a newline", knob);

	knob_set(knob, target.id, 1);
	check(knob_value(knob, target.id) >= 0, "%s lists its event", knob);
	sampler_close(&target);
	check(wait_until(1000, knob_value(knob, target.id) < 0) &&
	      knob_write(knob, "%llu", target.id) == ENOENT,
	      "%s ends with its event", knob);
}

static void input(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(knobs); i++)
		check_knob(knobs[i]);
}

static void acknowledgements(void)
{
	struct sampler target = start_target(), other = start_target();

	knob_set("fail_emit", target.id, 2);
	check_eq(0, knob_acks("fail_emit", target.id),
		 "a knob is not acknowledged before it takes effect");

	knob_set("inject_sample", other.id, 3);
	check(knob_wait("inject_sample", other.id, 3) &&
	      sampler_collect(&other) == 3, "it leaves other events alone");

	knob_set("inject_sample", target.id, 5);
	check(knob_wait("inject_sample", target.id, 5) &&
	      knob_acks("fail_emit", target.id) == 2 &&
	      sampler_collect(&target) == 3, "each effect is acknowledged");

	knob_set("fail_emit", target.id, 1);
	check_eq(0, knob_acks("fail_emit", target.id),
		 "a new write starts the tally again");
	knob_set("fail_emit", target.id, 0);
	knob_set("inject_sample", target.id, 1);
	check(knob_wait("inject_sample", target.id, 1) &&
	      sampler_collect(&target) == 4, "a value of 0 lifts the knob");
	sampler_close(&other);
	sampler_close(&target);
}

struct race {
	_Atomic uint64_t id;
	_Atomic unsigned int hits, odd_errors;
	_Atomic bool over;
};

static void *turn_knobs(void *argument)
{
	struct race *race = argument;

	pin_to_cpu(1);
	for (unsigned int i = 0; !race->over; i++) {
		const char *knob = knobs[i % ARRAY_SIZE(knobs)];
		int error = knob_write(knob, "%llu", race->id);

		race->hits += !error;
		race->odd_errors += error && error != ENOENT;
		knob_value(knob, race->id);
	}
	return NULL;
}

static void race_with_close(void)
{
	struct race race = { .id = INT_MAX };
	pthread_t thread;

	errno = pthread_create(&thread, NULL, turn_knobs, &race);
	if (errno)
		err(1, "starting a thread");
	for (int round = 0; round < RACE_ROUNDS; round++) {
		struct sampler target = start_target();
		unsigned int hits = race.hits;

		race.id = target.id;
		wait_until(5000, race.hits > hits);
		sampler_close(&target);
	}
	race.over = true;
	pthread_join(thread, NULL);

	check_range(RACE_ROUNDS, INT_MAX, race.hits,
		    "knobs are turned while their events are closed");
	check_eq(0, race.odd_errors, "each write finds its event or ENOENT");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "input", input },
		{ "acknowledgements", acknowledgements },
		{ "race_with_close", race_with_close },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
