/* SPDX-License-Identifier: GPL-2.0 */
/* The bits that a user may set in attr.config and attr.config1. */
#ifndef ZENPMU_ATTR_H
#define ZENPMU_ATTR_H

#include <zenpmu/regs.h>

/* The bits of attr.config, which are those of the in-tree driver. */
#define ZENPMU_CONFIG_BITS	(ZENPMU_CTL_EVENT | ZENPMU_CTL_UMASK | \
				 ZENPMU_CTL_EDGE | ZENPMU_CTL_INV | \
				 ZENPMU_CTL_CMASK)

/* attr.config1: "steady", then a bit for each of zenpmu_generic_events[]. */
#define ZENPMU_STEADY		BIT_ULL(0)
#define ZENPMU_GENERIC_SHIFT	1

#endif
