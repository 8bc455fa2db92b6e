// SPDX-License-Identifier: GPL-2.0
/* Keeps the software member of a closed group, and stops until it is killed. */
#include <err.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "lib/counting.h"

int main(int argc, char **argv)
{
	bool of_task = argc == 2 && !strcmp(argv[1], "task");
	int leader, pid = of_task ? 0 : -1, cpu = of_task ? -1 : 0;

	if (!of_task && (argc != 2 || strcmp(argv[1], "cpu")))
		errx(2, "usage: half_group task|cpu");
	leader = event_start(user_attr(EV_CYCLES), pid, cpu);
	sibling_open(counting_attr("software", PERF_COUNT_SW_PAGE_FAULTS), pid,
		     cpu, leader);
	close(leader);
	for (;;)
		raise(SIGSTOP);
}
