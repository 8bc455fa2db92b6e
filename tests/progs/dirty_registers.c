// SPDX-License-Identifier: GPL-2.0
/* Print each control and status register of these CPUs that is not zero. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/counting.h"
#include "lib/registers.h"

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: dirty_registers CPU...");
	while (*++argv) {
		int cpu = atoi(*argv);
		uint64_t value = read_status(cpu);

		if (value)
			printf("cpu%d status %#" PRIx64 "\n", cpu, value);
		for (unsigned int i = 0; i < hardware_counters(); i++) {
			value = read_control(cpu, i);
			if (value)
				printf("cpu%d control%u %#" PRIx64 "\n", cpu, i,
				       value);
		}
	}
	return 0;
}
