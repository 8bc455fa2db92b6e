// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"
#include "event.h"
#include "host.h"

#define MAX_FDS 4096

const uint64_t distinct_events[] = {
	EV_INSTRUCTIONS, EV_CYCLES, EV_BRANCHES, EV_BRANCH_MISSES, EV_OPS,
	EV_TAKEN_BRANCHES, EV_NEAR_RETURNS,
};

static struct perf_event_attr opened_with[MAX_FDS];

uint32_t pmu_type(const char *pmu)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/type", pmu);
	return read_number("/sys/bus/event_source/devices", path);
}

struct perf_event_attr counting_attr(const char *pmu, uint64_t config)
{
	return (struct perf_event_attr) {
		.type = pmu_type(pmu),
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.disabled = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING |
			       PERF_FORMAT_ID | PERF_FORMAT_LOST,
	};
}

struct perf_event_attr sampling_attr(const char *pmu, uint64_t config,
				     uint64_t period)
{
	struct perf_event_attr attr = counting_attr(pmu, config);

	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			   PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
			   PERF_SAMPLE_PERIOD;
	attr.sample_id_all = 1;
	return attr;
}

int event_try_open(const struct perf_event_attr *attr, pid_t pid, int cpu,
		   int leader, unsigned long flags)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags);

	if (fd >= MAX_FDS)
		errx(1, "more than %d open files", MAX_FDS);
	if (fd >= 0)
		opened_with[fd] = *attr;
	return fd;
}

int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu,
	       int leader)
{
	int fd = event_try_open(attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		err(1, "opening type %u, config %#llx", attr->type,
		    attr->config);
	return fd;
}

const struct perf_event_attr *event_attr(int fd)
{
	if (fd < 0 || fd >= MAX_FDS || !opened_with[fd].size)
		errx(1, "fd %d is not from event_open()", fd);
	return &opened_with[fd];
}

int group_open(const struct perf_event_attr *leader, pid_t pid, int cpu,
	       int *fds, unsigned int size)
{
	const uint64_t *config = distinct_events;
	struct perf_event_attr attr = *leader;

	if (size > ARRAY_SIZE(distinct_events))
		errx(1, "no %u distinct events", size);
	attr.read_format |= PERF_FORMAT_GROUP;
	fds[0] = event_open(&attr, pid, cpu, -1);

	attr.sample_period = 0;
	attr.freq = 0;
	attr.disabled = 0;
	/* These belong to the leader alone. */
	attr.pinned = 0;
	attr.exclusive = 0;
	attr.task = 0;
	attr.comm = 0;
	attr.mmap = 0;
	attr.mmap2 = 0;
	for (unsigned int i = 1; i < size; i++) {
		if (*config == leader->config)
			config++;
		attr.config = *config++;
		fds[i] = event_open(&attr, pid, cpu, fds[0]);
	}
	return fds[0];
}

/* The leader goes last, or its siblings would run on as groups of one. */
void group_close(const int *fds, unsigned int size)
{
	while (size--)
		close(fds[size]);
}

void event_ioctl(int fd, unsigned long request, unsigned long arg)
{
	if (ioctl(fd, request, arg))
		err(1, "perf ioctl %lu", _IOC_NR(request));
}

void event_enable(int fd)
{
	event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

void event_disable(int fd)
{
	event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t event_id(int fd)
{
	uint64_t id;

	event_ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&id);
	return id;
}

const uint64_t *reading_parse(struct reading *reading, uint64_t read_format,
			      const uint64_t *word)
{
	bool group = read_format & PERF_FORMAT_GROUP;

	*reading = (struct reading) { .nr = 1 };
	if (group)
		reading->nr = *word++;
	else
		reading->value[0] = *word++;
	if (reading->nr > GROUP_MAX)
		errx(1, "a group of %u events", reading->nr);
	if (read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		reading->enabled = *word++;
	if (read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		reading->running = *word++;
	for (unsigned int i = 0; i < reading->nr; i++) {
		if (group)
			reading->value[i] = *word++;
		if (read_format & PERF_FORMAT_ID)
			reading->id[i] = *word++;
		if (read_format & PERF_FORMAT_LOST)
			reading->lost[i] = *word++;
	}
	return word;
}

struct reading event_read(int fd)
{
	uint64_t words[3 + 3 * GROUP_MAX];
	ssize_t size = read(fd, words, sizeof(words));
	struct reading reading;

	if (size < 0)
		err(1, "reading an event");
	if (!size)
		errx(1, "the event is in the error state");
	reading_parse(&reading, event_attr(fd)->read_format, words);
	return reading;
}

uint64_t event_count(int fd)
{
	return event_read(fd).value[0];
}

uint64_t overflows_of(int fd)
{
	return event_count(fd) / event_attr(fd)->sample_period;
}
