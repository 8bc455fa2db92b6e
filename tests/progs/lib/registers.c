// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "counting.h"
#include "registers.h"

#define MSR_LEGACY_CTL		0xc0010000
#define MSR_LEGACY_CTR		0xc0010004
#define MSR_CORE_CTL		0xc0010200
#define MSR_CORE_CTR		0xc0010201
#define MSR_GLOBAL_STATUS	0xc0000300
#define LEGACY_COUNTERS		4

static uint64_t read_msr(int cpu, uint32_t msr)
{
	uint64_t value;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || pread(fd, &value, sizeof(value), msr) < 0)
		err(1, "%s at %#x", path, msr);
	close(fd);
	return value;
}

/* The first four have their legacy addresses on every CPU. */
uint64_t read_control(int cpu, unsigned int counter)
{
	return read_msr(cpu, counter < LEGACY_COUNTERS ?
			MSR_LEGACY_CTL + counter : MSR_CORE_CTL + 2 * counter);
}

uint64_t read_counter(int cpu, unsigned int counter)
{
	return read_msr(cpu, counter < LEGACY_COUNTERS ?
			MSR_LEGACY_CTR + counter : MSR_CORE_CTR + 2 * counter);
}

uint64_t read_status(int cpu)
{
	return has_perfmon_v2() ? read_msr(cpu, MSR_GLOBAL_STATUS) : 0;
}
