/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ZENPMU_STATUS_H
#define ZENPMU_STATUS_H

#include "../lib/output.h"

/* The report of "zenpmu status". Exits without the module or its books. */
struct json_object *status_gather(void);

#endif
