// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target: the reader of recordings takes any bytes. What it accepts
 * is read again, as the next file of a --switch-output run.
 */
#include <assert.h>

#include "../../tools/zenpmu/recording/recording.h"

static bool read_input(struct recording *rec, const uint8_t *data, size_t size)
{
	FILE *stream = fmemopen((void *)data, size, "r");
	bool is_read;

	assert(stream);
	is_read = !recording_read_stream(rec, stream);
	fclose(stream);
	assert(is_read ? rec->events && !*rec->error : *rec->error);
	for (struct event *event = rec->events; event; event = event->next)
		assert(event->unnamed.samples +
		       event->unnamed_by_later_perf.samples <= event->samples);
	return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct recording rec = {};

	if (read_input(&rec, data, size))
		read_input(&rec, data, size);
	recording_free(&rec);
	return 0;
}
