/* SPDX-License-Identifier: GPL-2.0 */
/* The way in for overflows. */
#ifndef ZENPMU_NMI_H
#define ZENPMU_NMI_H

int zenpmu_nmi_init(void);
void zenpmu_nmi_exit(void);

#endif
