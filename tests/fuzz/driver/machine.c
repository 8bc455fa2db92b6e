// SPDX-License-Identifier: GPL-2.0
/* What the supervisor changes under the workers. */
#include <stdio.h>
#include <unistd.h>

#include "../../progs/lib/work.h"
#include "fuzz.h"

#define PMU		"/sys/bus/event_source/devices/zenpmu/"
#define SYSCTL		"/proc/sys/kernel/"
#define USUAL_RATE	100000

static bool try_counters(const char *mode)
{
	return try_write(PARAMETERS "counters", "%s", mode);
}

static bool set_watchdog(bool on)
{
	return try_write(SYSCTL "nmi_watchdog", "%d", on);
}

static bool set_backlog_kb(int size)
{
	return try_write(PARAMETERS "backlog_kb", "%d", size);
}

static bool set_sample_rate(int rate)
{
	return try_write(PARAMETERS "max_sample_rate", "%d", rate);
}

static bool set_adopt(const char *setting)
{
	return try_write(PARAMETERS "adopt", "%s", setting);
}

bool machine_reset(enum era era)
{
	static const char *const settings[NR_ERAS] = {
		[OWNS] = "none", [BORROWS] = "none",
		[ADOPTS_SAMPLES] = "samples", [ADOPTS_ALL] = "all",
	};

	return set_watchdog(false) && set_adopt(settings[era]) &&
	       try_counters(era == BORROWS ? "borrow" : "auto") &&
	       set_watchdog(era != OWNS && random_one_in(2)) &&
	       set_backlog_kb(16) && set_sample_rate(USUAL_RATE);
}

bool machine_rest(void)
{
	return set_watchdog(false) && try_counters("auto") &&
	       set_adopt(random_one_in(2) ? "samples" : "all");
}

static bool adopt(struct slot *)
{
	static const char *const settings[] = { "none", "samples", "all" };

	return set_adopt(random_item(settings));
}

/* As the zenpmu command does, so that the watchdog follows the setting. */
static bool adopt_and_restart(struct slot *slot)
{
	return adopt(slot) && set_watchdog(false) && set_watchdog(true);
}

static bool counters(struct slot *)
{
	static const char *const modes[] = { "auto", "auto", "own", "borrow" };

	return try_counters(random_item(modes));
}

static bool watchdog(struct slot *)
{
	return set_watchdog(random_one_in(2));
}

/* Mostly small enough for a short stall to fill. */
static bool backlog_kb(struct slot *)
{
	return set_backlog_kb(one_of(0, 1, 16, 16, 16, 20, 24, 32, 64, 8192));
}

static bool max_sample_rate(struct slot *)
{
	return set_sample_rate(one_of(1, 1000, USUAL_RATE, INT32_MAX));
}

/* Only for a moment: it logs each context switch. */
static bool debug_enable(struct slot *)
{
	bool enabled = try_write(PARAMETERS "debug_enable", "1");

	sleep_ms(1);
	return try_write(PARAMETERS "debug_enable", "0") && enabled;
}

static bool paranoid(struct slot *)
{
	return try_write(SYSCTL "perf_event_paranoid", "%d",
			 (int)one_of(-1, 0, 0, 1, 2));
}

static bool mux_interval(struct slot *)
{
	return try_write(PMU "perf_event_mux_interval_ms", "%d",
			 (int)one_of(2, 4, 20));
}

static bool hotplug(struct slot *)
{
	char path[64];
	bool left;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online",
		 1 + (int)random_below(FUZZ_CPUS - 1));
	left = try_write(path, "0");
	sleep_ms(random_below(50));
	return try_write(path, "1") && left;
}

/* The rig wakes the machine at once. */
static bool suspend(struct slot *)
{
	return try_write("/sys/power/state", "mem");
}

const struct operation machine_operations[] = {
	{ "adopt",		20, 0, adopt },
	{ "adopt_and_restart",	 4, 0, adopt_and_restart },
	{ "counters",		20, 0, counters },
	{ "watchdog",		 4, 0, watchdog },
	{ "backlog_kb",		40, 0, backlog_kb },
	{ "max_sample_rate",	20, 0, max_sample_rate },
	{ "debug_enable",	 1, 0, debug_enable },
	{ "paranoid",		20, 0, paranoid },
	{ "mux_interval",	 4, 0, mux_interval },
	{ "hotplug",		 2, 0, hotplug },
	{ "suspend",		 1, 0, suspend },
	{}
};
