// SPDX-License-Identifier: GPL-2.0
/* Which mode an event gets, and keeps, as the settings change around it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/model.h"
#include "lib/sampler.h"

#define PERIODS		20
#define RACING_OPENS	100

static void set_watchdog(const char *on)
{
	write_file("/proc/sys/kernel/nmi_watchdog", on);
}

static bool has_mode(int fd, const char *mode)
{
	char word[32];

	snprintf(word, sizeof(word), "mode=%s", mode);
	return event_has(event_id(fd), word);
}

static bool group_counts(int leader, unsigned int members)
{
	struct reading gain = gain_over(leader, WORK);
	int64_t expected = model_events(EV_BRANCHES, WORK);
	int64_t last = gain.value[members - 1];

	return gain.nr == members && ran_throughout(gain) &&
	       llabs(last - expected) < expected / 100;
}

/* Start a group under @leader, make the @change, and add two members. */
static void grow_group(struct perf_event_attr leader, const char *mode,
		       void (*change)(const char *), const char *value,
		       const char *name)
{
	struct perf_event_attr sampling = usual_attr();
	int fds[4];

	leader.read_format |= PERF_FORMAT_GROUP;
	fds[0] = event_open(&leader, 0, -1, -1);
	fds[1] = sibling_open(user_attr(EV_CYCLES), 0, -1, fds[0]);
	change(value);
	fds[2] = sibling_open(sampling, 0, -1, fds[0]);
	fds[3] = sibling_open(user_attr(EV_BRANCHES), 0, -1, fds[0]);
	event_enable(fds[0]);
	check(has_mode(fds[2], mode), "%s: a newcomer has mode=%s", name,
	      mode);
	check(group_counts(fds[0], 4), "%s: all four count as one", name);
	group_close(fds, 4);
}

static void groups(void)
{
	struct perf_event_attr attr = usual_attr();
	int leader;

	set_counters("auto");
	grow_group(attr, "own", set_counters, "borrow", "owned");
	grow_group(attr, "borrow", set_counters, "auto", "borrowed");
	set_watchdog("1");
	grow_group(user_attr(EV_OPS), "borrow", set_watchdog, "0",
		   "the watchdog goes");
	grow_group(counting_attr("cpu", EV_OPS), "borrow", set_counters, "auto",
		   "cpu leads");
	set_counters("borrow");
	grow_group(counting_attr("software", PERF_COUNT_SW_TASK_CLOCK),
		   "borrow", set_counters, "auto", "software leads");

	set_counters("borrow");
	leader = event_open(&attr, 0, -1, -1);
	set_counters("own");
	check_errno(EINVAL, sibling_try_open(attr, 0, -1, leader),
		    "with counters=own, a borrowed group takes no new member");
	check_eq(0, live("reserved"), "and nothing is reserved for it");
	close(leader);
}

/* A sampler and a counter, opened with counters=@mode, run through it all. */
static void survive_changes(const char *mode)
{
	static const struct {
		void (*set)(const char *value);
		const char *value, *name;
	} steps[] = {
		{ set_counters, "auto", "counters=auto" },
		{ set_watchdog, "1", "the watchdog on" },
		{ set_counters, "borrow", "counters=borrow" },
		{ set_counters, "own", "counters=own" },
		{ set_watchdog, "0", "the watchdog off" },
		{ set_counters, "borrow", "counters=borrow again" },
	};
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;
	int counter;

	set_counters(mode);
	sampler = sampler_on_self(&attr);
	counter = event_start(user_attr(EV_BRANCHES), 0, -1);
	event_enable(sampler.fd);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		uint64_t samples = sampler_collect(&sampler);

		steps[i].set(steps[i].value);
		check(counts_truly(counter, PERIODS * usual_period()) &&
		      sampler_collect(&sampler) >= samples + PERIODS - 1,
		      "%s: they count and sample with %s", mode, steps[i].name);
	}
	event_disable(sampler.fd);
	check(has_mode(sampler.fd, mode), "%s: the mode is kept", mode);
	check_sample_per_period(&sampler, "no sample is missing");
	check(ran_throughout(event_read(counter)), "the counter never paused");
	sampler_close(&sampler);
	close(counter);
	check(live_settles(), "%s: the driver lets go", mode);
}

static void changes(void)
{
	pin_to_cpu(0);
	survive_changes("own");
	survive_changes("borrow");
}

/* 0, or the errno that an event of cpu's meets. */
static int try_cpu(void)
{
	struct perf_event_attr attr = counting_attr("cpu", EV_CYCLES);
	int fd = event_try_open(&attr, -1, 0, -1, 0);

	return fd < 0 ? errno : close(fd);
}

static int try_cpu_beside(struct perf_event_attr attr)
{
	int fd = event_start(attr, -1, 0), error = try_cpu();

	close(fd);
	return error;
}

static void open_for_ever(void)
{
	pin_to_cpu(1);
	for (;;)
		close(event_start(usual_attr(), -1, 1));
}

static void never_busy(void)
{
	unsigned int refused = 0;
	uint64_t borrowed;
	pid_t rival;
	int fd;

	pin_to_cpu(0);
	set_counters("auto");
	check_eq(EBUSY, try_cpu_beside(usual_attr()),
		 "an owned event shuts cpu out");
	set_counters("borrow");
	check_eq(0, try_cpu_beside(usual_attr()),
		 "a borrowed sampler does not");
	check_eq(0, try_cpu_beside(user_attr(EV_OPS)),
		 "nor a borrowed counter");

	fd = event_start(usual_attr(), -1, 0);
	check_eq(0, live("reserved"), "free counters are left unreserved");
	close(fd);

	borrowed = ledger("borrowed");
	rival = start_child(open_for_ever);
	check(wait_until(10000, (refused += !!try_cpu(),
				 ledger("borrowed") > borrowed + RACING_OPENS)),
	      "another process opens and closes samplers");
	stop_child(rival);
	check_eq(0, refused, "cpu is never refused meanwhile");
}

/* IOC_PERIOD zeroes what is left of a period, as if all of it had passed. */
static void unstarted_period(void)
{
	struct perf_event_attr attr = usual_attr();
	uint64_t id, period = ENDLESS_PERIOD;
	int fd;

	set_counters("borrow");
	fd = event_open(&attr, 0, -1, -1);
	id = event_id(fd);
	event_ioctl(fd, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
	close(fd);
	check_eq(0, event_field(id, "period_unfinished"),
		 "a borrowed sampler that never ran has no unfinished period");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "groups", groups },
		{ "changes", changes },
		{ "never_busy", never_busy },
		{ "unstarted_period", unstarted_period },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
