// SPDX-License-Identifier: GPL-2.0
/* The zenpmu command. It drives perf and reads the driver's files. */
#include <locale.h>
#include <string.h>

#include "lib/command.h"

static const struct command *const commands[] = {
	&adopt_command,
	&doctor_command,
	&verify_command,
	&expand_command,
	&stat_command,
	&topdown_command,
	&list_command,
	&status_command,
	&metrics_command,
	NULL
};

static void print_usage(FILE *out)
{
	fputs("usage: zenpmu COMMAND [OPTION]...\n\n", out);
	for (int i = 0; commands[i]; i++)
		fprintf(out, "  %-9s %s\n", commands[i]->name,
			commands[i]->summary);
	fputs("\n"
	      "  -V, --version        show the version\n"
	      "  -h, --help           show this text\n\n"
	      "Each command takes --help and --json. See also: man zenpmu\n",
	      out);
}

static bool is_option(const char *word, const char *letter, const char *name)
{
	return !strcmp(word, letter) || !strcmp(word, name);
}

int main(int argc, char **argv)
{
	output_init();
	/* The output is UTF-8 everywhere, as JSON must be. */
	setlocale(LC_CTYPE, "C.UTF-8");
	if (argc < 2) {
		print_usage(stderr);
		return STATUS_USAGE;
	}
	if (is_option(argv[1], "-h", "--help")) {
		print_usage(stdout);
		return output_close(STATUS_OK);
	}
	if (is_option(argv[1], "-V", "--version")) {
		puts("zenpmu " ZENPMU_VERSION);
		return output_close(STATUS_OK);
	}
	for (int i = 0; commands[i]; i++)
		if (!strcmp(argv[1], commands[i]->name))
			return commands[i]->run(argc - 1, argv + 1);
	fprintf(stderr, "zenpmu: unknown command '%s'\nTry 'zenpmu --help'.\n",
		printable(argv[1]));
	return STATUS_USAGE;
}
