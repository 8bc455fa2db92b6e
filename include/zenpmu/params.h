/* SPDX-License-Identifier: GPL-2.0 */
/* The module's parameters. Those that root can rewrite need READ_ONCE(). */
#ifndef ZENPMU_PARAMS_H
#define ZENPMU_PARAMS_H

#include <linux/jump_label.h>
#include <linux/types.h>

enum zenpmu_counters {
	ZENPMU_COUNTERS_AUTO,
	ZENPMU_COUNTERS_OWN,
	ZENPMU_COUNTERS_BORROW,
};

enum zenpmu_adopt {
	ZENPMU_ADOPT_NONE,
	ZENPMU_ADOPT_SAMPLES,
	ZENPMU_ADOPT_ALL,
};

enum zenpmu_names {
	ZENPMU_NAMES_ALIAS,
	ZENPMU_NAMES_FORMAT,
};

struct zenpmu_params {
	bool debug_enable;
	unsigned int backlog_kb;
	unsigned int max_sample_rate;
	unsigned int counters;	/* enum zenpmu_counters */
	unsigned int adopt;	/* enum zenpmu_adopt; adopt.c sets it */
	/* Fixed at load. */
	unsigned int names;	/* enum zenpmu_names */
	bool primary;
	bool test_knobs;
};

extern struct zenpmu_params zenpmu_params;

/* Which of @words a user has written, with any blanks around it; or -EINVAL. */
int zenpmu_params_match(const char *text, const char * const *words, size_t n);

/* Follows debug_enable, which each switch would test four times an event. */
DECLARE_STATIC_KEY_FALSE(zenpmu_debug_key);

/* As "cpu" we are the PMU that plain names should open, so aliases do no harm. */
static inline bool zenpmu_names_are_formats(void)
{
	return zenpmu_params.names == ZENPMU_NAMES_FORMAT &&
	       !zenpmu_params.primary;
}

#endif
