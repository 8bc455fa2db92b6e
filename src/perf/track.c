// SPDX-License-Identifier: GPL-2.0
/* What every event needs, whoever drives its counter. */
#include <zenpmu/drain.h>
#include <zenpmu/log.h>
#include <zenpmu/parent.h>
#include <zenpmu/track.h>

/* That is where the drain looks for it. */
static_assert(offsetof(struct zenpmu_event, stream) == 0);

/* The knobs reach the stream through the parent, under this lock. */
static void zenpmu_track_set_stream(struct zenpmu_parent *parent,
				    struct zenpmu_stream *stream)
{
	mutex_lock(&zenpmu_parents_lock);
	parent->stream = stream;
	mutex_unlock(&zenpmu_parents_lock);
}

/*
 * To save the names of a task that has gone, the drain thins its samples and no
 * other's. That is right for a reader that weighs samples by their period, and
 * would mislead one that counts them. Whoever names zenpmu has been told to
 * weigh them, and perf does. Of any other reader we know nothing.
 */
static bool zenpmu_track_reader_weighs(const struct zenpmu_parent *parent)
{
	return parent->origin.named_us || !strcmp(parent->comm, "perf") ||
	       str_has_prefix(parent->comm, "perf_");
}

static int zenpmu_track_open_stream(struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	const struct zenpmu_stream_config config = {
		.ledger = &ze->parent->ledger,
		.stats = &ze->parent->stream_stats,
		.knobs = ze->parent->knob,
		.steady = ze->parent->origin.steady,
		.keeps_order = !zenpmu_track_reader_weighs(ze->parent),
		.wraps_handler = !zenpmu_parent_is_own(ze->parent),
		.needs_no_ring = ze->parent->origin.mode == ZENPMU_MODE_ADOPT,
	};

	ze->stream = zenpmu_stream_open(event, &config);
	if (!ze->stream)
		return -ENOMEM;
	zenpmu_track_set_stream(ze->parent, ze->stream);
	return 0;
}

int zenpmu_track_event(struct perf_event *event,
		       const struct zenpmu_origin *origin)
{
	int err = zenpmu_parent_join(event, origin);

	if (err)
		return err;
	if (is_sampling_event(event) && !event->parent)
		err = zenpmu_track_open_stream(event);
	if (err) {
		zenpmu_parent_leave(event);
		return err;
	}
	zenpmu_log("open", event, ZENPMU_NO_COUNTER);
	return 0;
}

void zenpmu_untrack_event(struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);

	zenpmu_log("close", event, ZENPMU_NO_COUNTER);
	if (ze->stream) {
		zenpmu_track_set_stream(ze->parent, NULL);
		zenpmu_stream_close(ze->stream);
	}
	zenpmu_parent_leave(event);
}
