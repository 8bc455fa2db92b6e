// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "counting.h"
#include "model.h"

#define CPUID_FEATURES		0x80000001
#define FEATURE_SIX_COUNTERS	0x800000
#define CPUID_PERFMON		0x80000022
#define PERFMON_V2		0x1
#define PERFMON_COUNTERS	0xf

const char *tested_pmu(void)
{
	return getenv("ZENPMU_TESTED") ?: "zenpmu";
}

bool has_perfmon_v2(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(CPUID_PERFMON, &eax, &ebx, &ecx, &edx) &&
	       eax & PERFMON_V2;
}

unsigned int hardware_counters(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(CPUID_FEATURES, eax, ebx, ecx, edx);
	if (!(ecx & FEATURE_SIX_COUNTERS))
		return 4;
	if (!has_perfmon_v2())
		return 6;
	__cpuid(CPUID_PERFMON, eax, ebx, ecx, edx);
	return ebx & PERFMON_COUNTERS;
}

unsigned int free_counters(void)
{
	return hardware_counters() -
	       read_number("/proc/sys/kernel", "nmi_watchdog");
}

struct perf_event_attr user_attr(uint64_t config)
{
	struct perf_event_attr attr = counting_attr(tested_pmu(), config);

	attr.exclude_kernel = 1;
	return attr;
}

int event_start(struct perf_event_attr attr, pid_t pid, int cpu)
{
	attr.disabled = 0;
	return event_open(&attr, pid, cpu, -1);
}

int sibling_try_open(struct perf_event_attr attr, pid_t pid, int cpu,
		     int leader)
{
	attr.disabled = 0;
	return event_try_open(&attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

int sibling_open(struct perf_event_attr attr, pid_t pid, int cpu, int leader)
{
	attr.disabled = 0;
	return event_open(&attr, pid, cpu, leader);
}

bool event_in_error(int fd)
{
	struct reading room;

	return read(fd, &room, sizeof(room)) == 0;
}

struct reading reading_since(int fd, const struct reading *before)
{
	struct reading now = event_read(fd);

	now.enabled -= before->enabled;
	now.running -= before->running;
	for (unsigned int i = 0; i < now.nr; i++)
		now.value[i] -= before->value[i];
	return now;
}

struct reading gain_over(int fd, uint64_t instructions)
{
	struct reading before = event_read(fd);

	spin(instructions);
	return reading_since(fd, &before);
}

bool ran_throughout(struct reading reading)
{
	return reading.value[0] && reading.enabled &&
	       reading.running == reading.enabled;
}

bool check_work(unsigned int units, uint64_t count, const char *name)
{
	return check_range(units * WORK - WORK_ERROR, units * WORK + WORK_ERROR,
			   count, "%s", name);
}

bool counts_truly(int fd, uint64_t instructions)
{
	int64_t expected = model_events(event_attr(fd)->config, instructions);
	int64_t count = gain_over(fd, instructions).value[0];

	/* A rare event may be off by one. */
	if (expected && llabs(count - expected) <= 1 + expected / 100)
		return true;
	diag("event %#llx: %" PRId64 ", not %" PRId64, event_attr(fd)->config,
	     count, expected);
	return false;
}

void work(void)
{
	spin(WORK);
}
