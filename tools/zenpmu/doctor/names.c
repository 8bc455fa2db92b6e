// SPDX-License-Identifier: GPL-2.0
/* Is perf there, and do its event names go where their user thinks they do? */
#include <stdlib.h>
#include <string.h>

#include "../lib/packages.h"
#include "checks.h"

/* Everything that a fixed command line prints. */
static char *output_of(const char *command)
{
	FILE *pipe = popen(text("exec 2>&1 </dev/null; %s", command), "re");
	char *output = NULL;
	size_t size;

	if (!pipe)
		fail("cannot run perf: %m");
	if (getdelim(&output, &size, '\0', pipe) < 0)
		output = "";
	pclose(pipe);
	return output;
}

/* perf -vv shows each attribute as it opens it, even if that then fails. */
static bool reaches_zenpmu(const char *event)
{
	char *lines = output_of(text("perf stat -vv -e %s true", event)), *line;
	unsigned int type, ours = driver_number("type");

	while ((line = strsep(&lines, "\n")))
		if (sscanf(line, " type %u", &type) == 1 && type == ours)
			return true;
	return false;
}

/* These take zenpmu/cycles/ for cpu's event, whatever names zenpmu offers. */
static bool ignores_generic_names(const char *version)
{
	unsigned int minor;

	return sscanf(version, "perf version 6.%u", &minor) == 1 && minor >= 5 &&
	       minor <= 7;
}

static void check_names(const char *version)
{
	const char *names = driver_parameter("names") ?: "?";
	const char *cure = cure_reload(strcmp(names, "alias") ? " names=alias" :
								" names=format");

	if (driver_is_primary())
		fine("names",
		     "zenpmu is the cpu PMU, so every name reaches it");
	else if (ignores_generic_names(version))
		advice("names",
		       "write zenpmu/zen_cycles/, zenpmu/zen_instructions/ and so on",
		       "this perf silently counts zenpmu/cycles/ on cpu");
	else if (!reaches_zenpmu("zenpmu/cycles/u"))
		advice("names", cure,
		       "with names=%s, this perf does not send zenpmu/cycles/ to zenpmu; zenpmu/zen_cycles/ always works",
		       names);
	else if (reaches_zenpmu("cycles:u"))
		advice("names", cure,
		       "with names=%s, this perf sends a plain 'cycles' to zenpmu as well as to cpu",
		       names);
	else
		fine("names",
		     "zenpmu/cycles/ reaches zenpmu, and a plain 'cycles' does not (names=%s)",
		     names);
}

void check_perf(const struct trial *trial)
{
	char *version = output_of("perf --version");

	if (strncmp(version, "perf version", strlen("perf version"))) {
		advice("perf", cure_install_perf(),
		       "no working perf is on the PATH");
		return;
	}
	*strchrnul(version, '\n') = '\0';
	fine("perf", "%s", version);
	if (trial->can_count)
		check_names(version);
}
