// SPDX-License-Identifier: GPL-2.0
/* Races whose windows races/hold.ko keeps open. It has to be loaded first. */
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../races/hold.h"
#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/stall.h"

#define POINTS		"/sys/module/hold/parameters"
/* Half of the time after which the module lets a sleeper go. */
#define HOLD_MS		5000

static void set_point(const char *point, enum hold_state state)
{
	char path[64];

	snprintf(path, sizeof(path), POINTS "/%s", point);
	if (!try_write(path, "%d", state))
		err(1, "%s", path);
}

static bool is_held(const char *point)
{
	return read_number(POINTS, point) == HOLD_HELD;
}

/* A hold with interrupts off is short, and may be over by then. */
static void await_hold(const char *point)
{
	if (!wait_until(HOLD_MS, read_number(POINTS, point) != HOLD_ARMED))
		errx(1, "nobody comes to the point '%s'", point);
}

/* A fork whose child shares our files, and has the name that gets it held. */
static pid_t fork_to_hold(void)
{
	pid_t pid = syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);

	if (pid < 0)
		err(1, "clone");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, HOLD_COMM);
	}
	return pid;
}

/* The child is past event_init on return. Its status is its open's errno. */
static pid_t start_joining(struct perf_event_attr attr, pid_t pid, int cpu,
			   int leader)
{
	pid_t opener;

	set_point("open", HOLD_ARMED);
	opener = fork_to_hold();
	if (!opener) {
		int fd = sibling_try_open(attr, pid, cpu, leader);

		_exit(fd < 0 ? errno : close(fd));
	}
	await_hold("open");
	return opener;
}

static int finish_joining(pid_t opener)
{
	set_point("open", HOLD_IDLE);
	return wait_child(opener);
}

static int join_across_hotplug(struct perf_event_attr leading,
			       struct perf_event_attr joining, pid_t pid, int cpu)
{
	int leader = event_open(&leading, pid, cpu, -1), error;
	pid_t opener = start_joining(joining, pid, cpu, leader);

	set_online(1, false);
	set_online(1, true);
	error = finish_joining(opener);
	close(leader);
	return error;
}

static void hotplug_in_open(void)
{
	struct perf_event_attr ours = user_attr(EV_INSTRUCTIONS);
	struct perf_event_attr software =
		counting_attr("software", PERF_COUNT_SW_DUMMY);

	check_eq(EINVAL, join_across_hotplug(ours, ours, -1, 1),
		 "a member is refused if its CPU goes and comes back in mid-open");
	check_eq(EINVAL, join_across_hotplug(software, ours, -1, 1),
		 "so is one of a software leader");
	check_eq(0, join_across_hotplug(ours, ours, -1, 0),
		 "one on another CPU is not");
	check_eq(0, join_across_hotplug(ours, ours, getpid(), 1),
		 "nor one of a task");

	set_counters("borrow");
	check_eq(EINVAL, join_across_hotplug(ours, usual_attr(), -1, 1),
		 "a borrowed sampler is refused too");
	set_counters("auto");
}

static void take_cpu_offline(void)
{
	set_online(1, false);
}

static void open_in_hotplug(const char *pmu)
{
	struct perf_event_attr attr = counting_attr(pmu, EV_INSTRUCTIONS);
	int leader = event_open(&attr, -1, 1, -1);
	pid_t unplugger, opener;

	set_point("offline", HOLD_ARMED);
	unplugger = start_child(take_cpu_offline);
	await_hold("offline");
	opener = start_joining(attr, -1, 1, leader);
	set_point("offline", HOLD_IDLE);
	wait_child(unplugger);
	set_online(1, true);
	check_eq(EINVAL, finish_joining(opener),
		 "%s: a member is refused between our hotplug callback and perf's", pmu);
	close(leader);

	leader = event_open(&attr, -1, 1, -1);
	check_eq(0, finish_joining(start_joining(attr, -1, 1, leader)),
		 "%s: a new group on the returned CPU takes members", pmu);
	close(leader);
}

static void opens_in_hotplug(void)
{
	open_in_hotplug("zenpmu");
	write_file(PARAMETERS "adopt", "all");
	open_in_hotplug("cpu");
	write_file(PARAMETERS "adopt", "none");
}

/* Opens two samplers that share a ring, and then keeps its mmap_lock. */
static void read_with_lock_held(int *fds)
{
	struct perf_event_attr owner = counting_attr("software", PERF_COUNT_SW_DUMMY);
	struct perf_event_attr attr = usual_attr();
	int ring = event_open(&owner, -1, READER_CPU, -1);

	/* The driver does not hear of this mapping, and has to look for it. */
	ring_map(ring, STALL_PAGES);
	fds[0] = event_open(&attr, -1, READER_CPU, -1);
	fds[1] = event_open(&attr, -1, READER_CPU, -1);
	fds[2] = ring;
	mprotect(shared_memory(1), 1, PROT_READ);
	pause();
}

static void busy_mmap_lock(void)
{
	int *fds = shared_memory(3 * sizeof(*fds));
	pid_t reader;
	uint64_t id;

	set_point("mprotect", HOLD_ARMED);
	reader = fork_to_hold();
	if (!reader)
		read_with_lock_held(fds);
	await_hold("mprotect");
	for (int i = 0; i < 2; i++) {
		event_ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, fds[2]);
		event_enable(fds[i]);
		spin_periods(2);
		event_disable(fds[i]);
	}
	/* For the workers to come to the lock. A close waits for its own. */
	sleep_ms(50);
	close(fds[0]);
	check(is_held("mprotect"), "no worker waits for a reader's mmap_lock");

	id = event_id(fds[1]);
	set_point("mprotect", HOLD_IDLE);
	check(wait_until(HOLD_MS, event_field(id, "ring_bytes")),
	      "the ring is found once the lock is free");
	stop_child(reader);
	close(fds[1]);
	close(fds[2]);
}

static void work_for(uint64_t periods)
{
	spin_periods(periods);
}

static void ask_to_be_held(uint64_t periods)
{
	spin_periods(periods);
	prctl(PR_SET_NAME, HOLD_COMM);
}

/*
 * The task's other events may still write to the ring while it is switched out,
 * though the context of ours is inactive.
 */
static void replay_in_switch(void)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), SCOPE_TASK);
	bool replayed;

	set_point("sched_out", HOLD_ARMED);
	stall_start(&stall, ask_to_be_held, 2 * RINGFUL);
	await_hold("sched_out");
	stall_read(&stall);
	/* A system call of the reader's runs a pass. */
	getppid();
	replayed = ring_used(stall.sampler.ring);
	check(!replayed || !is_held("sched_out"),
	      "no other CPU writes a task's ring until the task has left its own");

	stall_wait(&stall);
	event_disable(stall.sampler.fd);
	stall_catch_up(&stall);
	check_weight_is_whole(&stall);
	stall_close(&stall);
}

static void resume_close_in_wakeup(void)
{
	await_hold("wakeup");
	set_point("close", HOLD_IDLE);
}

/* Only an event that writes to another's ring still has one at its close. */
static void wakeup_in_close(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct stall stall = stall_open(attr, SCOPE_CPU);
	int fd = stall_open_event(&attr, SCOPE_CPU, stall.worker, -1);
	struct sampler closing = { .fd = fd, .id = event_id(fd) };
	pid_t closer, resumer;

	event_disable(stall.sampler.fd);
	event_ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, stall.sampler.fd);
	event_enable(fd);
	/* So few wait that one pass replays them all. So would an IOC_DISABLE. */
	for (int i = 0; i < RINGFUL && !sampler_books(&closing, "queued"); i++)
		stall_run(&stall, work_for, 8);

	set_point("close", HOLD_ARMED);
	closer = fork_to_hold();
	if (!closer) {
		close(fd);
		_exit(is_held("wakeup"));
	}
	await_hold("close");
	set_point("wakeup", HOLD_ARMED);
	resumer = start_child(resume_close_in_wakeup);
	/* From the other CPU, a reader's pass would keep the closer waiting. */
	pin_to_cpu(WORKER_CPU);
	stall_read(&stall);
	check_eq(0, wait_child(resumer), "a replay wakes the reader of a closing event");
	check_eq(0, wait_child(closer), "the close waits until that is over");
	pin_to_cpu(READER_CPU);
	stall_close(&stall);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "hotplug_in_open", hotplug_in_open },
		{ "opens_in_hotplug", opens_in_hotplug },
		{ "busy_mmap_lock", busy_mmap_lock },
		{ "replay_in_switch", replay_in_switch },
		{ "wakeup_in_close", wakeup_in_close },
	};

	pin_to_cpu(READER_CPU);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
