// SPDX-License-Identifier: GPL-2.0
/*
 * An open event never changes sides, and one side has all the counters. So the
 * watchdog moves by being restarted while it is the last on its side.
 */
#include "move.h"

static enum watchdog wanted_side(const struct adoption *now)
{
	return now->setting == ADOPT_ALL && !adoption_hindrance(now) ?
	       WATCHDOG_ON_ZENPMU : WATCHDOG_ON_CPU;
}

bool move_is_due(const struct adoption *now)
{
	return now->watchdog != WATCHDOG_OFF && now->watchdog != WATCHDOG_ON &&
	       now->watchdog != wanted_side(now);
}

bool move_is_blocked(const struct adoption *now)
{
	struct json_object_iter event;

	if (!now->events)
		return false;
	if (wanted_side(now) == WATCHDOG_ON_ZENPMU)
		return json_object_object_length(now->holders);
	json_object_object_foreachC(now->events, event) {
		if (has_text(event.val, "state", "open") &&
		    has_text(event.val, "mode", "own") &&
		    !watchdog_owns(event.val))
			return true;
	}
	return false;
}

/* One that stays dead beside free counters uses none, as the buddy detector. */
bool move_must_wait(const struct adoption *now)
{
	return now->events && move_is_due(now) &&
	       (now->watchdog != WATCHDOG_DEAD || get_count(now->live, "reserved"));
}

static bool needs_restart(const struct adoption *now)
{
	/* On the wrong side, it still guards the host. */
	if (now->watchdog == WATCHDOG_DEAD || now->watchdog == WATCHDOG_ON)
		return true;
	if (move_is_due(now))
		return !move_is_blocked(now);
	/* Beside other events of cpu's, a dead one looks alive. */
	return now->watchdog == WATCHDOG_ON_CPU && now->holders &&
	       json_object_object_length(now->holders);
}

void move_watchdog(struct adoption *now)
{
	if (needs_restart(now))
		watchdog_restart();
	/* The driver keeps its hooks at a "none" that finds the counters held. */
	if (now->setting == ADOPT_NONE && adoption_setting() == ADOPT_NONE)
		write_line(ADOPT_SETTING, adopt_names[ADOPT_NONE]);
	adoption_forget(now);
	adoption_survey(now);
}
