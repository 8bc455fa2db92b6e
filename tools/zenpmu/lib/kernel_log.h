/* SPDX-License-Identifier: GPL-2.0 */
/* The driver gives its reasons in the kernel's log. */
#ifndef ZENPMU_KERNEL_LOG_H
#define ZENPMU_KERNEL_LOG_H

/* The driver's last line that begins so, as far as its semicolon; or NULL. */
const char *kernel_log_last(const char *start);

#endif
