// SPDX-License-Identifier: GPL-2.0
/* Keeps the software member of a closed group, and stops until it is killed. */
#include <err.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/counting.h"

static void keep_member(pid_t pid, int cpu)
{
	int leader = event_start(user_attr(EV_CYCLES), pid, cpu);

	sibling_open(counting_attr("software", PERF_COUNT_SW_PAGE_FAULTS), pid,
		     cpu, leader);
	close(leader);
}

static void sleep_on(void)
{
	pause();
}

int main(int argc, char **argv)
{
	const char *target = argc == 2 ? argv[1] : "";

	if (!strcmp(target, "task")) {
		keep_member(0, -1);
	} else if (!strcmp(target, "cpu")) {
		keep_member(-1, 0);
	} else if (!strcmp(target, "exited")) {
		pid_t child = start_child(sleep_on);

		keep_member(child, -1);
		stop_child(child);
	} else {
		errx(2, "usage: half_group task|cpu|exited");
	}
	for (;;)
		raise(SIGSTOP);
}
