/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver's events and the tool's metrics mean. */
#ifndef ZENPMU_LIST_DESCRIPTIONS_H
#define ZENPMU_LIST_DESCRIPTIONS_H

struct description {
	const char *name, *text;
};

/* Each ends with a row of NULLs. */
extern const struct description event_descriptions[], stat_descriptions[],
	topdown_descriptions[];

#endif
