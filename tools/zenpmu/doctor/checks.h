/* SPDX-License-Identifier: GPL-2.0 */
/* The checks that explain the trial's outcome. Each adds its findings. */
#ifndef ZENPMU_DOCTOR_CHECKS_H
#define ZENPMU_DOCTOR_CHECKS_H

#include "../lib/adoption.h"
#include "findings.h"
#include "trial.h"

#define SYSCTL_DIR	"/proc/sys/kernel"
#define CURE_READ_LOG	"sudo dmesg | grep zenpmu"
#define CURE_RDPMC	"echo 1 | sudo tee " RDPMC_SETTING

/* adopting.c */
const char *cure_adopt(enum adopt setting);
void check_watchdog(const struct adoption *now, const struct trial *trial);
void check_adoption(const struct adoption *now, const struct trial *trial);
void check_unserved(const struct adoption *now);

/* machine.c. check_cpu() returns whether the driver supports it. */
#define CURE_GUEST	"on the host, give the guest a PMU: virt-xml GUEST --edit --cpu host-passthrough --features pmu.state=on"
bool check_cpu(void);
bool is_guest(void);
void check_hypervisor(const struct trial *trial);
void check_paranoid(const struct trial *trial);
void check_rdpmc(void);

/* module.c */
const char *cure_reload(const char *parameters);
void check_module(bool supported);
void check_dkms(void);
void check_signing(void);

/* counters.c */
void check_mode(const struct trial *trial);
void check_counting(const struct trial *trial);
void check_sampling(const struct trial *trial);

/* names.c */
void check_perf(const struct trial *trial);

#endif
