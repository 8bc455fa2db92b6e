/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of doctor's report. */
#ifndef ZENPMU_DOCTOR_FINDINGS_H
#define ZENPMU_DOCTOR_FINDINGS_H

#include "../lib/output.h"

/* From now on, each finding is appended to @report's "checks". */
void collect_findings(struct json_object *report);

/* A problem stands in the way of counting. */
void fine(const char *check, const char *format, ...) __printf(2, 3);
void advice(const char *check, const char *cure, const char *format, ...)
	__printf(3, 4);
void problem(const char *check, const char *cure, const char *format, ...)
	__printf(3, 4);

#endif
