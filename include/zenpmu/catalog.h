/* SPDX-License-Identifier: GPL-2.0 */
/* The events that have names, and their codes on each Zen generation. */
#ifndef ZENPMU_CATALOG_H
#define ZENPMU_CATALOG_H

#include <linux/types.h>

enum zenpmu_generation {
	ZENPMU_UNKNOWN,		/* gets only what every Zen agrees on */
	ZENPMU_ZEN1,
	ZENPMU_ZEN2,
	ZENPMU_ZEN3,
	ZENPMU_ZEN4,
	ZENPMU_ZEN5,
	ZENPMU_ZEN6,
};

#define ZENPMU_EVENT_FLOPS	0x003
#define ZENPMU_EVENT_CYCLES	0x076

struct zenpmu_named_event {
	const char *name;
	u16 event;
	u8 umask;
	u8 first, last;		/* the generations that have it */
};

/* One of perf's own names, and the name of ours that it stands for. */
struct zenpmu_generic_event {
	const char *name;
	const char *ours;
};

/* Both end with an empty row. A name recurs where its code has changed. */
extern const struct zenpmu_named_event zenpmu_catalog[];
extern const struct zenpmu_generic_event zenpmu_generic_events[];

bool zenpmu_catalog_has(const struct zenpmu_named_event *row);
const struct zenpmu_named_event *zenpmu_catalog_find(const char *name);
u64 zenpmu_catalog_config(const struct zenpmu_named_event *row);

#endif
