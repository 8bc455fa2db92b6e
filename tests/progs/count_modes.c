// SPDX-License-Identifier: GPL-2.0
/* The exclude bits: user and kernel mode, host and guest. */
#include <unistd.h>

#include "lib/counting.h"
#include "lib/kvm.h"

#define SYSTEM_CALLS		(2000 / (int)kernel_cost())
#define GUEST_INSTRUCTIONS	2000000

/* The events that split one count in two. */
enum side { FIRST, SECOND, BOTH, NEITHER, SIDES };

/* Separate events rather than a group: four may be all the counters. */
static void count_sides(uint64_t *counts, bool by_privilege, void (*job)(void))
{
	/* RCU is still freeing what the exec or a modprobe has left. */
	sleep_ms(10 * kernel_cost());
	for (enum side side = FIRST; side < SIDES; side++) {
		struct perf_event_attr attr =
			counting_attr(tested_pmu(), EV_INSTRUCTIONS);
		bool no_first = side == SECOND || side == NEITHER;
		bool no_second = side == FIRST || side == NEITHER;
		int fd;

		attr.exclude_user = by_privilege && no_first;
		attr.exclude_kernel = by_privilege && no_second;
		attr.exclude_host = !by_privilege && no_first;
		attr.exclude_guest = !by_privilege && no_second;
		/* perf sets this whenever it names a mode. */
		attr.exclude_hv = 1;
		fd = event_start(attr, 0, -1);
		job();
		counts[side] = event_count(fd);
		close(fd);
	}
}

static void work_and_call(void)
{
	work();
	for (int i = 0; i < SYSTEM_CALLS; i++)
		getppid();
}

static void privilege(void)
{
	uint64_t counts[SIDES];

	count_sides(counts, true, work_and_call);
	check_work(1, counts[FIRST], ":u counts the loop");
	check_range(20 * SYSTEM_CALLS, WORK / 10, counts[SECOND],
		    ":k counts the system calls and not the loop");
	check_within(counts[FIRST] + counts[SECOND], counts[BOTH],
		     1 + KERNEL_PERCENT, "with no modifier it is their sum");
	check_eq(0, counts[NEITHER], "with both excluded nothing counts");
}

static void host_alone(void)
{
	uint64_t counts[SIDES];

	count_sides(counts, false, work);
	check_within(WORK, counts[FIRST], 2 + KERNEL_PERCENT,
		     ":H counts the host");
	check_within(WORK, counts[BOTH], 2 + KERNEL_PERCENT,
		     ":GH counts the host");
	check_eq(0, counts[SECOND], ":G counts nothing without a guest");
	check_eq(0, counts[NEITHER], "with both excluded nothing counts");
}

static int vcpu;

static void work_and_run_guest(void)
{
	work();
	run_guest(vcpu, GUEST_INSTRUCTIONS);
}

static void with_guest(void)
{
	uint64_t counts[SIDES];

	vcpu = create_guest();
	/* The first run faults the guest's memory in. */
	work_and_run_guest();
	count_sides(counts, false, work_and_run_guest);
	check_within(WORK, counts[FIRST], 2 + KERNEL_PERCENT,
		     ":H leaves a guest out");
	check_within(GUEST_INSTRUCTIONS, counts[SECOND], 1,
		     ":G counts the guest alone");
	check_within(counts[FIRST] + counts[SECOND], counts[BOTH],
		     1 + KERNEL_PERCENT, ":GH counts both");
	check_eq(0, counts[NEITHER], "with both excluded no guest counts");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "privilege", privilege },
		{ "host_alone", host_alone },
		{ "with_guest", with_guest },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
