// SPDX-License-Identifier: GPL-2.0
/* A libFuzzer target: the reader of recordings takes any bytes. */
#include <assert.h>

#include "../../tools/zenpmu/recording/recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *stream = fmemopen((void *)data, size, "r");
	struct recording rec = {};

	assert(stream);
	if (recording_read_stream(&rec, stream))
		assert(*rec.error);
	else
		assert(rec.events && !*rec.error);
	recording_free(&rec);
	fclose(stream);
	return 0;
}
