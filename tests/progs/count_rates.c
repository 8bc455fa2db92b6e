// SPDX-License-Identifier: GPL-2.0
/* Does each of these raw events count at the rate that the model gives it? */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/counting.h"

#define INSTRUCTIONS 4000000

int main(int argc, char **argv)
{
	unsigned int wrong = 0;
	int keeper;

	if (argc < 2)
		errx(2, "usage: count_rates CONFIG...");
	/* Spares the driver a reservation for each event. */
	keeper = event_start(user_attr(EV_CYCLES), 0, -1);
	while (*++argv) {
		uint64_t config = strtoull(*argv, NULL, 0);
		int fd = event_start(user_attr(config), 0, -1);

		wrong += !counts_truly(fd, INSTRUCTIONS);
		close(fd);
	}
	close(keeper);
	check_eq(0, wrong, "each of %d events counts at its rate", argc - 1);
	return check_status();
}
