/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's registers, reached behind any driver's back. Needs "modprobe msr". */
#ifndef TESTS_REGISTERS_H
#define TESTS_REGISTERS_H

#include <stdint.h>

#define CTL_ENABLE (1ULL << 22)

uint64_t read_control(int cpu, unsigned int counter);
void write_control(int cpu, unsigned int counter, uint64_t value);
uint64_t read_counter(int cpu, unsigned int counter);
/* GLOBAL_STATUS, or 0 without PerfMonV2. */
uint64_t read_status(int cpu);

#endif
