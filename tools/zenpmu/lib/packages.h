/* SPDX-License-Identifier: GPL-2.0 */
/* Commands that install something with this host's own package manager. */
#ifndef ZENPMU_PACKAGES_H
#define ZENPMU_PACKAGES_H

/* The running kernel's, as uname -r prints it. */
const char *kernel_release(void);
const char *cure_install_perf(void);
const char *cure_install_headers(void);

#endif
