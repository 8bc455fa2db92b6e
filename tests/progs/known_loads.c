// SPDX-License-Identifier: GPL-2.0
/*
 * A workload for perf: 70% of its loads and branches in known_first, and then
 * 30% in known_second. With "stall", its parent is stopped meanwhile, and then
 * gets the time to catch up.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/known.h"
#include "lib/work.h"

#define CATCH_UP_MS	1000

int main(int argc, char **argv)
{
	uint64_t turns = argc > 1 ? atoll(argv[1]) / KNOWN_TURN : 0;
	bool stalls = argc > 2;

	if (turns < 10)
		errx(2, "usage: known_loads INSTRUCTIONS [stall]");
	pin_to_cpu(1);
	/* For perf to have mapped its rings, and the driver to have found them. */
	sleep_ms(50);
	if (stalls)
		kill(getppid(), SIGSTOP);
	known_first(first_array, turns * 7 / 10);
	known_second(second_array, turns * 3 / 10);
	if (stalls) {
		kill(getppid(), SIGCONT);
		sleep_ms(CATCH_UP_MS);
	}
	return 0;
}
