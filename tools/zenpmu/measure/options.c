// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "options.h"

#define MAX_INTERVAL_MS	(24 * 3600 * 1000)
#define MAX_REPEAT	10000

bool target_is_cpus(const struct target *target)
{
	return target->all_cpus || target->cpus || target->cgroups ||
	       target->each_cgroup;
}

static bool is_list(const char *word, const char *characters)
{
	return !word || (*word && !word[strspn(word, characters)]);
}

static void check_target(const struct target *target,
			 const struct command *command)
{
	if (target_is_cpus(target) && target->pids)
		usage_error(command, "-p excludes -a, -C and cgroups");
	if (target->cgroups && target->each_cgroup)
		usage_error(command, "-G and --for-each-cgroup exclude each other");
	if (!target_is_cpus(target) && !target->pids && !*target->command)
		usage_error(command, "name a command, -a or -p");
	if (target->repeat && (target->interval_ms || !*target->command))
		usage_error(command, "-r needs a command, and excludes -I");
	if (!is_list(target->pids, "0123456789,"))
		usage_error(command, "'%s' is not a list of pids", target->pids);
	if (!is_list(target->cpus, "0123456789,-"))
		usage_error(command, "'%s' is not a list of CPUs", target->cpus);
}

static bool take_option(struct target *target, const struct command *command,
			int option)
{
	if (option == 'a')
		target->all_cpus = true;
	else if (option == 'p')
		target->pids = optarg;
	else if (option == 'C')
		target->cpus = optarg;
	else if (option == 'G')
		target->cgroups = optarg;
	else if (option == FOR_EACH_CGROUP)
		target->each_cgroup = optarg;
	else if (option == 'I')
		target->interval_ms = parse_number(command, "-I", MAX_INTERVAL_MS);
	else if (option == 'r')
		target->repeat = parse_number(command, "-r", MAX_REPEAT);
	else if (option == 'o')
		target->output = optarg;
	else
		return false;
	return true;
}

int target_next_option(struct target *target, const struct command *command,
		       int argc, char **argv)
{
	int option;

	do {
		option = next_option(command, argc, argv);
	} while (take_option(target, command, option));
	if (option == -1) {
		target->command = argv + optind;
		check_target(target, command);
	}
	return option;
}
