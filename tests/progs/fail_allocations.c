// SPDX-License-Identifier: GPL-2.0
/*
 * Fail the first allocation of a system call, then the second, and so on until
 * the call makes no more. It needs the debug kernel.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/child.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define RING_BYTES	(2 * 4096)
#define MEMBERS		3

static int countdown;
static unsigned int nth;
static bool was_hit;

static void set_countdown(unsigned int value)
{
	char text[16];

	if (pwrite(countdown, text, sprintf(text, "%u", value), 0) < 0)
		err(1, "writing fail-nth");
}

/* The call's errno, or 0. */
static int disarm(long result)
{
	int error = result < 0 ? errno : 0;
	char left;

	if (pread(countdown, &left, 1, 0) != 1)
		err(1, "reading fail-nth");
	set_countdown(0);
	was_hit = left == '0';
	return error;
}

static struct perf_event_attr chained_attr(void)
{
	struct perf_event_attr attr = usual_attr();

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.disabled = 0;
	attr.inherit = 1;
	return attr;
}

static int try_load(void)
{
	int module = open(getenv("ZENPMU_KO") ?: "", O_RDONLY), error;

	if (module < 0)
		err(1, "opening $ZENPMU_KO");
	set_countdown(nth);
	error = disarm(syscall(SYS_finit_module, module, "test_knobs=1", 0));
	close(module);
	if (!error && syscall(SYS_delete_module, "zenpmu", 0))
		err(1, "unloading");
	return error;
}

static bool module_is_gone(void)
{
	return access("/sys/bus/event_source/devices/zenpmu", F_OK) &&
	       access("/sys/module/zenpmu", F_OK) && access(BOOKS, F_OK);
}

static int try_open(void)
{
	struct perf_event_attr attr = chained_attr();
	int fd, error;

	set_countdown(nth);
	fd = event_try_open(&attr, 0, -1, -1, 0);
	error = disarm(fd);
	close(fd);
	return error;
}

static int try_fork(void)
{
	struct perf_event_attr attr = chained_attr();
	int fds[MEMBERS], error;
	pid_t child;

	group_open(&attr, 0, -1, fds, MEMBERS);
	set_countdown(nth);
	child = syscall(SYS_fork);
	if (!child)
		_exit(0);
	error = disarm(child);
	if (!error)
		wait_child(child);
	group_close(fds, MEMBERS);
	return error;
}

static int try_mmap(void)
{
	struct perf_event_attr attr = chained_attr();
	int fd = event_open(&attr, 0, 0, -1), error;
	void *ring;

	set_countdown(nth);
	ring = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    0);
	error = disarm((long)ring);
	spin_periods(10);
	if (!error)
		munmap(ring, RING_BYTES);
	close(fd);
	return error;
}

/* The kernel retries some allocations, and does without others. */
static void sweep(const char *name, int (*attempt)(void),
		  bool (*is_clean)(void))
{
	unsigned int refused = 0, wrong = 0;
	int error;

	for (nth = 1, was_hit = true; was_hit; nth++) {
		error = attempt();
		refused += !!error;
		if ((!error || (was_hit && error == ENOMEM)) && is_clean())
			continue;
		diag("allocation %u: errno %d", nth, error);
		wrong++;
	}
	diag("%s: %u allocations failed in turn, and %u failed the call", name,
	     nth - 2, refused);
	check(refused && !wrong, "%s gives ENOMEM or works, and leaves nothing",
	      name);
}

static void sweep_load(void)
{
	sweep("a load", try_load, module_is_gone);
}

static void sweep_events(void)
{
	sweep("an open", try_open, live_settles);
	sweep("a fork", try_fork, live_settles);
	sweep("an mmap", try_mmap, live_settles);
}

static int take_percpu(unsigned int bytes)
{
	static union bpf_attr attr = {
		.map_type = BPF_MAP_TYPE_PERCPU_ARRAY,
		.key_size = sizeof(uint32_t),
		.max_entries = 1,
	};

	attr.value_size = bytes;
	return syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));
}

/*
 * Per-CPU allocations have no fault injection. The caller keeps their pool from
 * growing, and we use up what is in it.
 */
static void load_without_percpu(void)
{
	/* Enough for the log, which is allocated first, but not for the drain. */
	int spare = take_percpu(4096);
	bool refused;

	for (unsigned int bytes = 16384; bytes >= 1024; bytes /= 2) {
		while (take_percpu(bytes) >= 0)
			;
		if (errno != ENOMEM)
			err(1, "taking per-CPU memory");
	}
	refused = try_load() == ENOMEM && module_is_gone();
	close(spare);
	/* A worker frees the map, after a grace period. */
	sleep_ms(5000);
	check(refused && try_load() == ENOMEM && module_is_gone(),
	      "a load without per-CPU memory gives ENOMEM, and leaves nothing");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "load", sweep_load },
		{ "percpu", load_without_percpu },
		{ "events", sweep_events },
	};

	countdown = open("/proc/thread-self/fail-nth", O_RDWR);
	if (countdown < 0)
		err(1, "/proc/thread-self/fail-nth");
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
