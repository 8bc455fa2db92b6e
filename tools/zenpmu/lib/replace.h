/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing a file whole or not at all, one at a time. It is written under
 * another name, which is removed if the tool fails or is told to end.
 */
#ifndef ZENPMU_REPLACE_H
#define ZENPMU_REPLACE_H

#include <stdio.h>
#include <sys/types.h>

/* Both exit at an error. The umask applies to @mode. */
FILE *replace_begin(const char *path, mode_t mode);
void replace_finish(FILE *file, const char *path);

#endif
