/* SPDX-License-Identifier: GPL-2.0 */
/* The events that have names, and their codes on each Zen generation. */
#ifndef ZENPMU_CATALOG_H
#define ZENPMU_CATALOG_H

#include <linux/types.h>

#include <zenpmu/regs.h>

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
