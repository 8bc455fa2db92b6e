/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rig's emulated PMU, seen from underneath any driver; docs/rig-model.md
 * has the tallies, settings and rates. Each call is one CPUID instruction and
 * needs no privilege. Except for model_present(), a call that is refused, or is
 * made outside the rig, ends the program with a message.
 *
 * A @cpu is a vCPU's number, MODEL_THIS_CPU or MODEL_ALL_CPUS.
 */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <stdbool.h>

#include "../../rig/qemu/amd-pmu/abi.h"

bool model_present(void);

/* Since boot. For MODEL_ALL_CPUS, the sum. */
uint64_t model_tally(enum model_tally tally, unsigned int cpu);

/* Settings hold for all vCPUs, and outlive the program. */
uint64_t model_get(enum model_setting setting);
void model_set(enum model_setting setting, uint64_t value);

/* How many events raw @config counts while @instructions retire. */
uint64_t model_events(uint64_t config, uint64_t instructions);

/* Add @events to each running counter, which overflows if that makes it wrap. */
void model_jump(uint64_t events, unsigned int cpu);
/* Raise an NMI that does not come from the PMU. */
void model_foreign_nmi(unsigned int cpu);
/* Leave random things in its registers, as firmware may, and LVTPC masked. */
void model_dirty(unsigned int cpu);

#endif
