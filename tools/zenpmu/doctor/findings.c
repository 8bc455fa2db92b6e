// SPDX-License-Identifier: GPL-2.0
/* What the checks find, as the objects of a JSON array. */
#include "findings.h"

static struct json_object *checks;

void collect_findings(struct json_object *report)
{
	checks = put_array(report, "checks");
}

static void __printf(4, 0) add_check(const char *name, const char *result,
				     const char *cure, const char *format,
				     va_list args)
{
	json_object *check = append_object(checks);

	put_text(check, "name", name);
	put_text(check, "result", result);
	put_text(check, "message", vtext(format, args));
	put_text(check, "cure", cure);
}

void fine(const char *check, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_check(check, "ok", NULL, format, args);
	va_end(args);
}

void advice(const char *check, const char *cure, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_check(check, "advice", cure, format, args);
	va_end(args);
}

void problem(const char *check, const char *cure, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_check(check, "problem", cure, format, args);
	va_end(args);
}

