// SPDX-License-Identifier: GPL-2.0
/* Opening, closing, reading and controlling events. */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../progs/lib/work.h"
#include "fuzz.h"

/* Root opens these, and the unprivileged workers inherit them. */
static int cgroup, programs[2];

static int load_program(int verdict)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = verdict },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t)"GPL";
	return syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
}

void events_init(void)
{
	cgroup = open("/sys/fs/cgroup", O_RDONLY | O_CLOEXEC);
	if (cgroup < 0)
		err(1, "/sys/fs/cgroup");
	for (int verdict = 0; verdict < 2; verdict++) {
		programs[verdict] = load_program(verdict);
		if (programs[verdict] < 0)
			err(1, "loading a BPF program");
	}
}

bool slot_close(struct slot *slot)
{
	int fd = slot->fd;

	slot->fd = 0;
	return fd && !close(fd);
}

static bool open_into(struct slot *slot, struct slot wanted, int leader,
		      unsigned long flags)
{
	if (wanted.in_cgroup)
		flags |= PERF_FLAG_PID_CGROUP;
	wanted.fd = event_try_open(&wanted.attr, wanted.pid, wanted.cpu, leader,
				   flags);
	if (wanted.fd < 0)
		return false;
	slot_unmap(slot);
	slot_close(slot);
	*slot = wanted;
	reach_note_open(slot);
	/* Or most samples would end for want of a ring. */
	if (slot->attr.sample_period && random_one_in(2))
		slot_map(slot, 1, true);
	return true;
}

bool slot_open(struct slot *slot, struct perf_event_attr attr, pid_t pid,
	       int cpu)
{
	struct slot wanted = { .attr = attr, .pid = pid, .cpu = cpu };

	return open_into(slot, wanted, -1, 0);
}

static bool open_on_task(struct slot *slot)
{
	return slot_open(slot, random_attr(), random_task(),
			 random_one_in(4) ? (int)random_below(FUZZ_CPUS) : -1);
}

static bool open_on_cpu(struct slot *slot)
{
	struct slot wanted = {
		.attr = random_attr(),
		.cpu = random_below(FUZZ_CPUS),
		.in_cgroup = random_one_in(4),
	};

	wanted.pid = wanted.in_cgroup ? cgroup : -1;
	return open_into(slot, wanted, -1, 0);
}

/* An event that the core will let into @other's group or ring. */
static struct slot companion_of(const struct slot *other)
{
	struct slot wanted = *other;

	wanted.control = NULL;
	wanted.attr = random_attr();
	wanted.attr.pinned = 0;
	wanted.attr.exclusive = 0;
	wanted.attr.inherit = other->attr.inherit;
	wanted.attr.inherit_thread = other->attr.inherit_thread;
	wanted.attr.use_clockid = other->attr.use_clockid;
	wanted.attr.clockid = other->attr.clockid;
	wanted.attr.write_backward = other->attr.write_backward;
	return wanted;
}

/*
 * Hotplug, or on Linux 6.1 an exec, can detach a leader. The core still lets it
 * take members, and then frees it under them. zenpmu refuses those that name it
 * or that it takes over, but not those that it adopts.
 */
static bool could_crash_core(const struct slot *leader, const struct slot *member)
{
	return member->attr.type < PERF_TYPE_MAX &&
	       (leader->pid == -1 || leader->in_cgroup ||
		leader->attr.remove_on_exec);
}

static bool open_members(struct slot *leader)
{
	bool joined = false;

	do {
		struct slot *slot = &slots[random_below(SLOTS)];
		struct slot member = companion_of(leader);

		if (!could_crash_core(leader, &member))
			joined |= open_into(slot, member, leader->fd, 0);
	} while (random_one_in(2));
	return joined;
}

static bool open_into_ring(struct slot *owner)
{
	return open_into(&slots[random_below(SLOTS)], companion_of(owner),
			 owner->fd,
			 PERF_FLAG_FD_OUTPUT | PERF_FLAG_FD_NO_GROUP);
}

static bool read_event(struct slot *slot)
{
	uint64_t words[128];

	if (read(slot->fd, words, random_one_in(16) ? random_below(64) :
						      sizeof(words)) <= 0)
		return false;
	if (!(slot->attr.read_format & PERF_FORMAT_GROUP) && words[0])
		reach_note_count(slot);
	return true;
}

void count_on_cpu(struct slot *slot)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
	};

	if (!slot_open(slot, attr, 0, -1))
		return;
	spin(DEFAULT_PERIOD);
	read_event(slot);
}

static bool poll_event(struct slot *slot)
{
	return poll(&(struct pollfd){ slot->fd, POLLIN, 0 }, 1, 0) >= 0;
}

static bool for_event_or_group(struct slot *slot, unsigned long request)
{
	return !ioctl(slot->fd, request, one_of(0, PERF_IOC_FLAG_GROUP));
}

static bool enable(struct slot *slot)
{
	return for_event_or_group(slot, PERF_EVENT_IOC_ENABLE);
}

static bool disable(struct slot *slot)
{
	return for_event_or_group(slot, PERF_EVENT_IOC_DISABLE);
}

static bool reset(struct slot *slot)
{
	return for_event_or_group(slot, PERF_EVENT_IOC_RESET);
}

static bool refresh(struct slot *slot)
{
	return !ioctl(slot->fd, PERF_EVENT_IOC_REFRESH,
		      one_of(1, 1, 2, 10, random_extreme()));
}

static bool set_period(struct slot *slot)
{
	uint64_t period = slot->attr.freq ? random_below(1000) :
					    random_period();

	return slot->attr.type != PERF_TYPE_SOFTWARE &&
	       !ioctl(slot->fd, PERF_EVENT_IOC_PERIOD, &period);
}

static bool set_output(struct slot *slot)
{
	return !ioctl(slot->fd, PERF_EVENT_IOC_SET_OUTPUT,
		      slots[random_below(SLOTS)].fd ?: -1);
}

static bool pause_output(struct slot *slot)
{
	return !ioctl(slot->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, random_one_in(3));
}

static bool set_bpf(struct slot *slot)
{
	return !ioctl(slot->fd, PERF_EVENT_IOC_SET_BPF, programs[one_of(0, 1)]);
}

/* These are for tracepoints and breakpoints: here success is a refusal. */
static bool misplaced_ioctl(struct slot *slot)
{
	struct perf_event_attr argument = slot->attr;

	return ioctl(slot->fd, one_of(PERF_EVENT_IOC_SET_FILTER,
				      PERF_EVENT_IOC_QUERY_BPF,
				      PERF_EVENT_IOC_MODIFY_ATTRIBUTES),
		     &argument);
}

static bool ask_for_signals(struct slot *slot)
{
	return !fcntl(slot->fd, F_SETOWN, getpid()) &&
	       !fcntl(slot->fd, F_SETFL, one_of(0, O_ASYNC));
}

static bool switch_all(struct slot *)
{
	return !prctl(random_one_in(3) ? PR_TASK_PERF_EVENTS_DISABLE :
					 PR_TASK_PERF_EVENTS_ENABLE);
}

const struct operation event_operations[] = {
	{ "open_on_task",	200, 0, open_on_task },
	{ "open_on_cpu",	 30, 0, open_on_cpu },
	{ "open_members",	100, NEEDS_EVENT, open_members },
	{ "open_into_ring",	 30, NEEDS_EVENT, open_into_ring },
	{ "close",		 60, NEEDS_EVENT, slot_close },
	{ "read",		600, NEEDS_EVENT, read_event },
	{ "poll",		200, NEEDS_EVENT, poll_event },
	{ "enable",		600, NEEDS_EVENT, enable },
	{ "disable",		200, NEEDS_EVENT, disable },
	{ "reset",		150, NEEDS_EVENT, reset },
	{ "refresh",		 60, NEEDS_SAMPLER, refresh },
	{ "period",		200, NEEDS_SAMPLER, set_period },
	{ "set_output",		100, NEEDS_EVENT, set_output },
	{ "pause_output",	 80, NEEDS_EVENT, pause_output },
	{ "set_bpf",		 15, NEEDS_SAMPLER, set_bpf },
	{ "misplaced_ioctl",	 30, NEEDS_EVENT, misplaced_ioctl },
	{ "signals",		 30, NEEDS_EVENT, ask_for_signals },
	{ "prctl",		 20, 0, switch_all },
	{}
};
