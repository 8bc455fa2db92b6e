/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_DELAY_H
#define SHIM_LINUX_DELAY_H

#include <linux/jiffies.h>

static inline void msleep(unsigned int ms)
{
	jiffies += ms;
}

#endif
