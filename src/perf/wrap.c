// SPDX-License-Identifier: GPL-2.0
/*
 * Borrowed and adopted samplers come back to us through their overflow handler.
 * Their children inherit that handler without our hearing of them, and use the
 * parent's ledger. The core frees a parent only after its children have stopped.
 */
#include <zenpmu/track.h>
#include <zenpmu/wrap.h>

int zenpmu_wrap_event(struct perf_event *event,
		      const struct zenpmu_origin *origin,
		      perf_overflow_handler_t overflow,
		      void (*destroy)(struct perf_event *event))
{
	int err = zenpmu_track_event(event, origin);

	if (err)
		return err;
	zenpmu_event(event)->wrapped_destroy = event->destroy;
	event->destroy = destroy;
	event->overflow_handler = overflow;
	return 0;
}

/*
 * We saw no count go by. This one is short by what IOC_RESET has cleared. After
 * IOC_PERIOD no part of the period is left, even if none of it has passed.
 */
static void zenpmu_wrap_account_count(struct perf_event *event)
{
	struct zenpmu_ledger *ledger = &zenpmu_event(event)->ledger;
	s64 count = local64_read(&event->count);
	s64 unfinished = event->hw.last_period -
			 local64_read(&event->hw.period_left);

	zenpmu_ledger_add(ledger, ZENPMU_COUNTED,
			  count + atomic64_read(&event->child_count));
	zenpmu_ledger_add(ledger, ZENPMU_PERIOD_UNFINISHED,
			  max(min(unfinished, count), 0LL));
}

void zenpmu_unwrap_event(struct perf_event *event)
{
	event->destroy = zenpmu_event(event)->wrapped_destroy;
	zenpmu_wrap_account_count(event);
	zenpmu_untrack_event(event);
	if (event->destroy)
		event->destroy(event);
}
