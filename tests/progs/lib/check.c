// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

static bool failed;

/* Flushed at once, so that neither a fork nor a crash repeats or loses it. */
static void print_line(const char *prefix, const char *format, va_list args)
{
	fputs(prefix, stdout);
	vprintf(format, args);
	putchar('\n');
	fflush(stdout);
}

static bool report(bool holds, const char *name, va_list args)
{
	print_line(holds ? "ok - " : "not ok - ", name, args);
	failed |= !holds;
	return holds;
}

static bool report_range(int64_t low, int64_t high, int64_t actual,
			 const char *name, va_list args)
{
	bool holds = actual >= low && actual <= high;

	if (low != high)
		diag("%" PRId64 ", allowed %" PRId64 " to %" PRId64,
		     actual, low, high);
	else if (!holds)
		diag("expected %" PRId64 ", got %" PRId64, low, actual);
	return report(holds, name, args);
}

void diag(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("# ", format, args);
	va_end(args);
}

bool check(bool holds, const char *name, ...)
{
	va_list args;

	va_start(args, name);
	report(holds, name, args);
	va_end(args);
	return holds;
}

bool check_eq(int64_t expected, int64_t actual, const char *name, ...)
{
	va_list args;
	bool holds;

	va_start(args, name);
	holds = report_range(expected, expected, actual, name, args);
	va_end(args);
	return holds;
}

bool check_range(int64_t low, int64_t high, int64_t actual,
		 const char *name, ...)
{
	va_list args;
	bool holds;

	va_start(args, name);
	holds = report_range(low, high, actual, name, args);
	va_end(args);
	return holds;
}

bool check_within(int64_t expected, int64_t actual, double percent,
		  const char *name, ...)
{
	int64_t slack = llabs(expected) * percent / 100;
	va_list args;
	bool holds;

	va_start(args, name);
	holds = report_range(expected - slack, expected + slack, actual,
			     name, args);
	va_end(args);
	return holds;
}

bool check_errno(int error, long result, const char *name, ...)
{
	int actual = result < 0 ? errno : 0;
	va_list args;

	if (actual != error)
		diag("expected '%s', got '%s'", strerror(error),
		     strerror(actual));
	va_start(args, name);
	report(actual == error, name, args);
	va_end(args);
	return actual == error;
}

int check_status(void)
{
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_scenarios(int argc, char **argv, const struct scenario *scenarios,
		  size_t count)
{
	size_t i;

	for (i = 0; argc == 1 && i < count; i++)
		scenarios[i].run();
	while (*++argv) {
		for (i = 0; i < count; i++)
			if (!strcmp(*argv, scenarios[i].name))
				break;
		if (i == count)
			errx(2, "no scenario is called '%s'", *argv);
		scenarios[i].run();
	}
	return check_status();
}
