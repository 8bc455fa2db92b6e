// SPDX-License-Identifier: GPL-2.0
/* What every event needs, whoever drives its counter. */
#include <zenpmu/config.h>
#include <zenpmu/enrol.h>
#include <zenpmu/log.h>
#include <zenpmu/stream.h>

static struct zenpmu_stream *stream_for(struct perf_event *event)
{
	if (event->parent)
		return zenpmu_event(event->parent)->stream;
	return zenpmu_stream_open(event, zenpmu_event(event)->family,
				  event->attr.config1 & ZENPMU_STEADY);
}

int zenpmu_enrol(struct perf_event *event, u64 config)
{
	int err = zenpmu_family_join(event, config);

	if (err)
		return err;
	if (is_sampling_event(event)) {
		zenpmu_event(event)->stream = stream_for(event);
		if (!zenpmu_event(event)->stream) {
			zenpmu_family_leave(event);
			return -ENOMEM;
		}
	}
	zenpmu_log("open", event, ZENPMU_NO_COUNTER);
	return 0;
}

void zenpmu_unenrol(struct perf_event *event)
{
	zenpmu_log("close", event, ZENPMU_NO_COUNTER);
	if (is_sampling_event(event) && !event->parent)
		zenpmu_stream_close(zenpmu_event(event)->stream);
	zenpmu_family_leave(event);
}
