// SPDX-License-Identifier: GPL-2.0
/* What debugfs says about open groups and about what the driver holds. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/counting.h"

static char book[1 << 16];

static const char *read_groups(void)
{
	FILE *file = book_open("groups");

	book[fread(book, 1, sizeof(book) - 1, file)] = '\0';
	fclose(file);
	return book;
}

static unsigned int occurrences(const char *text, char character)
{
	unsigned int count = 0;

	for (; *text; text++)
		count += *text == character;
	return count;
}

static void check_word(int leader, const char *word, const char *name)
{
	if (!check(group_has(event_id(leader), word), "%s", name))
		diag("no %s in: %s", word, read_groups());
}

static void one_group(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int fds[2], leader = group_open(&attr, -1, 1, fds, 2);
	uint64_t id = event_id(leader);
	struct reading reading;
	uint64_t running;
	char members[64];

	snprintf(members, sizeof(members), "members=%" PRIu64 ",%" PRIu64, id,
		 event_id(fds[1]));
	check_eq(1, occurrences(read_groups(), '\n'), "a group is one line");
	check_word(leader, members, "it lists its members");
	check_eq(getpid(), group_field(id, "owner"), "its owner");
	check_word(leader, "cpu=1", "and its CPU");
	check_word(leader, "state=off", "a disabled group is off");
	check_word(leader, "counters=-", "and holds no counter");
	check_eq(2, live("events"), "live counts both events");

	event_enable(leader);
	check_word(leader, "state=resident", "an enabled group is resident");
	check_eq(2, live("counters"), "live counts its two counters");
	work();
	running = group_field(id, "time_running");
	event_disable(leader);
	reading = event_read(leader);
	check(running > reading.running / 2 && running <= reading.running,
	      "a resident group's times are current");
	check_eq(reading.enabled, group_field(id, "time_enabled"),
		 "the time enabled is that of a read");
	check_eq(reading.running, group_field(id, "time_running"),
		 "the time running is that of a read");
	group_close(fds, 2);
	check(!*read_groups(), "a closed group is gone");
}

static void losers(void)
{
	unsigned int counters = hardware_counters(), held = 0;
	int fds[GROUP_MAX];

	for (unsigned int i = 0; i <= counters; i++) {
		struct perf_event_attr attr = user_attr(distinct_events[i]);

		attr.pinned = 1;
		fds[i] = event_start(attr, -1, 0);
	}
	for (unsigned int i = 0; i < counters; i++)
		if (group_has(event_id(fds[i]), "state=resident"))
			held |= 1U << group_field(event_id(fds[i]), "counters");
	check_eq((1U << counters) - 1, held, "each counter's holder is shown");
	check_word(fds[counters], "state=error", "a pinned loser is in error");
	check_word(fds[counters], "counters=-", "and holds no counter");
	close(fds[counters]);

	fds[counters] = event_start(user_attr(distinct_events[counters]),
				    -1, 0);
	check_word(fds[counters], "state=evicted", "a flexible one is evicted");
	group_close(fds, counters + 1);
}

static void odd_name(void)
{
	const char *text;
	int fd;

	prctl(PR_SET_NAME, "a\nid=1 \033[2J\t\\\x9b");
	fd = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);
	text = read_groups();
	check_eq(1, occurrences(text, '\n'), "a name cannot add a line");
	check(strstr(text, " comm=a") && !strpbrk(text, "\033\t\x9b"),
	      "control characters in a name are escaped");
	check(strrchr(text, ' ') == strstr(text, " comm="),
	      "a space in a name adds no word");
	check_eq(getpid(), group_field(event_id(fd), "pid"),
		 "a task's group names the task");
	close(fd);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "one_group", one_group },
		{ "losers", losers },
		{ "odd_name", odd_name },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
