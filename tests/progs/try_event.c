// SPDX-License-Identifier: GPL-2.0
/* Try to count instructions, and print a word for each request. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/counting.h"

#define INSTRUCTIONS 1000000

static const char usage[] =
	"usage: try_event PMU REQUEST... [hold]\n"
	"Prints 'counts', 'miscounts' or the errno's name for each of:\n"
	"  task      this task, in user mode\n"
	"  kernel    this task, in both modes\n"
	"  cpu       CPU 0, in user mode\n"
	"  sampling  the same, with a period\n"
	"  host      CPU 0, in user mode, without guests\n"
	"  guest     the same, with guests alone\n"
	"  parent    the parent process; prints 'opens' for success\n"
	"'hold' then stops, with the events open, until SIGCONT.";

static const char *measure(struct perf_event_attr attr, pid_t pid, int cpu)
{
	int fd = event_try_open(&attr, pid, cpu, -1, 0);
	uint64_t count;

	if (fd < 0)
		return strerrorname_np(errno);
	if (pid > 0)
		return "opens";
	event_enable(fd);
	count = gain_over(fd, INSTRUCTIONS).value[0];
	/* Other tasks may add to a CPU's count, but not a lap. */
	return count >= INSTRUCTIONS && count < 1000 * INSTRUCTIONS ?
	       "counts" : "miscounts";
}

static const char *try_request(const char *pmu, const char *request)
{
	struct perf_event_attr attr = counting_attr(pmu, EV_INSTRUCTIONS);

	if (!strcmp(request, "kernel"))
		return measure(attr, 0, -1);
	attr.exclude_kernel = 1;
	if (!strcmp(request, "task"))
		return measure(attr, 0, -1);
	if (!strcmp(request, "parent"))
		return measure(attr, getppid(), -1);
	attr.exclude_guest = !strcmp(request, "host");
	attr.exclude_host = !strcmp(request, "guest");
	if (!strcmp(request, "cpu") || attr.exclude_guest || attr.exclude_host)
		return measure(attr, -1, 0);
	attr.sample_period = DEFAULT_PERIOD;
	if (!strcmp(request, "sampling"))
		return measure(attr, -1, 0);
	errx(2, "unknown request '%s'\n%s", request, usage);
}

int main(int argc, char **argv)
{
	bool hold = !strcmp(argv[argc - 1], "hold");
	int end = argc - hold;

	if (end < 3)
		errx(2, "%s", usage);
	pin_to_cpu(0);
	for (int i = 2; i < end; i++)
		printf("%s%c", try_request(argv[1], argv[i]),
		       i + 1 < end ? ' ' : '\n');
	fflush(stdout);
	if (hold)
		raise(SIGSTOP);
	return 0;
}
