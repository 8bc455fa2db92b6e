/* SPDX-License-Identifier: GPL-2.0 */
/* The core events that the installed perf knows for this CPU, by AMD's names. */
#ifndef ZENPMU_PERF_NAMES_H
#define ZENPMU_PERF_NAMES_H

#include "output.h"

/* Under each name, its "terms" and "description". Empty if there is no perf. */
struct json_object *perf_names(void);
/* In either case, as perf takes it. NULL if perf has no such core event. */
const char *perf_terms_of(const char *name);

#endif
