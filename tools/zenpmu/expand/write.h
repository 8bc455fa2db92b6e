/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ZENPMU_EXPAND_WRITE_H
#define ZENPMU_EXPAND_WRITE_H

#include "copy.h"

/*
 * Writes @copy to @file in time order, with the repeats of its plan: in perf's
 * format for pipes if it came in that, and else as one plain file. Returns the
 * size, and exits at an error.
 */
uint64_t write_recording(struct copy *copy, FILE *file);

#endif
