// SPDX-License-Identifier: GPL-2.0
/* Runs random trials on cpu, and then with zenpmu in each mode. */
#include <err.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../progs/lib/books.h"
#include "../progs/lib/counting.h"
#include "trial.h"

#define BATCH	50

const char *const mode_names[NR_MODES] = {
	"cpu", "own", "borrow", "adopt=samples", "adopt=all",
};

static void set_mode(enum mode mode)
{
	if (!wait_until(PATIENCE_MS, live_settles()))
		errx(1, "the driver does not let go");
	set_counters(names_zenpmu(mode) ? mode_names[mode] : "auto");
	write_file(PARAMETERS "adopt", mode == MODE_SAMPLES ? "samples" :
				       mode == MODE_ALL ? "all" : "none");
}

/* In batches, since a change of driver has to wait for the counters. */
static void run_batch(unsigned int first, unsigned int count)
{
	static struct outcome on_cpu[BATCH], on_zenpmu;
	struct trial trial;

	for (enum mode mode = MODE_CPU; mode < NR_MODES; mode++) {
		set_mode(mode);
		for (unsigned int i = 0; i < count; i++) {
			trial_draw(&trial, first + i);
			trial_run(&trial, mode,
				  mode == MODE_CPU ? &on_cpu[i] : &on_zenpmu);
			if (mode != MODE_CPU)
				trial_compare(&trial, &on_cpu[i], &on_zenpmu);
		}
	}
	set_mode(MODE_CPU);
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
	for (enum mode mode = MODE_OWN; mode < NR_MODES; mode++)
		trial_check_agreement(mode);
	return check_status();
}
