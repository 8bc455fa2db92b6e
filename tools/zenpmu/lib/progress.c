// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "progress.h"

#define INTERVAL_MS	100
#define CLEAR_LINE	"\r\033[K"

static bool is_shown;
static long next_ms;

void progress_show(const char *activity, uint64_t done, uint64_t total)
{
	struct timespec now;
	long now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
	if (now_ms < next_ms)
		return;
	next_ms = now_ms + INTERVAL_MS;
	is_shown = isatty(STDERR_FILENO);
	if (!is_shown)
		return;
	fprintf(stderr, CLEAR_LINE "%s: %ju MiB", activity, done >> 20);
	if (total)
		fprintf(stderr, ", %.0f%%", 100.0 * done / total);
}

void progress_clear(void)
{
	if (is_shown)
		fputs(CLEAR_LINE, stderr);
	is_shown = false;
	next_ms = 0;
}
