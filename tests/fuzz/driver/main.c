// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz_driver ROUND OPERATIONS	at least that many random operations
 * fuzz_driver ROUND reload	reload the module under fire
 * fuzz_driver ROUND reload_cpus	the same, with no event on a task
 *
 * Each ROUND of one seed makes other choices. tests/lib/fuzz.sh prepares the
 * machine, checks the books and puts the settings back.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../../progs/lib/books.h"
#include "../../progs/lib/model.h"
#include "../../progs/lib/work.h"
#include "fuzz.h"

#define ERA_OPERATIONS		4000
/* The workers' operations for each one of the supervisor's. */
#define PACE			40
#define STANDSTILL_MS		60000
/* How many more eras a run gets to reach what it has missed. */
#define EXTRA_ERAS		100

uint32_t zenpmu_type;
unsigned int cpu_odds;

static enum era era;

/* Chance alone takes too long to fill a backlog and to read it. */
static void work_at_random(void)
{
	if (era == ADOPTS_ALL) {
		count_on_cpu(&slots[1]);
		stall_and_catch_up(FROM_CPU);
	} else if (era == ADOPTS_SAMPLES) {
		stall_and_catch_up(is_root ? FROM_CPU : FROM_CLOCK);
	} else {
		stall_and_catch_up(FROM_ZENPMU);
	}
	for (;;)
		operate();
}

static void await_workers(uint64_t operations)
{
	uint64_t deadline = now_ns() + STANDSTILL_MS * NSEC_PER_MSEC;
	uint64_t goal = operations_done() + operations;

	while (operations_done() < goal) {
		if (now_ns() > deadline) {
			crew_kill();
			errx(1, "the workers stand still");
		}
		sleep_ms(10);
	}
}

/*
 * Whichever driver has the counters keeps them while it has any event. So that
 * both get their turn, an era starts with none, and ends by killing its tasks.
 */
static void run_era(unsigned int number, uint64_t operations)
{
	uint64_t end = operations_done() + operations;

	era = number % NR_ERAS;
	if (era == OWNS)
		cpu_odds = one_of(0, 0, 0, 8);
	else
		cpu_odds = era == BORROWS ? 8 : 2;
	if (!machine_reset(era))
		err(1, "setting the mode");
	crew_start(work_at_random, random_bits());
	while (operations_done() < end) {
		await_workers(PACE);
		operate();
	}
	crew_kill();
	if (!all_was_reached())
		reach_survey();
}

static bool ledger_has_each_fate(void)
{
	static const char *const lines[] = {
		"emitted", "filtered", "dropped_no_ring", "dropped_ring_full",
		"dropped_unread", "dropped_emit_failed", "throttled",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		if (!ledger(lines[i]))
			return false;
	return true;
}

static bool went_everywhere(void)
{
	return all_kinds_succeeded() && ledger_has_each_fate() &&
	       all_was_reached();
}

static void fuzz(uint64_t operations)
{
	uint64_t length = MIN(ERA_OPERATIONS, operations / NR_ERAS);
	unsigned int eras = 0;

	operate_init();
	events_init();
	reach_init();
	while (operations_done() < operations)
		run_era(eras++, MIN(length, operations - operations_done()));
	for (int i = 0; i < EXTRA_ERAS && !went_everywhere(); i++)
		run_era(eras++, MIN(length, ERA_OPERATIONS / 4));
	if (!machine_rest())
		err(1, "stopping the watchdog");

	report_operations();
	diag("%u eras", eras);
	check(all_kinds_succeeded(), "each kind of operation has succeeded");
	check(ledger_has_each_fate(),
	      "samples were emitted, filtered, throttled and dropped");
	check(drain_was_reached(PATH_OWN) && drain_was_reached(PATH_BORROWED),
	      "the drain replayed and merged in both modes");
	check(drain_was_reached(PATH_ADOPTED) && drain_was_reached(PATH_CLOCK),
	      "and for adopted samplers, of cpu and of a clock");
	check(drain_was_reached(PATH_TAKEN) && taken_event_counted(),
	      "cpu's events counted, replayed and merged on zenpmu's counters");
}

int main(int argc, char **argv)
{
	bool on_tasks = argc == 3 && !strcmp(argv[2], "reload");
	bool reloads = on_tasks || (argc == 3 && !strcmp(argv[2], "reload_cpus"));

	if (argc != 3 || (!reloads && atoll(argv[2]) < NR_ERAS * PACE))
		errx(2, "usage: fuzz_driver ROUND OPERATIONS (%d or more)|reload|reload_cpus",
		     NR_ERAS * PACE);
	if (!model_present() || sysconf(_SC_NPROCESSORS_ONLN) != FUZZ_CPUS)
		errx(1, "runs only in the rig, on %d CPUs", FUZZ_CPUS);

	zenpmu_type = pmu_type("zenpmu");
	random_start(atoi(argv[1]));
	if (reloads)
		reload_under_fire(on_tasks);
	else
		fuzz(atoll(argv[2]));
	return check_status();
}
