/* SPDX-License-Identifier: GPL-2.0 */
/* "zenpmu doctor": a trial of the PMU, and checks that explain its outcome. */
#ifndef ZENPMU_DOCTOR_H
#define ZENPMU_DOCTOR_H

#include "../lib/driver.h"

#define SYSCTL_DIR	"/proc/sys/kernel"
#define RDPMC_SETTING	PMU_DEVICES "/cpu/rdpmc"
#define CURE_RDPMC	"echo 1 | sudo tee " RDPMC_SETTING
#define LOOP_INSTRUCTIONS	20000000
#define LOOP_PERIOD		1000000

struct trial {
	int count_error, sample_error;	/* of perf_event_open, or 0 */
	bool got_counter;
	bool borrowed;
	uint64_t counted, samples;
	bool can_count, can_sample;
};

/* trial.c: count and sample a known loop. The module must be loaded. */
void run_trial(struct trial *trial);

/* doctor.c: a line of the report. A problem stands in the way of counting. */
void fine(const char *check, const char *format, ...) __printf(2, 3);
void advice(const char *check, const char *cure, const char *format, ...)
	__printf(3, 4);
void problem(const char *check, const char *cure, const char *format, ...)
	__printf(3, 4);

/* machine.c. check_cpu() returns whether the driver supports it. */
#define CURE_GUEST	"on the host, give the guest a PMU: virt-xml GUEST --edit --cpu host-passthrough --features pmu.state=on"
bool check_cpu(void);
bool is_guest(void);
void check_hypervisor(const struct trial *trial);
void check_paranoid(const struct trial *trial);
void check_rdpmc(void);

/* module.c */
#define CURE_LOAD	"sudo modprobe zenpmu"
#define CURE_RELOAD	"sudo modprobe -r zenpmu && " CURE_LOAD
void check_module(bool supported);
void check_dkms(void);
void check_signing(void);

/* counters.c */
void check_watchdog(const struct trial *trial);
void check_mode(const struct trial *trial);
void check_counting(const struct trial *trial);
void check_sampling(const struct trial *trial);

/* names.c */
void check_perf(const struct trial *trial);

#endif
