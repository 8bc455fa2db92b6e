/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_JIFFIES_H
#define SHIM_LINUX_JIFFIES_H

#define HZ 1000

static unsigned long jiffies;

static inline int time_in_range(unsigned long now, unsigned long first,
				unsigned long last)
{
	return now - first <= last - first;
}

#endif
