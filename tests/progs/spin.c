// SPDX-License-Identifier: GPL-2.0
/* A workload whose profile is known: main > run_round > hot_a, hot_b, hot_c. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/work.h"

#define HOT_FUNCTIONS 3

static const char usage[] =
	"usage: spin [-c CPU] [-n NAME] [-r ROUNDS | -t MS] [-s] [-S] A [B [C]]\n"
	"Each round retires A instructions in hot_a, B in hot_b and C in hot_c.\n"
	"Numbers may end in k, M or G. One round gives phases; many give shares.\n"
	"  -c  run on this CPU\n"
	"  -n  take this process name\n"
	"  -r  rounds: 1 by default, 0 for no end\n"
	"  -t  start rounds for this many milliseconds\n"
	"  -s  stop before the first round, until SIGCONT\n"
	"  -S  stop after the last one\n";

static __profiled void hot_a(uint64_t instructions)
{
	spin(instructions);
}

static __profiled void hot_b(uint64_t instructions)
{
	spin(instructions);
}

static __profiled void hot_c(uint64_t instructions)
{
	spin(instructions);
}

static __profiled void run_round(const uint64_t *instructions)
{
	hot_a(instructions[0]);
	hot_b(instructions[1]);
	hot_c(instructions[2]);
}

static uint64_t parse_number(const char *text)
{
	static const char * const suffixes[] = { "", "k", "M", "G", NULL };
	uint64_t number, scale = 1;
	char *end;

	errno = 0;
	number = strtoull(text, &end, 10);
	for (int i = 0; suffixes[i]; i++, scale *= 1000)
		if (isdigit(*text) && !errno && !strcmp(end, suffixes[i]) &&
		    number <= UINT64_MAX / scale)
			return number * scale;
	errx(2, "'%s' is not a number", text);
}

int main(int argc, char **argv)
{
	uint64_t instructions[HOT_FUNCTIONS] = {}, rounds = 1, ms = 0, end;
	bool stop = false, stop_after = false;
	int option;

	while ((option = getopt(argc, argv, "c:n:r:t:sS")) != -1) {
		switch (option) {
		case 'c':
			pin_to_cpu(parse_number(optarg));
			break;
		case 'n':
			prctl(PR_SET_NAME, optarg);
			break;
		case 'r':
			rounds = parse_number(optarg);
			break;
		case 't':
			ms = parse_number(optarg);
			break;
		case 's':
			stop = true;
			break;
		case 'S':
			stop_after = true;
			break;
		default:
			fputs(usage, stderr);
			return 2;
		}
	}
	if (optind == argc || argc - optind > HOT_FUNCTIONS) {
		fputs(usage, stderr);
		return 2;
	}
	for (int i = 0; optind < argc; i++)
		instructions[i] = parse_number(argv[optind++]);

	if (stop)
		raise(SIGSTOP);
	end = now_ns() + ms * NSEC_PER_MSEC;
	do {
		run_round(instructions);
	} while (ms ? now_ns() < end : !rounds || --rounds);
	if (stop_after)
		raise(SIGSTOP);
	return 0;
}
