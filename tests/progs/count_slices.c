// SPDX-License-Identifier: GPL-2.0
/* The slices of multiplexed events, as the core's times and "events" tell. */
#include <err.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"

#define GROUP		6
#define INTERVAL_NS	(4 * NSEC_PER_MSEC)	/* a tick of the rig's kernels */
#define GAPS		80
/* Two of these and a read fit in the shortest slice, so we see every one. */
#define STEP		50000

struct rivals {
	int first[GROUP], second[GROUP];
	uint64_t id;		/* of the first's leader */
};

/* The second group counts kernel mode too, so that it shares no counter. */
static struct rivals open_rivals(pid_t pid, int cpu, bool inherit)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	struct rivals rivals;

	attr.inherit = inherit;
	event_enable(group_open(&attr, pid, cpu, rivals.first, GROUP));
	attr.exclude_kernel = 0;
	event_enable(group_open(&attr, pid, cpu, rivals.second, GROUP));
	rivals.id = event_id(rivals.first[0]);
	return rivals;
}

static void close_rivals(const struct rivals *rivals)
{
	group_close(rivals->first, GROUP);
	group_close(rivals->second, GROUP);
}

static uint64_t waited(int fd)
{
	struct reading reading = event_read(fd);

	return reading.enabled - reading.running;
}

/* Spins until the end of the next gap, and returns the time waited by then. */
static uint64_t sit_out_gap(int fd, uint64_t before)
{
	uint64_t last, now = before;

	do {
		last = now;
		spin(STEP);
		now = waited(fd);
	} while (now == before || now != last);
	return now;
}

static void lengths(void)
{
	struct rivals rivals = open_rivals(0, -1, false);
	uint64_t shortest = UINT64_MAX, longest = 0, total = 0;

	for (int i = 0; i < GAPS; i++) {
		uint64_t gap = sit_out_gap(rivals.first[0], total) - total;

		total += gap;
		shortest = gap < shortest ? gap : shortest;
		longest = gap > longest ? gap : longest;
	}
	event_disable(rivals.second[0]);
	check_range(1, INTERVAL_NS / 2, shortest, "some slices are short");
	check_range(3 * INTERVAL_NS / 2, INT64_MAX, longest, "some are long");
	check_within(INTERVAL_NS, total / GAPS, 40, "the mean is the interval");

	/* Seldom, a slice so short that it ends between two of our looks. */
	check_range(GAPS, GAPS + 10, event_field(rivals.id, "slices"),
		    "an open event shows its slices");
	check_range(longest / 3, longest,
		    event_field(rivals.id, "longest_gap_ns"),
		    "and its longest gap");
	close_rivals(&rivals);
}

/* Those of CPU 0, which is the first column. */
static uint64_t timer_interrupts(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	uint64_t interrupts;
	char line[512];

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, " LOC: %lu", &interrupts) == 1) {
			fclose(file);
			return interrupts;
		}
	}
	errx(1, "/proc/interrupts has no local timer");
}

/* The share is drawn: 43%, give or take 3 over so many slices. */
static void on_ticks(void)
{
	struct rivals rivals;
	int64_t beyond_ticks;
	uint64_t start;

	pin_to_cpu(0);
	rivals = open_rivals(0, -1, false);
	start = now_ns();
	beyond_ticks = -timer_interrupts();
	spin(30 * WORK);
	beyond_ticks += timer_interrupts() - (now_ns() - start) / INTERVAL_NS;
	close_rivals(&rivals);
	check_range(25, 65,
		    100 * beyond_ticks / (2 * event_field(rivals.id, "slices")),
		    "about half of the slices end on a tick, and share its interrupt");
}

static void steady(void)
{
	struct rivals rivals = open_rivals(0, -1, false);

	/* Among so many slices, one disturbed slice hardly shows. */
	for (int i = 0; i < 20; i++) {
		work();
		event_ioctl(rivals.first[0], PERF_EVENT_IOC_RESET, 0);
	}
	close_rivals(&rivals);
	check_range(1, 1000000 * kernel_cost() * (1 + KERNEL_PERCENT),
		    event_field(rivals.id, "rate_variance_ppb"),
		    "even work varies little, however it is reset");
}

/* Half of the slices see the whole rate and half none: a variance near 1. */
static void uneven(void)
{
	struct rivals rivals;

	pin_to_cpu(0);
	rivals = open_rivals(-1, 0, false);
	spin_ms(200);
	sleep_ms(200);
	close_rivals(&rivals);
	check_range(400000000, 4000000000,
		    event_field(rivals.id, "rate_variance_ppb"),
		    "work that stops half way varies much");
}

static void children(void)
{
	struct rivals rivals = open_rivals(0, -1, true);

	for (int i = 0; i < 4; i++)
		run_child(work);
	check_range(12, 60 + 8 * KERNEL_PERCENT, event_field(rivals.id, "slices"),
		    "a child leaves its slices to the parent");
	close_rivals(&rivals);
}

static void alone(void)
{
	int fd = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);
	uint64_t id = event_id(fd);

	for (int i = 0; i < 10; i++)
		sleep_ms(1);
	close(fd);
	check_eq(1, event_field(id, "slices"), "a task switch ends no slice");
	check_eq(0, event_field(id, "longest_gap_ns"), "and is no gap");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "lengths", lengths },
		{ "on_ticks", on_ticks },
		{ "steady", steady },
		{ "uneven", uneven },
		{ "children", children },
		{ "alone", alone },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
