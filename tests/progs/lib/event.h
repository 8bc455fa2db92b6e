/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opening and reading perf events. Except for event_try_open(), a call that
 * fails ends the program with a message.
 */
#ifndef TESTS_EVENT_H
#define TESTS_EVENT_H

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

/* Raw configs, the same on zenpmu and cpu. */
#define EV_FLOPS		0x0003	/* needs a unit mask; takes a pair */
#define EV_ALL_FLOPS		(EV_FLOPS | 0x0f00)
#define EV_CYCLES		0x0076
#define EV_INSTRUCTIONS		0x00c0
#define EV_OPS			0x00c1
#define EV_BRANCHES		0x00c2
#define EV_BRANCH_MISSES	0x00c3
#define EV_TAKEN_BRANCHES	0x00c4
#define EV_NEAR_RETURNS		0x00c8

#define CONFIG_BITS		0xfff84ffffULL	/* all that a format names */
#define CONFIG_EDGE		(1ULL << 18)
#define CONFIG_INV		(1ULL << 23)
#define CONFIG1_STEADY		1

/* A vector register takes two bits, and x86-64 has no data segments to show. */
#define REGS_XMM0		(3ULL << PERF_REG_X86_XMM0)
#define REGS_ALL		(((1ULL << PERF_REG_X86_64_MAX) - 1) & \
				 ~(0xfULL << PERF_REG_X86_DS))

#define DEFAULT_PERIOD		65536
#define GROUP_MAX		16

/* No two of these share a counter. Instructions come first, then cycles. */
extern const uint64_t distinct_events[7];
#define BRANCHES		2	/* their place in it */

struct reading {
	uint64_t enabled, running;
	unsigned int nr;		/* 1 without PERF_FORMAT_GROUP */
	uint64_t value[GROUP_MAX], id[GROUP_MAX], lost[GROUP_MAX];
};

/* The attr.type of "zenpmu", "cpu", "software"... */
uint32_t pmu_type(const char *pmu);

/*
 * A disabled counting event whose reads have the times, the id and the lost
 * count. A sibling needs .disabled = 0, and a group read PERF_FORMAT_GROUP.
 */
struct perf_event_attr counting_attr(const char *pmu, uint64_t config);
/* The same, sampling IP, TID, TIME, ID, CPU and PERIOD, with sample_id_all. */
struct perf_event_attr sampling_attr(const char *pmu, uint64_t config,
				     uint64_t period);

/* The system call itself: -1 and errno on failure. */
int event_try_open(const struct perf_event_attr *attr, pid_t pid, int cpu,
		   int leader, unsigned long flags);
int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu,
	       int leader);
/*
 * Open @leader, with PERF_FORMAT_GROUP, and @size - 1 counting siblings that
 * have its modifiers and differ from it and from each other. Returns fds[0].
 */
int group_open(const struct perf_event_attr *leader, pid_t pid, int cpu,
	       int *fds, unsigned int size);
void group_close(const int *fds, unsigned int size);

void event_ioctl(int fd, unsigned long request, unsigned long arg);
void event_enable(int fd);
void event_disable(int fd);
uint64_t event_id(int fd);

/* By the read_format that the event was opened with, through this library. */
struct reading event_read(int fd);
/* The first value of event_read(). */
uint64_t event_count(int fd);
/* The samples that its count calls for. */
uint64_t overflows_of(int fd);

/* Decode the words of a read or a sample. Returns the word after them. */
const uint64_t *reading_parse(struct reading *reading, uint64_t read_format,
			      const uint64_t *word);
/* The attributes that @fd was opened with. */
const struct perf_event_attr *event_attr(int fd);

#endif
