// SPDX-License-Identifier: GPL-2.0
/* A real-time task that takes its CPU for a moment, twice a millisecond. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/work.h"

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: wake_often CPU");
	pin_to_cpu(atoi(argv[1]));
	outrank_other_tasks();
	for (;;)
		usleep(500);
}
