// SPDX-License-Identifier: GPL-2.0
/*
 * An ordinary user asks for an NMI at every event, on every counter, and keeps
 * asking afresh. The rig's time is a count of instructions.
 */
#include <signal.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/counting.h"
#include "lib/stall.h"

#define SAMPLERS	6
#define STEP		2000
#define FLOOD_MS	60
#define LEAST_STEPS	8
#define CALM_MS		40

static uint64_t period;
static int fds[SAMPLERS];
static const struct flood *flood;
static uint64_t *steps;

static void open_all(void)
{
	struct perf_event_attr attr = usual_attr();

	attr.sample_period = period;
	attr.inherit = 1;
	for (int i = 0; i < SAMPLERS; i++)
		fds[i] = event_start(attr, 0, WORKER_CPU);
}

static void step(void)
{
	spin(STEP);
}

static void set_periods(void)
{
	for (int i = 0; i < SAMPLERS; i++)
		event_ioctl(fds[i], PERF_EVENT_IOC_PERIOD, (uintptr_t)&period);
	step();
}

static void reopen(void)
{
	group_close(fds, SAMPLERS);
	open_all();
	spin(50 * STEP);
}

static void fork_child(void)
{
	run_child(step);
}

static const struct flood {
	const char *name;
	void (*step)(void);
} floods[] = {
	{ "steady", step },
	{ "IOC_PERIOD", set_periods },
	{ "new events", reopen },
	{ "new children", fork_child },
};

static void run_flood(void)
{
	pin_to_cpu(WORKER_CPU);
	open_all();
	for (;; ++*steps)
		flood->step();
}

/* The steps that the user gets done in a hundred seconds. */
static uint64_t progress_at(uint64_t wanted)
{
	uint64_t before, start, rate;
	pid_t user;

	period = wanted;
	*steps = 0;
	user = start_as(NOBODY, run_flood);
	/* This also spends the credit for a burst. */
	wait_until(PATIENCE_MS, *steps);
	sleep_ms(FLOOD_MS / 4);
	before = *steps;
	start = now_ns();
	/* A slow kernel needs longer, or one step would decide the ratio. */
	sleep_ms(FLOOD_MS * kernel_cost());
	/* On PREEMPT_RT, each close waits for a long grace period. */
	wait_until(PATIENCE_MS, *steps - before >= LEAST_STEPS);
	rate = (*steps - before) * NSEC_PER_SEC * 100 / (now_ns() - start);
	stop_child(user);
	return rate;
}

static void budget(void)
{
	for (flood = floods; flood < floods + ARRAY_SIZE(floods); flood++) {
		uint64_t unhindered = progress_at(ENDLESS_PERIOD);

		check_range(60, INT64_MAX, 100 * progress_at(1) / unhindered,
			    "%s: NMIs leave the CPU most of its time",
			    flood->name);
	}
}

static void work_for(uint64_t ms)
{
	spin_ms(ms);
}

/* It stops for the flood to start, and again for it to end. */
static void record(void)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), SCOPE_TASK);
	uint64_t count;

	raise(SIGSTOP);
	stall_run(&stall, work_for, 2 * FLOOD_MS);
	raise(SIGSTOP);
	stall_through(&stall, work_for, CALM_MS);

	check(stall_is_refunded(&stall) &&
	      !stall.sampler.seen.lost,
	      "%s: another user's stalled recording loses nothing", flood->name);
	count = event_count(stall.sampler.fd);
	check_range(count - count / 100, count, stall.sampler.seen.period,
		    "%s: and its samples cover its count", flood->name);
	stall_close(&stall);
}

static void neighbour(void)
{
	/* cpu would answer a flood by lowering its limit until the next boot. */
	period = free_counters() < hardware_counters() ? usual_period() : 1;
	for (flood = floods; flood < floods + ARRAY_SIZE(floods); flood++) {
		pid_t recorder = start_as(NEIGHBOUR, record), user;

		wait_stopped(recorder);
		user = start_as(NOBODY, run_flood);
		step_child(recorder);
		stop_child(user);
		kill(recorder, SIGCONT);
		wait_child(recorder);
	}
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "budget", budget },
		{ "neighbour", neighbour },
	};

	pin_to_cpu(READER_CPU);
	steps = shared_memory(sizeof(*steps));
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
