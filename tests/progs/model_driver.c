// SPDX-License-Identifier: GPL-2.0
/* The PMU model under mainline's driver, for test_model.sh. */
#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/event.h"
#include "lib/model.h"
#include "lib/work.h"

#define PERIOD		100000
#define PAGES		500
#define TRIES		100
#define NR_ACCESSES	(MODEL_LVTPC + 1)

static int fds[2][GROUP_MAX];

static uint64_t tally(enum model_tally which)
{
	return model_tally(which, MODEL_THIS_CPU);
}

static int open_user(uint64_t config, uint64_t period, int *group, int size)
{
	struct perf_event_attr attr = counting_attr("cpu", config);

	attr.exclude_kernel = 1;
	attr.sample_period = period;
	pin_to_cpu(0);
	return group_open(&attr, 0, -1, group, size);
}

static __profiled uint64_t count(uint64_t config, void (*work)(uint64_t),
				 uint64_t amount)
{
	int fd = open_user(config, 0, fds[0], 1);
	uint64_t events;

	event_enable(fd);
	work(amount);
	event_disable(fd);
	events = event_count(fd);
	close(fd);
	return events;
}

static void loop(uint64_t instructions)
{
	spin(instructions);
}

static void touch(uint64_t address)
{
	for (int i = 0; i < PAGES; i++)
		asm volatile("nop; movb $1, (%0); nop"
			     : : "r"(address + i * 4096));
}

/* The difference of two runs leaves out the code around the loop. */
static int64_t count_in_loop(uint64_t config, uint64_t instructions)
{
	return count(config, loop, instructions + SPIN_BLOCK) -
	       count(config, loop, SPIN_BLOCK);
}

static void exact(void)
{
	void *pages = mmap(NULL, PAGES * 4096, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t faulting;

	if (pages == MAP_FAILED)
		err(1, "mmap");
	/* The first call also runs the dynamic linker. */
	count(EV_INSTRUCTIONS, loop, SPIN_BLOCK);
	check_eq(50000000, count_in_loop(EV_INSTRUCTIONS, 50000000),
		 "a loop's instructions are counted exactly");
	check_range(40000000 - 4, 40000000 + 4,
		    count_in_loop(EV_CYCLES, 50000000),
		    "its cycles are 0.8 of them");

	faulting = count(EV_INSTRUCTIONS, touch, (uintptr_t)pages);
	check_eq(count(EV_INSTRUCTIONS, touch, (uintptr_t)pages), faulting,
		 "an instruction that faults retires once");
}

/* The tallies of one moment: an interrupt may come while they are read. */
static uint64_t accesses_so_far(void)
{
	uint64_t digits = 0, last;

	do {
		last = digits;
		digits = 0;
		for (int i = 0; i < NR_ACCESSES; i++)
			digits = digits * 100 + tally(i);
	} while (digits != last);
	return digits;
}

/* Accesses as the decimal digits RRWWPPAA, to be compared at a glance. */
static uint64_t accesses_of(void (*work)(void))
{
	uint64_t before = accesses_so_far();

	work();
	return accesses_so_far() - before;
}

/* A try may miss the occasion, or meet a context switch: take the least. */
static void check_accesses(const char *what, void (*work)(void), int rdmsr,
			   int wrmsr, int rdpmc, int lvtpc)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < TRIES; i++) {
		uint64_t digits = accesses_of(work);

		if (digits && digits < least)
			least = digits;
	}
	check_eq(((rdmsr * 100 + wrmsr) * 100 + rdpmc) * 100 + lvtpc, least,
		 "%s: %d RDMSR, %d WRMSR, %d RDPMC, %d LVTPC", what, rdmsr,
		 wrmsr, rdpmc, lvtpc);
}

static void read_group(void)
{
	event_read(fds[0][0]);
}

static void switch_out_and_in(void)
{
	sleep_ms(1);
}

static void spin_a_period(void)
{
	spin(PERIOD);
}

static void spin_half_a_millisecond(void)
{
	spin(500000);
}

static void accesses(void)
{
	int n = model_get(MODEL_PMU) == MODEL_PMU_LEGACY ? 4 : 6;
	bool v2 = model_get(MODEL_PMU) == MODEL_PMU_V2;
	int reads = v2 ? 2 * n : 3 * n;

	event_enable(open_user(EV_INSTRUCTIONS, 0, fds[0], n));
	check_accesses("a group read", read_group, 0, 0, n, 0);
	check_accesses("a switch out and in", switch_out_and_in, reads,
		       v2 ? 3 * n + 4 : 4 * n, n, 1);
	event_enable(open_user(EV_INSTRUCTIONS, 0, fds[1], n));
	check_accesses("a rotation", spin_half_a_millisecond, reads,
		       v2 ? 3 * n + 2 : 4 * n, n, 1);
	group_close(fds[0], n);
	group_close(fds[1], n);

	for (int size = 1; size <= n; size += n - 1) {
		event_enable(open_user(EV_INSTRUCTIONS, PERIOD, fds[0], size));
		check_accesses(size == 1 ? "an NMI" : "an NMI on a full PMU",
			       spin_a_period, v2, v2 ? 4 : 1, size, !v2);
		group_close(fds[0], size);
	}
}

/* By how much a tally grows in a sampled run of 20 periods and a half. */
static int64_t sampled(enum model_tally which)
{
	int fd = open_user(EV_INSTRUCTIONS, PERIOD, fds[0], 1);
	uint64_t before = tally(which);

	event_enable(fd);
	spin(20 * PERIOD + PERIOD / 2);
	close(fd);
	return tally(which) - before;
}

/* Instructions from an overflow to its NMI, as seen by a polling loop. */
static int64_t lateness(void)
{
	int fd = open_user(EV_INSTRUCTIONS, PERIOD, fds[0], 1);
	uint64_t overflows = tally(MODEL_OVERFLOWS), nmis = tally(MODEL_NMIS);
	uint64_t start, last;

	event_enable(fd);
	while (tally(MODEL_OVERFLOWS) == overflows)
		;
	start = tally(MODEL_USER) + tally(MODEL_KERNEL);
	last = start;
	for (uint64_t now = start; tally(MODEL_NMIS) == nmis;
	     now = tally(MODEL_USER) + tally(MODEL_KERNEL))
		last = now;
	close(fd);
	return last - start;
}

/* A timer interrupt can only hide part of the wait: take the longest. */
static int64_t longest_lateness(enum model_setting setting, uint64_t value)
{
	int64_t longest = 0;

	for (int i = 0; i < 5; i++) {
		int64_t late;

		model_set(setting, value);
		late = lateness();
		longest = late > longest ? late : longest;
	}
	return longest;
}

static void delivery(void)
{
	bool v2 = model_get(MODEL_PMU) == MODEL_PMU_V2;
	uint64_t nmis;

	/* A task switch would re-arm the counter, and unmask LVTPC. */
	outrank_other_tasks();
	check_eq(20, sampled(MODEL_OVERFLOWS), "20 periods overflow 20 times");
	check_eq(20, sampled(MODEL_NMIS), "each overflow raises one NMI");
	check_range(29500, 30000, longest_lateness(MODEL_SKID, 30000),
		    "skid delays an NMI");
	model_set(MODEL_SKID, 0);
	check_range(49500, 50000, longest_lateness(MODEL_DELAY_NEXT, 50000),
		    "delay_next delays an NMI");
	check_eq(0, lateness(), "the one after it is on time");

	/* Mainline never re-arms a counter whose NMI it has missed. */
	model_set(MODEL_LOSE_NEXT, 1);
	check_eq(0, sampled(MODEL_NMIS), "lose_next loses an NMI");
	model_set(MODEL_LOSE_EVERY, 3);
	check_eq(2, sampled(MODEL_NMIS), "lose_every=3 loses the third");
	model_set(MODEL_LOSE_EVERY, 0);
	model_set(MODEL_DEAD, MODEL_DEAD_SILENT);
	check_eq(1, sampled(MODEL_LOST), "dead=silent never interrupts");
	model_set(MODEL_DEAD, MODEL_ALIVE);

	model_set(MODEL_MASK_LVTPC, 1);
	check_eq(v2 ? 1 : 20, sampled(MODEL_NMIS),
		 "mask_lvtpc stops a handler that does not unmask");
	model_set(MODEL_MASK_LVTPC, 0);

	nmis = tally(MODEL_NMIS);
	model_foreign_nmi(MODEL_THIS_CPU);
	check_eq(1, tally(MODEL_NMIS) - nmis, "a foreign NMI arrives");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "exact", exact },
		{ "accesses", accesses },
		{ "delivery", delivery },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
