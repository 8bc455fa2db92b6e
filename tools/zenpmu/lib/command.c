// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "command.h"

void usage_error(const struct command *command, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fprintf(stderr, "zenpmu %s: %s\nTry 'zenpmu %s --help'.\n",
		command->name, printable(vtext(format, args)), command->name);
	va_end(args);
	exit(STATUS_USAGE);
}

int next_option(const struct command *command, int argc, char **argv)
{
	int option, word;

	for (;;) {
		word = optind;
		option = getopt_long(argc, argv, command->letters,
				     command->options, NULL);
		switch (option) {
		case 'j':
			output_is_json = true;
			break;
		case 'h':
			fputs(command->help, stdout);
			exit(output_close(STATUS_OK));
		case ':':
			usage_error(command, "'%s' needs a value",
				    argv[optind - 1]);
		case '?':
			/* Within "-xy", getopt has not yet left the word. */
			usage_error(command, "unknown option '%s'",
				    argv[optind - (optind > word)]);
		default:
			return option;
		}
	}
}

void parse_common_options(const struct command *command, int argc, char **argv)
{
	next_option(command, argc, argv);
	if (optind < argc)
		usage_error(command, "unexpected argument '%s'", argv[optind]);
}

unsigned long parse_number(const struct command *command, const char *option,
			   long most)
{
	char *end;
	long number = strtol(optarg, &end, 10);

	if (*end || number < 1 || number > most)
		usage_error(command,
			    "%s is a whole number from 1 to %ld, not '%s'",
			    option, most, optarg);
	return number;
}
