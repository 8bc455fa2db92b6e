/* SPDX-License-Identifier: GPL-2.0 */
/* A child on the caller's CPU, with which to make task switches. One at a time. */
#ifndef PARTNER_H
#define PARTNER_H

#include <sys/types.h>

/* @do_fork is xfork() or the like. End the partner with stop_child(). */
pid_t start_partner(pid_t (*do_fork)(void));
/* Switches to the partner and back, once. */
void round_trip(void);

#endif
