// SPDX-License-Identifier: GPL-2.0
/*
 * Counting and sampling a loop of known length. This alone does without perf:
 * whether zenpmu can count must not depend on perf's being installed.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../lib/driver.h"
#include "trial.h"

#define EVENT_INSTRUCTIONS	0xc0
#define BLOCK			100
/* Interrupts and the calls around the loop add a few instructions. */
#define COUNT_TOLERANCE		(LOOP_INSTRUCTIONS / 100)
#define SAMPLE_TOLERANCE	2

/* A leader is pinned, so that no other group can take turns with it. */
static int open_event(uint32_t type, uint64_t period, int leader)
{
	struct perf_event_attr attr = {
		.size = PERF_ATTR_SIZE_VER0,
		.type = type,
		.config = EVENT_INSTRUCTIONS,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_IP,
		.disabled = leader < 0,
		.pinned = leader < 0,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return syscall(SYS_perf_event_open, &attr, 0, -1, leader,
		       PERF_FLAG_FD_CLOEXEC);
}

static void run_loop(int fd)
{
	uint64_t blocks = LOOP_INSTRUCTIONS / BLOCK;

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	asm volatile("1: .rept %c1; nop; .endr; dec %0; jnz 1b"
		     : "+r" (blocks) : "i" (BLOCK - 2) : "cc");
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

/*
 * Only on zenpmu's own counters do equal events share one, so that a group can
 * have more of them than there are counters. Anyone can try that, and it holds
 * whichever driver a plain event would go to.
 */
static bool group_can_grow(uint32_t type, int leader, unsigned int members)
{
	int fd = open_event(type, 0, leader);
	bool can;

	if (fd < 0)
		return false;
	can = members <= 1 || group_can_grow(type, leader, members - 1);
	close(fd);
	return can;
}

static void try_counting(struct trial *trial, uint32_t type)
{
	int fd = open_event(type, 0, -1);

	if (fd < 0) {
		trial->count_error = errno;
		return;
	}
	trial->borrowed = !group_can_grow(type, fd,
					  driver_number("caps/counters") + 1);
	run_loop(fd);
	/* A pinned event that found no counter reads as end of file. */
	trial->got_counter = read(fd, &trial->counted, sizeof(uint64_t)) > 0;
	trial->can_count = llabs((int64_t)trial->counted - LOOP_INSTRUCTIONS) <=
			   COUNT_TOLERANCE;
	close(fd);
}

/* Nothing is consumed, so the ring does not wrap. */
static uint64_t count_samples(const struct perf_event_mmap_page *ring)
{
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	const char *at = (const char *)ring + ring->data_offset;
	const char *end = at + head;
	const struct perf_event_header *header;
	uint64_t samples = 0;

	for (; at < end; at += header->size) {
		header = (const struct perf_event_header *)at;
		samples += header->type == PERF_RECORD_SAMPLE;
	}
	return samples;
}

static void try_sampling(struct trial *trial, uint32_t type)
{
	int fd = open_event(type, LOOP_PERIOD, -1);
	size_t size = 2 * getpagesize();
	void *ring = MAP_FAILED;

	if (fd >= 0)
		ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    fd, 0);
	if (ring == MAP_FAILED) {
		trial->sample_error = errno;
	} else {
		run_loop(fd);
		trial->samples = count_samples(ring);
		trial->can_sample = llabs((int64_t)trial->samples -
					  LOOP_INSTRUCTIONS / LOOP_PERIOD) <=
				    SAMPLE_TOLERANCE;
		munmap(ring, size);
	}
	if (fd >= 0)
		close(fd);
}

void run_trial(struct trial *trial)
{
	uint32_t type = driver_number("type");

	try_counting(trial, type);
	if (trial->can_count)
		try_sampling(trial, type);
}
