/* SPDX-License-Identifier: GPL-2.0 */
/* Passes that the reader runs itself, on its way back to user mode. */
#ifndef ZENPMU_RESUME_H
#define ZENPMU_RESUME_H

#include "active.h"

/*
 * The probe has used up @slice: have the current task finish the passes on its
 * rings before it leaves this system call. Never sleeps. If the request cannot
 * be made, that work is left to the poller.
 */
void zenpmu_resume_request(const struct zenpmu_timeslice *slice);

/* While on, it holds the module. For the poller alone. It may sleep. */
void zenpmu_resume_set(bool on);

#endif
