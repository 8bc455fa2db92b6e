// SPDX-License-Identifier: GPL-2.0
#include <fts.h>
#include <mntent.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cgroups.h"

/* With one of these, perf takes a name for a regular expression. */
#define PATTERN_CHARACTERS	"{}[]()|*+?^$"

/* As in perf, a hierarchy of version 1 with the controller comes first. */
static const char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const char *unified = NULL, *own = NULL;
	struct mntent *mount;

	while (mounts && (mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, "cgroup2") && !unified)
			unified = text("%s", mount->mnt_dir);
		if (!strcmp(mount->mnt_type, "cgroup") &&
		    hasmntopt(mount, "perf_event"))
			own = text("%s", mount->mnt_dir);
	}
	if (!own && !unified)
		fail("no cgroup file system is mounted");
	endmntent(mounts);
	return own ?: unified;
}

static void add_name(struct cgroups *cgroups, const char *name)
{
	for (size_t i = 0; cgroups->is_each && i < cgroups->count; i++)
		if (!strcmp(cgroups->names[i], name))
			return;
	cgroups->names = must(reallocarray(cgroups->names, cgroups->count + 1,
					   sizeof(name)));
	cgroups->names[cgroups->count++] = name;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* As in perf, it has to match at the start of the path below the mount. */
static void add_matches(struct cgroups *cgroups, const char *mount,
			const char *pattern)
{
	char **roots = (char *[]){ text("%s", mount), NULL };
	bool has_match = false;
	const char *name;
	FTSENT *entry;
	regex_t regex;
	FTS *walk;

	if (regcomp(&regex, text("^%s", pattern + (*pattern == '^')), REG_NOSUB))
		fail("'%s' is not a regular expression", pattern);
	walk = must(fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT,
			     compare_entries));
	while ((entry = fts_read(walk))) {
		name = entry->fts_level ? entry->fts_path + strlen(mount) + 1 : "/";
		if (entry->fts_info != FTS_D || regexec(&regex, name, 0, NULL, 0))
			continue;
		has_match = true;
		if (strpbrk(name, "," PATTERN_CHARACTERS))
			fprintf(stderr, "zenpmu: %s is left out: perf cannot be given its name\n",
				printable(name));
		else
			add_name(cgroups, text("%s", name));
	}
	fts_close(walk);
	regfree(&regex);
	if (!has_match)
		fail("no cgroup under %s matches '%s'", mount, pattern);
}

static void add_named(struct cgroups *cgroups, const char *mount, const char *name)
{
	if (!strncmp(name, text("%s/", mount), strlen(mount) + 1))
		name += strlen(mount) + 1;
	if (access(text("%s/%s/cgroup.procs", mount, name), F_OK))
		fail("there is no cgroup '%s' under %s", name, mount);
	add_name(cgroups, *name ? name : "/");
}

struct cgroups cgroups_find(const struct target *target)
{
	struct cgroups cgroups = { .is_each = target->each_cgroup };
	const char *given = target->each_cgroup ?: target->cgroups;
	const char *mount = given ? find_mount() : NULL, *name;
	char *list = given ? text("%s", given) : NULL;

	while ((name = strsep(&list, ","))) {
		if (!*name && !cgroups.is_each)
			add_name(&cgroups, NULL);
		else if (cgroups.is_each && strpbrk(name, PATTERN_CHARACTERS))
			add_matches(&cgroups, mount, name);
		else
			add_named(&cgroups, mount, name);
	}
	if (given && !cgroups.count)
		fail("no cgroup is left to measure");
	return cgroups;
}

const char *cgroups_option(const struct cgroups *cgroups)
{
	char *option = NULL;
	size_t size;
	FILE *out;

	if (!cgroups->count)
		return NULL;
	out = must(open_memstream(&option, &size));
	fputs(cgroups->is_each ? "--for-each-cgroup" : "--cgroup", out);
	for (size_t i = 0; i < cgroups->count; i++)
		fprintf(out, "%c%s", i ? ',' : '=', cgroups->names[i] ?: "");
	fclose(out);
	return must(option);
}

static size_t events_for_each(const struct cgroups *cgroups,
			      const struct recording *rec)
{
	return rec->event_count / cgroups->count;
}

/* perf passes over one that it cannot open, and all later ones would be misnamed. */
void cgroups_check(const struct cgroups *cgroups, const struct recording *rec)
{
	const struct event *first = rec->events, *event;
	bool is_regular;

	if (!cgroups->is_each)
		return;
	is_regular = rec->event_count % cgroups->count == 0;
	for (event = first; is_regular && event; event = event->next) {
		if (event->index < events_for_each(cgroups, rec))
			continue;
		is_regular = event->attr.config == first->attr.config &&
			     event->attr.type == first->attr.type;
		first = first->next;
	}
	if (!is_regular)
		fail("a cgroup went away while perf was starting: run this again");
}

/* -G gives one name to all events, or one to each in turn. */
const char *cgroups_of(const struct cgroups *cgroups, const struct recording *rec,
		       const struct event *event)
{
	size_t index = cgroups->count == 1 ? 0 : event->index;

	if (cgroups->is_each)
		index = event->index / events_for_each(cgroups, rec);
	return index < cgroups->count ? cgroups->names[index] : NULL;
}
