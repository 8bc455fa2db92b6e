// SPDX-License-Identifier: GPL-2.0
/* Virtual PMUs that work, but not as the hardware does. */
#include <errno.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/counting.h"
#include "lib/kmsg.h"
#include "lib/model.h"

#define SOME_WORK	20000000
/* Counters that stand still are tried once a second. */
#define NOTICE_MS	1300

static void fill_counters(int *fds, int cpu)
{
	for (unsigned int i = 0; i < hardware_counters(); i++)
		fds[i] = event_start(user_attr(distinct_events[i]), cpu < 0 ? 0 : -1,
				     cpu);
}

/* How many give a scaled count that is right. */
static unsigned int count_right(const int *fds)
{
	struct reading before[GROUP_MAX], gain;
	unsigned int right = 0;
	double truth, scaled;

	for (unsigned int i = 0; i < hardware_counters(); i++)
		before[i] = event_read(fds[i]);
	spin(10 * SOME_WORK);
	for (unsigned int i = 0; i < hardware_counters(); i++) {
		gain = reading_since(fds[i], &before[i]);
		truth = model_events(distinct_events[i], 10 * SOME_WORK);
		scaled = (double)gain.value[0] * gain.enabled / gain.running;
		right += scaled > 0.9 * truth && scaled < 1.1 * truth;
	}
	return right;
}

static void host_keeps_one(void)
{
	unsigned int all = hardware_counters();
	int fds[GROUP_MAX];

	model_set(MODEL_HOST_KEEPS, 1);
	kmsg_count("");
	fill_counters(fds, 0);
	check_eq(1, kmsg_count("5 of the 6 counters count at once"),
		 "the host keeps a counter: dmesg says so");
	check_eq(all, count_right(fds), "six events take turns on five");
	group_close(fds, all);

	fds[0] = event_start(user_attr(distinct_events[0]), -1, 0);
	for (unsigned int i = 1; i < all - 1; i++)
		fds[i] = sibling_open(user_attr(distinct_events[i]), -1, 0, fds[0]);
	check_errno(EINVAL,
		    sibling_try_open(user_attr(distinct_events[all - 1]), -1, 0, fds[0]),
		    "a group of six is refused");
	group_close(fds, all - 1);

	model_set(MODEL_HOST_KEEPS, 0);
	fill_counters(fds, 0);
	check(ran_throughout(gain_over(fds[all - 1], SOME_WORK)),
	      "once the host lets it go, six run at once");
	group_close(fds, all);
}

static void host_takes_one(void)
{
	uint64_t repaired = ledger("repaired");
	int fds[GROUP_MAX];

	sleep_ms(MUTED_MS);
	fill_counters(fds, -1);
	model_set(MODEL_HOST_KEEPS, 1);
	spin_ms(NOTICE_MS);
	check(ledger("repaired") > repaired && kmsg_count("no longer runs all"),
	      "the host takes a counter in mid-run: that is noticed and said");
	/* The events leave their counters, and come back to five. */
	sleep_ms(1);
	check_eq(hardware_counters(), count_right(fds),
		 "and a task's events then take turns");
	group_close(fds, hardware_counters());
	model_set(MODEL_HOST_KEEPS, 0);
}

static void xen(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	uint64_t repaired = ledger("repaired");
	int fd;

	model_set(MODEL_SVM_BITS, MODEL_SVM_BITS_FORCED);
	attr.exclude_guest = 1;
	fd = event_start(attr, -1, 0);
	spin_ms(300);
	check(counts_truly(fd, SOME_WORK) && ledger("repaired") == repaired,
	      "GuestOnly is forced on: events count, and no write seems foreign");
	close(fd);
	attr.exclude_guest = 0;
	attr.exclude_host = 1;
	check_errno(EOPNOTSUPP, event_try_open(&attr, -1, 0, -1, 0),
		    "and :G is refused");
	model_set(MODEL_SVM_BITS, MODEL_SVM_BITS_STORED);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "host_keeps_one", host_keeps_one },
		{ "host_takes_one", host_takes_one },
		{ "xen", xen },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
