/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the parameter "adopt". */
#ifndef ZENPMU_ADOPT_SETTING_H
#define ZENPMU_ADOPT_SETTING_H

#include "../lib/adoption.h"

/* Loads the module if @wanted needs it. Calls fail() with the reason. */
void setting_write(enum adopt wanted);

#endif
