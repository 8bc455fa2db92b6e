// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>

#include "kernel_log.h"
#include "output.h"

#define KLOG_PREFIX	"zenpmu: "
#define KLOG_READ_ALL	3
#define KLOG_TAIL	16384

const char *kernel_log_last(const char *start)
{
	char *log = must(calloc(1, KLOG_TAIL + 1)), *at = log;
	const char *wanted = text(KLOG_PREFIX "%s", start), *last = NULL;

	klogctl(KLOG_READ_ALL, log, KLOG_TAIL);
	while (at && (at = strstr(at, wanted)))
		last = strsep(&at, ";\n") + strlen(KLOG_PREFIX);
	return last;
}
