/* SPDX-License-Identifier: GPL-2.0 */
/* Moving the watchdog to the counters that the setting wants it on. */
#ifndef ZENPMU_ADOPT_MOVE_H
#define ZENPMU_ADOPT_MOVE_H

#include "../lib/adoption.h"

/* Is the watchdog dead, or on the wrong side? */
bool move_is_due(const struct adoption *now);
/* Do older events keep the counters on the wrong side? */
bool move_is_blocked(const struct adoption *now);
/* After move_watchdog(): is a move still due, and could a later one work? */
bool move_must_wait(const struct adoption *now);
/* Moves or revives it if that can work, and brings @now up to date. */
void move_watchdog(struct adoption *now);

#endif
