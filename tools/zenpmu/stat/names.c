// SPDX-License-Identifier: GPL-2.0
/*
 * perf gives a bare "cycles" to the cpu PMU. Here it means zenpmu's, and goes
 * to perf under its zen_ name, which every version of perf understands. A name
 * from AMD's manuals goes as the terms that perf has for it.
 */
#include <string.h>

#include "../lib/perf_names.h"
#include "stat.h"

/* The user's spelling of each name that was rewritten, by its new term. */
static struct json_object *spellings;

static const char *zen_name(const char *name)
{
	static const char *const synonyms[][2] = {
		{ "cpu-cycles", "cycles" },
		{ "branch-instructions", "branches" },
		{ "idle-cycles-frontend", "stalled-cycles-frontend" },
		{ "idle-cycles-backend", "stalled-cycles-backend" },
		{}
	};
	char *zen, *dash;

	for (int i = 0; synonyms[i][0]; i++)
		if (!strcmp(name, synonyms[i][0]))
			name = synonyms[i][1];
	zen = text("%s%s", strncmp(name, "zen_", 4) ? "zen_" : "", name);
	while ((dash = strchr(zen, '-')))
		*dash = '_';
	return zen;
}

/* What goes between the slashes, or NULL if the name is not zenpmu's. */
static const char *term_for(const char *name)
{
	const char *zen = zen_name(name), *hex = name + 1;

	if (driver_attribute(text("events/%s", zen)))
		return zen;
	if (*name == 'r' && *hex && !hex[strspn(hex, "0123456789abcdefABCDEF")])
		return text("config=0x%s", hex);
	return perf_terms_of(name);
}

static const char *rewrite(char *event)
{
	char *modifiers = text("%s", event), *name = strsep(&modifiers, ":");
	const char *term = strpbrk(event, "/{}, ") ? NULL : term_for(name);

	if (!term)
		return event;
	put_text(spellings, term, name);
	return text("%s/%s/%s", driver_pmu(), term, modifiers ?: "");
}

/* Commas between a PMU's slashes part terms, not events. */
static int event_length(const char *list)
{
	bool in_terms = false;
	int length;

	for (length = 0; list[length]; length++) {
		in_terms ^= list[length] == '/';
		if (!in_terms && strchr("{}, ", list[length]))
			break;
	}
	return length;
}

const char *names_for_perf(const char *list)
{
	const char *result = "";
	int length;

	spellings = must(json_object_new_object());
	for (; *list; list += length) {
		length = event_length(list) ?: 1;
		result = text("%s%s", result,
			      *list == ':' ? text("%.*s", length, list) :
					     rewrite(text("%.*s", length, list)));
	}
	return result;
}

/* Of "PMU/terms/modifiers", if that PMU is @pmu: returns the terms. */
static const char *split_name(const char *name, const char *pmu, char **modifiers)
{
	*modifiers = text("%s", name);
	if (strcmp(strsep(modifiers, "/"), pmu))
		return NULL;
	return strsep(modifiers, "/");
}

const char *name_for_user(const char *name)
{
	static const char *pmu;
	const char *term;
	char *modifiers;

	/* This runs for each event in each interval, so read sysfs once. */
	pmu = pmu ?: driver_pmu();
	term = split_name(name, pmu, &modifiers);
	if (!term || !modifiers || !get_value(spellings, term))
		return name;
	return text("%s%s%s", get_text(spellings, term), *modifiers ? ":" : "",
		    modifiers);
}

const char *name_in_catalog(const char *name)
{
	char *modifiers;
	const char *term = split_name(name, "zenpmu", &modifiers) ?:
			   split_name(name, "cpu", &modifiers);

	return term ? zen_name(term) : "";
}
