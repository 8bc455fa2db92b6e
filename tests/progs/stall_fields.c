// SPDX-License-Identifier: GPL-2.0
/* What a queued sample shows of the kernel, the user's stack and its CPU. */
#include <asm/perf_regs.h>
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/child.h"
#include "lib/model.h"
#include "lib/stall.h"
#include "lib/work.h"

#define MAX_STACK	2

/* Counts of the samples that were read. */
static struct shown {
	uint64_t kernel_ip, kernel_frames, user_frames, too_deep, strangers;
	uint64_t stacks, own_regs, other_cpu;
} shown;
static pid_t worker;

static bool is_context_mark(uint64_t entry)
{
	return entry >= (uint64_t)PERF_CONTEXT_MAX;
}

static bool in_kernel(uint64_t address)
{
	return (int64_t)address < 0;
}

static void note_fields(const struct record *sample)
{
	uint64_t kernel = 0, user = 0;

	for (uint64_t i = 0; i < sample->chain_length; i++) {
		if (is_context_mark(sample->chain[i]))
			continue;
		kernel += in_kernel(sample->chain[i]);
		user += !in_kernel(sample->chain[i]);
	}
	shown.kernel_ip += in_kernel(sample->ip);
	shown.kernel_frames += kernel > 0;
	shown.user_frames += user > 0;
	shown.too_deep += kernel + user > MAX_STACK;
	shown.strangers += sample->tid != (uint32_t)worker;
	shown.other_cpu += sample->cpu != WORKER_CPU;
	shown.stacks += sample->stack_size > 0;
	shown.own_regs += sample->regs && sample->regs[1] == sample->ip;
}

/* About as long in the kernel as outside it, in short turns. */
static void visit_kernel(uint64_t periods)
{
	for (uint64_t i = 0; i < periods * 4 / kernel_cost(); i++) {
		spin_periods(0.24 * kernel_cost());
		for (int call = 0; call < 10; call++)
			getppid();
	}
}

static struct stall inspect_stall(struct perf_event_attr attr, job_fn *job)
{
	struct stall stall = stall_open(attr, SCOPE_TASK);

	shown = (struct shown) {};
	worker = stall.worker;
	stall.inspect = note_fields;
	stall_through(&stall, job, 2 * RINGFUL);
	return stall;
}

static struct perf_event_attr chain_attr(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", false);

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.exclude_kernel = 0;
	return attr;
}

static uint64_t count_fields(struct perf_event_attr attr)
{
	struct stall stall = inspect_stall(attr, visit_kernel);

	stall_catch_up(&stall);
	check_nothing_lost(&stall);
	stall_close(&stall);
	return stall.sampler.seen.samples;
}

static void chain_options(void)
{
	struct perf_event_attr attr = chain_attr();
	uint64_t samples = count_fields(attr);

	check_eq(samples, shown.user_frames, "each chain has its user part");
	check_eq(shown.kernel_ip ?: -1U, shown.kernel_frames,
		 "and a kernel part if it was taken there");

	attr.exclude_callchain_user = 1;
	count_fields(attr);
	check(shown.kernel_frames && !shown.user_frames,
	      "exclude_callchain_user is obeyed");

	attr = chain_attr();
	attr.exclude_callchain_kernel = 1;
	attr.sample_max_stack = MAX_STACK;
	count_fields(attr);
	check(shown.user_frames && !shown.kernel_frames,
	      "exclude_callchain_kernel is obeyed");
	check_eq(0, shown.too_deep, "sample_max_stack is obeyed");
}

static void profile_as_nobody(void)
{
	struct perf_event_attr attr = chain_attr();
	struct stall stall;

	become_nobody();
	attr.exclude_kernel = 1;
	attr.exclude_callchain_kernel = 1;
	stall = inspect_stall(attr, visit_kernel);
	check(stall_is_refunded(&stall),
	      "an ordinary user loses nothing");
	check_within(overflows_of(stall.sampler.fd), stall.sampler.seen.samples,
		     1, "and gets a sample for each period");
	check_eq(0, shown.kernel_ip + shown.kernel_frames,
		 "none shows a kernel address");
	check_eq(0, shown.strangers, "each names the profiled task");
	stall_close(&stall);
}

/* With this skid, one NMI in ten or so arrives inside a system call. */
static void unprivileged(void)
{
	uint64_t skid = model_get(MODEL_SKID);
	pid_t user;
	int status;

	model_set(MODEL_SKID, 5000);
	user = xfork();
	if (!user) {
		profile_as_nobody();
		exit(check_status());
	}
	status = wait_child(user);
	model_set(MODEL_SKID, skid);
	exit(status);
}

static struct stall read_user_state(uint64_t fields)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct stall stall;

	attr.sample_type |= fields;
	attr.sample_regs_user = 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP;
	attr.sample_stack_user = 512;
	stall = inspect_stall(attr, run_phases);
	stall_catch_up(&stall);
	check_nothing_lost(&stall);
	check_weight_is_whole(&stall);
	stall_close(&stall);
	return stall;
}

static void user_stacks(void)
{
	struct stall stall = read_user_state(PERF_SAMPLE_REGS_USER);
	struct sampler *sampler = &stall.sampler;

	check_eq(sampler->seen.samples, shown.own_regs,
		 "each sample has its own user registers");

	stall = read_user_state(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	check_eq(sampler->seen.samples, shown.stacks, "and its stack");
	check(sampler_books(sampler, "replayed") &&
	      !sampler_books(sampler, "stack_omitted"),
	      "although many had to wait");
}

static void run_and_rename(uint64_t periods)
{
	run_phases(periods);
	overfill_with_renames();
}

/*
 * The worker has stopped, so the replay is on our CPU. The core writes a LOST
 * record ahead of it, and stamps both with our task, time and CPU.
 */
static void behind_lost_record(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct stall stall;

	attr.comm = 1;
	stall = inspect_stall(attr, run_and_rename);
	stall_catch_up(&stall);
	check(stall.sampler.seen.lost && !stall.sampler.seen.out_of_order &&
	      !shown.strangers,
	      "a sample behind a LOST record keeps its task and time");
	check_eq(sampler_books(&stall.sampler, "restamped"), shown.other_cpu,
		 "and its CPU, or it is booked as restamped");
	stall_close(&stall);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "chain_options", chain_options },
		{ "user_stacks", user_stacks },
		{ "unprivileged", unprivileged },
		{ "behind_lost_record", behind_lost_record },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
