/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ZENPMU_KVM_H
#define ZENPMU_KVM_H

#include <linux/types.h>

/* Whether KVM may give its guests the real counters. Process context. */
bool zenpmu_kvm_mediates_pmu(void);

#endif
