/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's lines in dmesg: debug_enable's, and the reasons for refusals. */
#ifndef ZENPMU_LOG_H
#define ZENPMU_LOG_H

#include <linux/perf_event.h>
#include <linux/ratelimit.h>

#include <zenpmu/params.h>

#define ZENPMU_NO_COUNTER (-1)

void zenpmu_log_defer(const char *verb, u64 id, int counter);

static __always_inline bool zenpmu_log_is_on(void)
{
	return static_branch_unlikely(&zenpmu_debug_key);
}

/* One of debug_enable's lines. Any context; @verb must be a literal. */
static __always_inline void zenpmu_log(const char *verb,
				       struct perf_event *event, int counter)
{
	if (zenpmu_log_is_on())
		zenpmu_log_defer(verb, event->id, counter);
}

/*
 * True at most once in five seconds at each place that asks. perf retries a
 * refused open many times over, and the user should read the reason once.
 */
#define zenpmu_log_is_due() ({						\
	static struct ratelimit_state rs =				\
		RATELIMIT_STATE_INIT_FLAGS(rs, 5 * HZ, 1,		\
					   RATELIMIT_MSG_ON_RELEASE);	\
	__ratelimit(&rs);						\
})

int zenpmu_log_init(void);
void zenpmu_log_exit(void);

#endif
