/* SPDX-License-Identifier: GPL-2.0 */
/* What every command has: options, help and an exit status. */
#ifndef ZENPMU_COMMAND_H
#define ZENPMU_COMMAND_H

#include <getopt.h>

#include "output.h"

#define OPTION_JSON	{ "json", no_argument, NULL, 'j' }
#define OPTION_HELP	{ "help", no_argument, NULL, 'h' }
#define COMMON_HELP \
	"  -j, --json           print one JSON object\n" \
	"  -h, --help           show this text\n"

struct command {
	const char *name;
	const char *summary;
	const char *help;
	const char *letters;		/* for getopt, with j and h */
	const struct option *options;	/* with those two */
	enum status (*run)(int argc, char **argv);
};

extern const struct command adopt_command, doctor_command, verify_command,
	expand_command, stat_command, topdown_command, list_command,
	status_command, metrics_command;

/* getopt_long(), with the common options and all mistakes dealt with. */
int next_option(const struct command *command, int argc, char **argv);
/* For a command that takes the common options and nothing else. */
void parse_common_options(const struct command *command, int argc, char **argv);
/* The value of the option that was just read, from 1 to @most. */
unsigned long parse_number(const struct command *command, const char *option,
			   long most);
_Noreturn void usage_error(const struct command *command, const char *format,
			   ...) __printf(2, 3);

#endif
