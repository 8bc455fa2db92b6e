/* SPDX-License-Identifier: GPL-2.0 */
/* What to measure, and how often: the options that stat and topdown share. */
#ifndef ZENPMU_MEASURE_OPTIONS_H
#define ZENPMU_MEASURE_OPTIONS_H

#include "../lib/command.h"

/* Above every letter. */
#define FOR_EACH_CGROUP	256

/* The plus sign ends the options at the command's name. */
#define TARGET_LETTERS	"+:ap:C:G:I:r:o:jh"
/* An array of these options, and of the command's own. */
#define TARGET_OPTIONS(own...) ((const struct option[]){ \
	own, \
	{ "all-cpus", no_argument, NULL, 'a' }, \
	{ "pid", required_argument, NULL, 'p' }, \
	{ "cpu", required_argument, NULL, 'C' }, \
	{ "cgroup", required_argument, NULL, 'G' }, \
	{ "for-each-cgroup", required_argument, NULL, FOR_EACH_CGROUP }, \
	{ "interval-print", required_argument, NULL, 'I' }, \
	{ "repeat", required_argument, NULL, 'r' }, \
	{ "output", required_argument, NULL, 'o' }, \
	OPTION_JSON, OPTION_HELP, \
	{} \
})
#define TARGET_HELP \
	"  -a, --all-cpus       measure the whole host\n" \
	"  -p, --pid PID,...    measure running processes\n" \
	"  -C, --cpu LIST       measure these CPUs, as in 0-3,8\n" \
	"  -G, --cgroup NAME    measure this cgroup, with those below it\n" \
	"      --for-each-cgroup NAME,...\n" \
	"                       a report for each; a name may be a regular expression\n" \
	"  -I, --interval-print MS\n" \
	"                       a report every so many milliseconds\n" \
	"  -r, --repeat N       run COMMAND N times, and give the mean\n" \
	"  -o, --output FILE    write the report there\n" \
	COMMON_HELP "\n" \
	"With -a, -p, -C or a cgroup, it measures while COMMAND runs, or until Ctrl-C.\n" \
	"Where there are several reports, --json gives a line for each.\n" \
	"Exit status: 0 measured; 1 measured, but COMMAND failed; 2 bad usage;\n" \
	"3 could not measure.\n"

/* What was not given is NULL or 0. */
struct target {
	bool all_cpus;
	const char *pids, *cpus, *cgroups, *each_cgroup, *output;
	unsigned long interval_ms, repeat;
	char **command;		/* perhaps of no words */
};

/* next_option(), with these options and the command dealt with. */
int target_next_option(struct target *target, const struct command *command,
		       int argc, char **argv);
bool target_is_cpus(const struct target *target);

#endif
