// SPDX-License-Identifier: GPL-2.0
/* Runs random trials on cpu, and then on zenpmu in either mode. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../progs/lib/books.h"
#include "../progs/lib/counting.h"
#include "trial.h"

#define BATCH	50

/* In batches, since a change of driver has to wait for the counters. */
static void run_batch(unsigned int first, unsigned int count)
{
	static struct outcome on_cpu[BATCH], on_zenpmu;
	static const char *const modes[] = { NULL, "own", "borrow" };
	struct trial trial;

	for (size_t mode = 0; mode < ARRAY_SIZE(modes); mode++) {
		if (!wait_until(PATIENCE_MS, live_settles()))
			errx(1, "the driver does not let go");
		if (mode)
			set_counters(modes[mode]);
		for (unsigned int i = 0; i < count; i++) {
			trial_draw(&trial, first + i);
			trial_run(&trial, mode ? "zenpmu" : "cpu",
				  mode ? &on_zenpmu : &on_cpu[i]);
			if (!mode)
				continue;
			on_zenpmu.owned = !strcmp(modes[mode], "own");
			trial_compare(&trial, &on_cpu[i], &on_zenpmu);
		}
	}
}

int main(int argc, char **argv)
{
	unsigned int trials = argc > 1 ? atoi(argv[1]) : 0;
	unsigned int first = argc > 2 ? atoi(argv[2]) : 0;

	if (!trials || argc > 3)
		errx(2, "usage: differential TRIALS [FIRST]");
	pin_to_cpu(READER_CPU);
	for (unsigned int done = 0; done < trials; done += BATCH)
		run_batch(first + done, MIN(BATCH, trials - done));
	trial_check_agreement();
	return check_status();
}
