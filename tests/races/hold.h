/* SPDX-License-Identifier: GPL-2.0 */
/* What hold.ko and progs/race_windows.c agree on. */
#ifndef TESTS_HOLD_H
#define TESTS_HOLD_H

/* At a point that a task comes to by itself, only one of this name is held. */
#define HOLD_COMM	"held"

enum hold_state { HOLD_IDLE, HOLD_ARMED, HOLD_HELD };

#endif
