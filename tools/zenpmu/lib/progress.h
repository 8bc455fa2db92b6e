/* SPDX-License-Identifier: GPL-2.0 */
/* One line of progress on standard error, if that is a terminal. */
#ifndef ZENPMU_PROGRESS_H
#define ZENPMU_PROGRESS_H

#include <stdint.h>

/* @done and @total are bytes; @total is 0 if it is not known. */
void progress_show(const char *activity, uint64_t done, uint64_t total);
void progress_clear(void);

#endif
