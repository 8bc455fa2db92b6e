// SPDX-License-Identifier: GPL-2.0
/* Which of the driver's paths the run has reached, by the books. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "../../progs/lib/books.h"
#include "fuzz.h"

/* Later events go unnoted. A million operations use far fewer. */
#define MAX_IDS	(1 << 24)

enum note { NOTHING_KNOWN, NAMED_CPU, NAMED_CPU_AND_COUNTED };

/* For each id, shared with the workers. */
static uint8_t *notes;
static bool replayed[NR_PATHS], merged[NR_PATHS], counted;

void reach_init(void)
{
	notes = shared_memory(MAX_IDS);
}

static void note(const struct slot *slot, enum note what)
{
	uint64_t id;

	if (notes && names_cpu(&slot->attr) &&
	    !ioctl(slot->fd, PERF_EVENT_IOC_ID, &id) && id < MAX_IDS)
		notes[id] = what;
}

void reach_note_open(const struct slot *slot)
{
	note(slot, NAMED_CPU);
}

void reach_note_count(const struct slot *slot)
{
	note(slot, NAMED_CPU_AND_COUNTED);
}

static enum path path_of(const char *line, enum note noted)
{
	if (strstr(line, " mode=borrow "))
		return PATH_BORROWED;
	if (strstr(line, " mode=adopt "))
		return strstr(line, "-clock ") ? PATH_CLOCK : PATH_ADOPTED;
	return noted ? PATH_TAKEN : PATH_OWN;
}

void reach_survey(void)
{
	FILE *events = book_open("events");
	char *line = NULL;
	size_t size;

	while (getline(&line, &size, events) > 0) {
		uint64_t id = strtoull(line + strlen("id="), NULL, 10);
		enum note noted = id < MAX_IDS ? notes[id] : NOTHING_KNOWN;
		enum path path = path_of(line, noted);

		replayed[path] |= !strstr(line, " replayed=0 ");
		merged[path] |= !strstr(line, " merged=0 ");
		counted |= path == PATH_TAKEN && noted == NAMED_CPU_AND_COUNTED &&
			   strstr(line, " sampling=0 ");
	}
	free(line);
	fclose(events);
}

bool drain_was_reached(enum path path)
{
	return replayed[path] && merged[path];
}

bool taken_event_counted(void)
{
	return counted;
}

bool all_was_reached(void)
{
	for (enum path path = 0; path < NR_PATHS; path++)
		if (!drain_was_reached(path))
			return false;
	return counted;
}
