// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

#define TEST_CGROUP	"/sys/fs/cgroup/zenpmu-stall"

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mapping shared memory");
	return memory;
}

static void remove_test_cgroup(void)
{
	rmdir(TEST_CGROUP);
}

const char *join_test_cgroup(pid_t pid)
{
	if (mkdir(TEST_CGROUP, 0755) && errno != EEXIST)
		err(1, TEST_CGROUP);
	atexit(remove_test_cgroup);
	if (!try_write(TEST_CGROUP "/cgroup.procs", "%d\n", pid))
		err(1, "joining " TEST_CGROUP);
	return TEST_CGROUP;
}

uint64_t read_number(const char *directory, const char *name)
{
	uint64_t number;
	char path[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	file = fopen(path, "re");
	if (!file || fscanf(file, "%" SCNu64, &number) != 1)
		err(1, "%s", path);
	fclose(file);
	return number;
}

bool try_write(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC), written;
	va_list args;

	if (fd < 0)
		return false;
	va_start(args, format);
	written = vdprintf(fd, format, args);
	va_end(args);
	close(fd);
	return written > 0;
}

void write_file(const char *path, const char *text)
{
	if (!try_write(path, "%s", text))
		err(1, "writing '%s' to %s", text, path);
}

void set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	write_file(path, online ? "1" : "0");
}

void set_counters(const char *mode)
{
	write_file(PARAMETERS "counters", mode);
}
