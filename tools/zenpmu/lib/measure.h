/* SPDX-License-Identifier: GPL-2.0 */
/* Counting by way of "perf stat": what stat and topdown share. */
#ifndef ZENPMU_MEASURE_H
#define ZENPMU_MEASURE_H

#include "../recording/recording.h"
#include "command.h"

/* The plus sign ends the options at the command's name. */
#define TARGET_LETTERS	"+:ap:o:jh"
#define OPTION_ALL_CPUS	{ "all-cpus", no_argument, NULL, 'a' }
#define OPTION_PID	{ "pid", required_argument, NULL, 'p' }
#define OPTION_OUTPUT	{ "output", required_argument, NULL, 'o' }
#define TARGET_HELP \
	"  -a, --all-cpus       measure the whole host\n" \
	"  -p, --pid PID,...    measure running processes\n" \
	"  -o, --output FILE    write the report there\n" \
	COMMON_HELP "\n" \
	"With -a or -p, it measures while COMMAND runs, or until Ctrl-C.\n" \
	"Exit status: 0 measured; 1 measured, but COMMAND failed; 2 bad usage;\n" \
	"3 could not measure.\n"

struct measurement {
	bool all_cpus;
	const char *pids, *output;
	char **command;
	/* After measure(): the events in the order given, with readings. */
	struct recording result;
	int command_status;
};

/* An event's readings, summed over its CPUs and threads. */
struct reading {
	uint64_t raw, enabled, running;
	double scaled;		/* NAN if it never ran */
};

/* next_option(), with the target's options and the command dealt with. */
int measure_next_option(struct measurement *m, const struct command *command,
			int argc, char **argv);
/* Returns the start of a report: "command_status" and "warnings". */
json_object *measure(struct measurement *m, const char *events);
enum status measure_status(const struct measurement *m);
double scaled_value(const struct instance *instance);
struct reading reading_of(const struct event *event);

#endif
