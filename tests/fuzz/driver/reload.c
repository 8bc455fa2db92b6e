// SPDX-License-Identifier: GPL-2.0
/* Unloading and loading the module while events come and go. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../progs/lib/child.h"
#include "../../progs/lib/stall.h"
#include "../../progs/lib/work.h"
#include "fuzz.h"

static bool opens_on_tasks;

/* The naps grow, so the unload finds a gap however slow the machine is. */
static void come_and_go(void)
{
	pid_t pid = opens_on_tasks ? 0 : -1;

	for (uint64_t longest_us = 500;; longest_us += longest_us / 16) {
		int cpu = opens_on_tasks ? -1 : (int)random_below(FUZZ_CPUS);

		slot_open(slots, random_one_in(2) ? random_attr() :
			  drainable_attr(one_of(FROM_CPU, FROM_CLOCK)), pid, cpu);
		spin(random_below(500000));
		slot_unmap(slots);
		slot_close(slots);
		open_in_vain(pid, cpu);
		usleep(random_below(longest_us));
	}
}

/* Passes through the hooks with no module reference, so the unload meets it. */
static void knock(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.exclude_kernel = 1,
	};

	for (;;) {
		bool clock = random_one_in(2);

		attr.type = clock ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE;
		attr.config = clock ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_HW_MAX;
		close(event_try_open(&attr, 0, -1, -1, 0));
	}
}

static bool unload(void)
{
	return !syscall(SYS_delete_module, "zenpmu", O_NONBLOCK);
}

static bool reload_with(int module, const char *parameters)
{
	pid_t knocker = start_child(knock);
	bool reloaded;

	crew_start(come_and_go, random_bits());
	sleep_ms(20 + random_below(50));
	reloaded = wait_until(PATIENCE_MS, unload()) &&
		   !syscall(SYS_finit_module, module, parameters, 0);
	sleep_ms(20);
	stop_child(knocker);
	crew_kill();
	return reloaded;
}

/* The first unload finds the hooks in, and so does at least one more. */
void reload_under_fire(bool on_tasks)
{
	static const char *const parameters[] = {
		"test_knobs=1", "test_knobs=1 adopt=samples",
		"test_knobs=1 adopt=all",
	};
	int module = open(getenv("ZENPMU_KO") ?: "", O_RDONLY | O_CLOEXEC);
	size_t first = random_below(ARRAY_SIZE(parameters));
	bool reloaded = true;

	if (module < 0)
		err(1, "opening $ZENPMU_KO");
	if (!machine_rest())
		err(1, "setting the mode");
	opens_on_tasks = on_tasks;
	cpu_odds = 2;
	for (size_t i = 0; reloaded && i < ARRAY_SIZE(parameters); i++)
		reloaded = reload_with(module, parameters[(first + i) %
						ARRAY_SIZE(parameters)]);
	check(reloaded, "the module reloads between other tasks' events");
}
