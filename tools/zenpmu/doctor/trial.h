/* SPDX-License-Identifier: GPL-2.0 */
/* Counting and sampling a loop of known length. */
#ifndef ZENPMU_DOCTOR_TRIAL_H
#define ZENPMU_DOCTOR_TRIAL_H

#include <stdbool.h>
#include <stdint.h>

#define LOOP_INSTRUCTIONS	20000000
#define LOOP_PERIOD		1000000

struct trial {
	int count_error, sample_error;	/* of perf_event_open, or 0 */
	bool got_counter;
	bool borrowed;
	uint64_t counted, samples;
	bool can_count, can_sample;
};

/* The module must have a PMU. */
void run_trial(struct trial *trial);

#endif
