// SPDX-License-Identifier: GPL-2.0
/* What cannot be honoured is refused at open, with the right errno. */
#include <err.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/counting.h"

#define FORMATS		"/sys/bus/event_source/devices/zenpmu/format/*"
/* event, umask, edge, inv and cmask */
#define EV_MERGE	0xf000000ffULL

/* 0 or the errno. */
static int open_error(const struct perf_event_attr *attr)
{
	int fd = event_try_open(attr, 0, -1, -1, 0);

	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

static void check_refused(int error, struct perf_event_attr attr,
			  const char *what)
{
	errno = open_error(&attr);
	check_errno(error, -!!errno, "%s: %s", what, strerrorname_np(error));
}

/* The bits of "config1" or "config2" that a format file names. */
static uint64_t named_bits(const char *field)
{
	uint64_t bits = 0;
	glob_t files;

	if (glob(FORMATS, 0, NULL, &files))
		errx(1, "nothing matches " FORMATS);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		FILE *file = fopen(files.gl_pathv[i], "re");
		unsigned int bit;
		char name[16];

		if (!file || fscanf(file, "%15[^:]:%u", name, &bit) != 2)
			errx(1, "cannot parse %s", files.gl_pathv[i]);
		if (!strcmp(name, field))
			bits |= 1ULL << bit;
		fclose(file);
	}
	globfree(&files);
	return bits;
}

/* Try each bit of @field, a member of @attr, on its own. */
static void check_bits(struct perf_event_attr *attr, __u64 *field,
		       uint64_t known, const char *name)
{
	unsigned int wrong = 0;

	for (unsigned int bit = 0; bit < 64; bit++) {
		int error;

		*field = 1ULL << bit;
		error = open_error(attr);
		/* A generic name may stand for an event that this CPU lacks. */
		if (error == ENOENT && attr->config1 & known)
			continue;
		if (error == (*field & known ? 0 : EINVAL))
			continue;
		diag("%s bit %u: %s", name, bit, strerror(error));
		wrong++;
	}
	*field = 0;
	check_eq(0, wrong, "%s: known bits open, every other gives EINVAL",
		 name);
}

static void bits(void)
{
	struct perf_event_attr attr = user_attr(0);
	/* Spares the driver a reservation for each bit. */
	int keeper = event_start(user_attr(EV_CYCLES), 0, -1);

	check_bits(&attr, &attr.config, CONFIG_BITS, "config");
	check_bits(&attr, &attr.config1, named_bits("config1"), "config1");
	check_bits(&attr, &attr.config2, named_bits("config2"), "config2");
	check_refused(EINVAL, user_attr(EV_MERGE), "the merge event");
	check_refused(EINVAL, user_attr(EV_MERGE | 0x100),
		      "the merge event with a unit mask");
	close(keeper);
}

/* config3 follows the last field that Linux 6.1 knows. */
static void longer_attr(void)
{
	union {
		struct perf_event_attr attr;
		uint64_t words[PERF_ATTR_SIZE_VER7 / sizeof(uint64_t) + 1];
	} longer = { .attr = user_attr(EV_INSTRUCTIONS) };
	int error;

	longer.attr.size = sizeof(longer.words);
	longer.words[ARRAY_SIZE(longer.words) - 1] = 1;
	error = open_error(&longer.attr);
	check(error == EINVAL || error == E2BIG,
	      "config3: EINVAL, or E2BIG where the kernel has none");
}

static void features(void)
{
	const struct perf_event_attr plain =
		sampling_attr(tested_pmu(), EV_CYCLES, DEFAULT_PERIOD);
	struct perf_event_attr attr = plain;

	check_eq(0, open_error(&plain), "a plain sampling event opens");
	attr.precise_ip = 1;
	check_refused(EOPNOTSUPP, attr, "precise_ip 1");
	attr.precise_ip = 3;
	check_refused(EOPNOTSUPP, attr, "precise_ip 3");

	attr = plain;
	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	check_refused(EOPNOTSUPP, attr, "a branch stack");

	/* The core refuses this one after the driver has accepted it. */
	attr = plain;
	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REGS_XMM0;
	check_refused(EOPNOTSUPP, attr, "vector registers");
}

/* Fill the group of fds[0], which needs @taken counters, then try one more. */
static void overfill(int *fds, unsigned int taken, const char *what)
{
	unsigned int size = 1, counters = hardware_counters();

	while (taken < counters)
		fds[size++] = sibling_open(user_attr(distinct_events[taken++]),
					   0, -1, fds[0]);
	check_errno(EINVAL, sibling_try_open(user_attr(distinct_events[taken]),
					     0, -1, fds[0]),
		    "one member too many %s: EINVAL", what);
	while (--size)
		close(fds[size]);
}

static void large_groups(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int fds[GROUP_MAX];

	fds[0] = event_open(&attr, 0, -1, -1);
	overfill(fds, 1, "in a group");
	event_enable(fds[0]);
	check_work(1, gain_over(fds[0], WORK).value[0],
		   "the refusal does the leader no harm");
	close(fds[0]);

	attr = counting_attr("software", PERF_COUNT_SW_DUMMY);
	fds[0] = event_open(&attr, 0, -1, -1);
	overfill(fds, 0, "under a software leader");
	close(fds[0]);

	/* It cannot share a counter with its equal, which is a sibling. */
	attr = user_attr(EV_CYCLES);
	attr.sample_period = DEFAULT_PERIOD;
	fds[0] = event_open(&attr, 0, -1, -1);
	overfill(fds, 1, "under a sampling leader");
	close(fds[0]);
}

static void two_pmus(void)
{
	struct perf_event_attr theirs = counting_attr("cpu", EV_CYCLES);
	struct perf_event_attr ours = counting_attr("zenpmu", EV_INSTRUCTIONS);
	int leader = event_open(&theirs, 0, -1, -1);

	check_errno(EINVAL, sibling_try_open(ours, 0, -1, leader),
		    "zenpmu in a group of cpu's: EINVAL");
	close(leader);

	leader = event_open(&ours, 0, -1, -1);
	check_errno(EBUSY, sibling_try_open(theirs, 0, -1, leader),
		    "cpu in a group of zenpmu's: cpu's own EBUSY");
	close(leader);
}

/* The errno, or 0, for a member of a group whose leader leaves at exec. */
static int join_leaving_leader(bool leaves_too)
{
	struct perf_event_attr attr = user_attr(EV_CYCLES);
	int leader, member, error;

	attr.remove_on_exec = 1;
	leader = event_open(&attr, 0, -1, -1);
	attr.remove_on_exec = leaves_too;
	member = sibling_try_open(attr, 0, -1, leader);
	error = member < 0 ? errno : 0;
	close(member);
	close(leader);
	return error;
}

static void outstaying(void)
{
	check_eq(0, join_leaving_leader(true), "a member may leave with it");
	check_eq(EINVAL, join_leaving_leader(false),
		 "one that would stay is refused");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "bits", bits },
		{ "longer_attr", longer_attr },
		{ "features", features },
		{ "large_groups", large_groups },
		{ "two_pmus", two_pmus },
		{ "outstaying", outstaying },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
