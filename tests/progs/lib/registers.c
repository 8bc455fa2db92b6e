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

static uint64_t access_msr(int cpu, uint32_t msr, const uint64_t *written)
{
	uint64_t value = 0;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0 || (written ? pwrite(fd, written, sizeof(value), msr) :
				 pread(fd, &value, sizeof(value), msr)) < 0)
		err(1, "%s at %#x", path, msr);
	close(fd);
	return value;
}

static uint64_t read_msr(int cpu, uint32_t msr)
{
	return access_msr(cpu, msr, NULL);
}

/* The first four have their legacy addresses on every CPU. */
static uint32_t control_msr(unsigned int counter)
{
	return counter < LEGACY_COUNTERS ? MSR_LEGACY_CTL + counter :
					   MSR_CORE_CTL + 2 * counter;
}

uint64_t read_control(int cpu, unsigned int counter)
{
	return read_msr(cpu, control_msr(counter));
}

void write_control(int cpu, unsigned int counter, uint64_t value)
{
	access_msr(cpu, control_msr(counter), &value);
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
