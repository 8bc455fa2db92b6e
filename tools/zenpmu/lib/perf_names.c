// SPDX-License-Identifier: GPL-2.0
/*
 * Only the text of "perf list --details" is the same in every version of perf:
 *
 *   NAME
 *        [DESCRIPTION, perhaps
 *         over several lines]
 *         PMU/TERMS/
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "perf_names.h"

#define COMMAND		"perf list --details --deprecated pmu 2>/dev/null"
#define NAME_INDENT	2
#define CORE_PMU	"cpu/"

static char *trim(char *line)
{
	char *end = line + strlen(line);

	while (end > line && isspace((unsigned char)end[-1]))
		*--end = '\0';
	return line + strspn(line, " ");
}

static void add_name(json_object *names, const char *name, char *description,
		     char *terms)
{
	json_object *entry = put_object(names, name);
	char *end = strstr(description, ". Unit: ") ?: strrchr(description, ']');

	if (end)
		*end = '\0';
	put_text(entry, "terms", strsep(&terms, "/"));
	put_text(entry, "description", description + strspn(description, " ["));
}

static json_object *ask_perf(void)
{
	json_object *names = must(json_object_new_object());
	char *line = NULL, *name = NULL, *description = NULL, *words;
	FILE *list = popen(COMMAND, "re");
	size_t size;

	if (!list)
		fail("cannot run perf: %m");
	while (getline(&line, &size, list) >= 0) {
		words = trim(line);
		if (words - line <= NAME_INDENT) {
			/* An alias in sysfs has more on its line, and is not AMD's. */
			name = strpbrk(words, " /:") ? NULL : text("%s", words);
			description = text("%s", "");
		} else if (name && !strncmp(words, CORE_PMU, strlen(CORE_PMU))) {
			add_name(names, name, description, words + strlen(CORE_PMU));
		} else if (name) {
			description = text("%s %s", description, words);
		}
	}
	free(line);
	pclose(list);
	return names;
}

json_object *perf_names(void)
{
	static json_object *names;

	if (!names)
		names = ask_perf();
	return names;
}

const char *perf_terms_of(const char *name)
{
	struct json_object_iter known;

	json_object_object_foreachC(perf_names(), known) {
		if (!strcasecmp(known.key, name))
			return get_text(known.val, "terms");
	}
	return NULL;
}
