/* SPDX-License-Identifier: GPL-2.0 */
/* The NMI watchdog, whose sysctl reads 1 even if it found no counter. */
#ifndef ZENPMU_WATCHDOG_H
#define ZENPMU_WATCHDOG_H

#include "output.h"

enum watchdog {
	WATCHDOG_OFF,
	WATCHDOG_ON_CPU,
	WATCHDOG_ON_ZENPMU,
	WATCHDOG_DEAD,
	WATCHDOG_ON,	/* without the books, its side is not known */
};

bool watchdog_is_set(void);
/* Is this line of the "events" file one of the watchdog's open events? */
bool watchdog_owns(json_object *event);
/*
 * By those two files of the driver's, which may both be NULL. They cannot tell
 * a watchdog on cpu's counters from one that died before zenpmu let go of them.
 */
enum watchdog watchdog_find(json_object *events, json_object *live);
/* This can, mostly. It opens events on cpu for a moment. */
bool watchdog_is_seen_dead(void);
/* The word for JSON. */
const char *watchdog_name(enum watchdog state);
/* If it is set, have it open its events anew. */
void watchdog_restart(void);

#endif
