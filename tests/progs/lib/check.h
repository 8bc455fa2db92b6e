/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checks that a test program reports. Each prints one unnumbered line, which
 * run_checks in the calling test_*.sh turns into KTAP, and returns whether it
 * held. The name is a printf format. For a failure to set up, use err(3).
 */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define __printf(fmt, first) __attribute__((__format__(printf, fmt, first)))

__printf(2, 3) bool check(bool holds, const char *name, ...);
__printf(3, 4) bool check_eq(int64_t expected, int64_t actual,
			     const char *name, ...);
/* Both ends are allowed. */
__printf(4, 5) bool check_range(int64_t low, int64_t high, int64_t actual,
				const char *name, ...);
__printf(4, 5) bool check_within(int64_t expected, int64_t actual,
				 double percent, const char *name, ...);
/* @result is that of a system call, which must have failed with @error. */
__printf(3, 4) bool check_errno(int error, long result, const char *name, ...);
__printf(1, 2) void diag(const char *format, ...);

/* What main() returns. */
int check_status(void);

struct scenario {
	const char *name;
	void (*run)(void);
};

/* A main() that runs the scenarios named by its arguments, or all of them. */
int run_scenarios(int argc, char **argv, const struct scenario *scenarios,
		  size_t count);

#endif
