/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's three containers. A pipe is a short header and then records. A file
 * has a table of events, the records, and after them a table of features. A
 * directory has such a file, "data", and bare records in data.0, data.1...
 */
#ifndef ZENPMU_RECORDING_FORMAT_H
#define ZENPMU_RECORDING_FORMAT_H

#include <stdint.h>

#define RECORDING_MAGIC	"PERFILE2"
#define RECORD_MAX	(UINT16_MAX + 1)
#define FEATURES	256

/* Records that perf adds to the kernel's. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_STAT = 76,
	RECORD_STAT_ROUND = 77,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/* perf's optional headers. */
enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_AUXTRACE = 18,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_CPU_PMU_CAPS = 28,
};

struct section {
	uint64_t offset, size;
};

struct pipe_header {
	char magic[8];
	uint64_t size;
};

struct file_header {
	struct pipe_header start;
	uint64_t event_size;	/* an attribute, and the section of its ids */
	struct section events, records, unused;
	uint8_t features[FEATURES / 8];
};

#endif
