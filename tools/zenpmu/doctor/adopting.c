// SPDX-License-Identifier: GPL-2.0
/* What do clients get that do not name zenpmu, and how is the watchdog? */
#include <string.h>

#include "../lib/kernel_log.h"
#include "checks.h"

#define UNSERVED	"branch stacks are refused, and RDPMC gives way to read()"

const char *cure_adopt(enum adopt setting)
{
	return text("sudo zenpmu adopt %s", adopt_names[setting]);
}

/* Whoever cannot read the books goes by the side that the trial was on. */
void check_watchdog(const struct adoption *now, const struct trial *trial)
{
	enum watchdog state = now->watchdog;

	if (state == WATCHDOG_ON && trial->can_count)
		state = trial->borrowed ? WATCHDOG_ON_CPU : WATCHDOG_ON_ZENPMU;
	if (state == WATCHDOG_OFF)
		fine("watchdog", "kernel.nmi_watchdog is 0");
	else if (state == WATCHDOG_DEAD)
		advice("watchdog", cure_adopt(now->setting),
		       "kernel.nmi_watchdog reads 1, but the watchdog has no counter: it is dead");
	else if (state == WATCHDOG_ON_ZENPMU && now->setting != ADOPT_ALL)
		advice("watchdog", cure_adopt(now->setting),
		       "adopt=%s, but the watchdog is still on zenpmu's counters, and holds the module",
		       adopt_names[now->setting]);
	else
		fine("watchdog", "kernel.nmi_watchdog is 1: the watchdog takes %s",
		     state == WATCHDOG_ON ? "a counter" :
		     text("one of %s's counters", watchdog_name(state)));
}

/* The PMUs that are there, but whose events cannot be adopted. */
static const char *refused_pmus(const struct adoption *now)
{
	struct json_object_iter hook;
	const char *list = NULL;

	if (!now->hooks)
		return NULL;
	json_object_object_foreachC(now->hooks, hook) {
		if (has_text(now->hooks, hook.key, "refused"))
			list = list ? text("%s, %s", list, hook.key) : hook.key;
	}
	return list;
}

static void check_all(const struct adoption *now, const struct trial *trial)
{
	const char *hindrance = adoption_hindrance(now);
	json_object *state = must(json_object_new_object());

	adoption_describe(state, now);
	if (hindrance && (trial->borrowed || !trial->can_count))
		advice("adopt", cure_adopt(ADOPT_SAMPLES),
		       "all acts as samples: %s", hindrance);
	else if (get_length(state, "holders"))
		advice("adopt", text("once they have gone: %s",
				     cure_adopt(ADOPT_ALL)),
		       "all acts as samples while these hold cpu's counters: %s",
		       adoption_name_processes(state, "holders"));
	else if (trial->borrowed || has_text(state, "in_force", "samples"))
		advice("adopt", cure_adopt(ADOPT_ALL),
		       "all acts as samples while cpu holds the counters");
	else
		fine("adopt",
		     "all: cpu's plain events run on zenpmu's counters; " UNSERVED);
}

void check_adoption(const struct adoption *now, const struct trial *trial)
{
	const char *refused = refused_pmus(now);

	if (driver_is_primary())
		fine("adopt", "zenpmu is the cpu PMU, so every client has it");
	else if (now->setting == ADOPT_NONE)
		advice("adopt", cure_adopt(ADOPT_SAMPLES),
		       "none: a plain perf record, and every other profiler, loses samples in a stall");
	else if (refused)
		advice("adopt", CURE_READ_LOG,
		       "%s, but zenpmu cannot step in front of %s",
		       adopt_names[now->setting], refused);
	else if (now->setting == ADOPT_SAMPLES)
		fine("adopt", "samples: %s", driver_has_pmu() ?
		     "every sampling event gets the drain" : ONLY_CLOCKS);
	else
		check_all(now, trial);
}

/* Once zenpmu has let go of the counters, past refusals need no cure. */
void check_unserved(const struct adoption *now)
{
	json_object *ledger = books_read_totals(BOOKS_DIR "/ledger");
	uint64_t count = get_count(ledger, "unserved");
	const char *last;

	if (!count || (now->setting != ADOPT_ALL &&
		       !get_count(now->live, "reserved")))
		return;
	last = kernel_log_last("adopt: an event");
	advice("unserved", cure_adopt(ADOPT_SAMPLES),
	       "%ju opens were refused, as zenpmu's counters could not serve them%s",
	       count, last ? text("; dmesg last said: %s",
				  last + strlen("adopt: ")) : "");
}
