/* SPDX-License-Identifier: GPL-2.0 */
/* What tests need of the system: cgroups, settings and shared memory. */
#ifndef TESTS_HOST_H
#define TESTS_HOST_H

#include <stdint.h>
#include <sys/types.h>

#include "check.h"

#define PARAMETERS "/sys/module/zenpmu/parameters/"
#define RDPMC_SETTING "/sys/bus/event_source/devices/cpu/rdpmc"

/* Zeroed memory that later children share. */
void *shared_memory(size_t size);
/* Make a cgroup and move @pid there. It goes when the program ends. */
const char *join_test_cgroup(pid_t pid);
uint64_t read_number(const char *directory, const char *name);
/* Write a setting of sysfs or the like. Returns whether it was taken. */
__printf(2, 3) bool try_write(const char *path, const char *format, ...);
/* These end the program if it was not. */
void write_file(const char *path, const char *text);
void set_online(int cpu, bool online);
void set_counters(const char *mode);

#endif
