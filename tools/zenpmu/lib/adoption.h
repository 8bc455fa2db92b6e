/* SPDX-License-Identifier: GPL-2.0 */
/* What the parameter "adopt" says, and what has come of it. */
#ifndef ZENPMU_ADOPTION_H
#define ZENPMU_ADOPTION_H

#include "driver.h"
#include "watchdog.h"

#define ADOPT_SETTING	MODULE_DIR "/parameters/adopt"
#define ONLY_CLOCKS	"with no PMU of zenpmu's, cpu-clock and task-clock alone get the drain"

enum adopt { ADOPT_NONE, ADOPT_SAMPLES, ADOPT_ALL, ADOPT_SETTINGS };

extern const char *const adopt_names[ADOPT_SETTINGS];

struct adoption {
	enum adopt setting;
	enum watchdog watchdog;
	/* The driver's files; or all NULL, with the reason in @error. */
	json_object *events, *live, *hooks, *holders;
	int error;
};

/* ADOPT_NONE also without the module, or with one that cannot adopt. */
enum adopt adoption_setting(void);
/* A survey also tries whether the watchdog lives; reading opens no event. */
void adoption_read(struct adoption *now);
void adoption_survey(struct adoption *now);
void adoption_forget(struct adoption *now);

/* Why zenpmu cannot have the counters, whoever lets go of them; or NULL. */
const char *adoption_hindrance(const struct adoption *now);
bool adoption_hooks_are_in(const struct adoption *now);
/* What new events get: "all" may have to act as "samples". Needs the books. */
enum adopt adoption_in_force(const struct adoption *now);

/* Adds the keys that "adopt" and "status" share. */
void adoption_describe(json_object *report, const struct adoption *now);
void adoption_print(FILE *out, json_object *report);
/* The array @key of @from, of processes, as "perf (12), top (34)". */
const char *adoption_name_processes(json_object *from, const char *key);

#endif
