// SPDX-License-Identifier: GPL-2.0
/* The reader prints nothing: it leaves the cause for its caller. */
#include <stdarg.h>

#include "internal.h"

int recording_fail(struct recording *rec, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(rec->error, sizeof(rec->error), format, args);
	va_end(args);
	return -1;
}
