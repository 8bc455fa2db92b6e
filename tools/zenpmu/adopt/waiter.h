/* SPDX-License-Identifier: GPL-2.0 */
/* The process that moves the watchdog once older events have gone. */
#ifndef ZENPMU_ADOPT_WAITER_H
#define ZENPMU_ADOPT_WAITER_H

#include <sys/types.h>

#include "../lib/adoption.h"

/* Its pid, or 0 if there is none that this user can see. */
pid_t waiter_find(void);

/*
 * Keeps the waiter and other commands from the setting and the watchdog, until
 * this process ends. The two calls below need that.
 */
void waiter_take_turn(void);
void waiter_dismiss(void);
pid_t waiter_start(enum adopt setting);

#endif
