/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's debugfs files. An @id is that of event_id(). A missing file,
 * id or name ends the program, so that a misspelling never reads as zero.
 */
#ifndef TESTS_BOOKS_H
#define TESTS_BOOKS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define BOOKS "/sys/kernel/debug/zenpmu/"

FILE *book_open(const char *book);

uint64_t ledger(const char *name);
uint64_t live(const char *name);
/*
 * Wait the second that the driver has to bring all of "live" to zero, or
 * $ZENPMU_SETTLE_SECONDS where the clock runs on while a vCPU does not.
 */
bool live_settles(void);

uint64_t event_field(uint64_t id, const char *key);
uint64_t group_field(uint64_t leader_id, const char *key);
/* Does the line hold this "key=value" word, such as "state=resident"? */
bool event_has(uint64_t id, const char *word);
bool group_has(uint64_t leader_id, const char *word);

/* A @value of 0 lifts the knob. */
void knob_set(const char *knob, uint64_t id, uint64_t value);
/* How often the knob has taken effect since it was set. */
uint64_t knob_acks(const char *knob, uint64_t id);
/* Wait up to five seconds for at least @acks. */
bool knob_wait(const char *knob, uint64_t id, uint64_t acks);

#endif
