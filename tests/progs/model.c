// SPDX-License-Identifier: GPL-2.0
/* lib/model.h for the shell. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "lib/model.h"

static const char usage[] =
	"usage: model tally [NAME [CPU]]   one tally, or all as 'name value'\n"
	"       model get KEY\n"
	"       model set KEY=VALUE...\n"
	"       model rate CONFIG          events per million instructions\n"
	"       model jump EVENTS [CPU]    advance the running counters\n"
	"       model nmi [CPU]            raise a foreign NMI\n"
	"       model dirty [CPU]          leave junk in the registers\n"
	"Without CPU: all of them, but for nmi this one.\n";

static const char *const tally_names[MODEL_NR_TALLIES] = {
	[MODEL_RDMSR] = "rdmsr",
	[MODEL_WRMSR] = "wrmsr",
	[MODEL_RDPMC] = "rdpmc",
	[MODEL_LVTPC] = "lvtpc",
	[MODEL_OVERFLOWS] = "overflows",
	[MODEL_PMIS] = "pmis",
	[MODEL_LOST] = "lost",
	[MODEL_NMIS] = "nmis",
	[MODEL_USER] = "user",
	[MODEL_KERNEL] = "kernel",
	[MODEL_SMM] = "smm",
};

static uint64_t parse(const char *text)
{
	uint64_t value;

	if (model_parse_number(text, &value))
		errx(2, "'%s' is not a number", text);
	return value;
}

static unsigned int cpu_or(const char *text, unsigned int otherwise)
{
	if (text && parse(text) >= MODEL_THIS_CPU)
		errx(2, "there is no vCPU %s", text);
	return text ? parse(text) : otherwise;
}

static enum model_tally find_tally(const char *name)
{
	for (int tally = 0; tally < MODEL_NR_TALLIES; tally++) {
		if (!strcmp(name, tally_names[tally]))
			return tally;
	}
	errx(2, "there is no tally '%s'", name);
}

static enum model_setting find_setting(const char *name)
{
	for (int setting = 0; setting < MODEL_NR_SETTINGS; setting++) {
		if (!strcmp(name, model_setting_info(setting)->name))
			return setting;
	}
	errx(2, "there is no setting '%s'", name);
}

static void print(uint64_t value)
{
	printf("%" PRIu64 "\n", value);
}

static void print_tallies(void)
{
	for (int tally = 0; tally < MODEL_NR_TALLIES; tally++)
		printf("%s %" PRIu64 "\n", tally_names[tally],
		       model_tally(tally, MODEL_ALL_CPUS));
}

static void set(char **assignments)
{
	for (; *assignments; assignments++) {
		char *text = *assignments, *key = strsep(&text, "=");
		enum model_setting setting = find_setting(key);
		uint64_t value;

		if (!text || model_parse_value(setting, text, &value))
			errx(2, "'%s' cannot be '%s'", key, text ?: "");
		model_set(setting, value);
	}
}

static bool is(char **argv, int argc, const char *verb, int least, int most)
{
	return argc - 2 >= least && argc - 2 <= most && !strcmp(argv[1], verb);
}

int main(int argc, char **argv)
{
	if (is(argv, argc, "tally", 0, 0)) {
		print_tallies();
	} else if (is(argv, argc, "tally", 1, 2)) {
		print(model_tally(find_tally(argv[2]),
				  cpu_or(argv[3], MODEL_ALL_CPUS)));
	} else if (is(argv, argc, "get", 1, 1)) {
		print(model_get(find_setting(argv[2])));
	} else if (is(argv, argc, "set", 1, argc)) {
		set(&argv[2]);
	} else if (is(argv, argc, "rate", 1, 1)) {
		print(model_events(parse(argv[2]), MODEL_RATE_UNIT));
	} else if (is(argv, argc, "jump", 1, 2)) {
		model_jump(parse(argv[2]), cpu_or(argv[3], MODEL_ALL_CPUS));
	} else if (is(argv, argc, "nmi", 0, 1)) {
		model_foreign_nmi(cpu_or(argv[2], MODEL_THIS_CPU));
	} else if (is(argv, argc, "dirty", 0, 1)) {
		model_dirty(cpu_or(argv[2], MODEL_ALL_CPUS));
	} else {
		fputs(usage, stderr);
		return 2;
	}
	return 0;
}
