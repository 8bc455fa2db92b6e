// SPDX-License-Identifier: GPL-2.0
/* What every event needs, whoever drives its counter. */
#include <zenpmu/config.h>
#include <zenpmu/log.h>
#include <zenpmu/stream.h>
#include <zenpmu/track.h>

static struct zenpmu_stream *zenpmu_track_get_stream(struct perf_event *event)
{
	if (event->parent)
		return zenpmu_event(event->parent)->stream;
	return zenpmu_stream_open(event, zenpmu_event(event)->parent,
				  event->attr.config1 & ZENPMU_STEADY);
}

int zenpmu_track_event(struct perf_event *event, u64 config)
{
	int err = zenpmu_parent_join(event, config);

	if (err)
		return err;
	if (is_sampling_event(event)) {
		zenpmu_event(event)->stream = zenpmu_track_get_stream(event);
		if (!zenpmu_event(event)->stream) {
			zenpmu_parent_leave(event);
			return -ENOMEM;
		}
	}
	zenpmu_log("open", event, ZENPMU_NO_COUNTER);
	return 0;
}

void zenpmu_untrack_event(struct perf_event *event)
{
	zenpmu_log("close", event, ZENPMU_NO_COUNTER);
	if (is_sampling_event(event) && !event->parent)
		zenpmu_stream_close(zenpmu_event(event)->stream);
	zenpmu_parent_leave(event);
}
