/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's log. */
#ifndef TESTS_KMSG_H
#define TESTS_KMSG_H

#define UNKNOWN_NMI "NMI received for unknown reason"
/* The driver repeats a line only after this long. */
#define MUTED_MS 5100

/* The lines since the last call that hold @text. The first call gives 0. */
unsigned int kmsg_count(const char *text);

#endif
