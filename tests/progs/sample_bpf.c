// SPDX-License-Identifier: GPL-2.0
/* A BPF program on a sampling event decides which overflows become samples. */
#include <err.h>
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define PERIODS 100

/* The one value of the program's map. */
struct tally {
	uint64_t runs, period;
};

static int sys_bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "bpf command %d", command);
	return result;
}

static int tally_create(void)
{
	static union bpf_attr attr = {
		.map_type = BPF_MAP_TYPE_ARRAY,
		.key_size = sizeof(uint32_t),
		.value_size = sizeof(struct tally),
		.max_entries = 1,
	};

	return sys_bpf(BPF_MAP_CREATE, &attr);
}

static struct tally tally_read(int map)
{
	static union bpf_attr attr;
	struct tally tally = {};
	uint32_t key = 0;

	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)&tally;
	sys_bpf(BPF_MAP_LOOKUP_ELEM, &attr);
	return tally;
}

/*
 *	tally.period = context->sample_period;
 *	return (++tally.runs & mask) | always;
 */
static int program_load(int map, int mask, int always)
{
	const struct bpf_insn code[] = {
		{ BPF_LD | BPF_DW | BPF_IMM, 2, BPF_PSEUDO_MAP_VALUE, 0, map },
		{},
		{ BPF_LDX | BPF_DW | BPF_MEM, 0, 1,
		  offsetof(struct bpf_perf_event_data, sample_period), 0 },
		{ BPF_STX | BPF_DW | BPF_MEM, 2, 0,
		  offsetof(struct tally, period), 0 },
		{ BPF_LDX | BPF_DW | BPF_MEM, 0, 2,
		  offsetof(struct tally, runs), 0 },
		{ BPF_ALU64 | BPF_ADD | BPF_K, 0, 0, 0, 1 },
		{ BPF_STX | BPF_DW | BPF_MEM, 2, 0,
		  offsetof(struct tally, runs), 0 },
		{ BPF_ALU64 | BPF_AND | BPF_K, 0, 0, 0, mask },
		{ BPF_ALU64 | BPF_OR | BPF_K, 0, 0, 0, always },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.license = (uintptr_t)"GPL";
	return sys_bpf(BPF_PROG_LOAD, &attr);
}

/* Returns the sampler, disabled, after PERIODS overflows under the program. */
static struct sampler run_program(int mask, int always, struct tally *tally)
{
	int map = tally_create(), program = program_load(map, mask, always);
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	event_ioctl(sampler.fd, PERF_EVENT_IOC_SET_BPF, program);
	sampler_run(&sampler, PERIODS + 0.5);
	*tally = tally_read(map);
	close(program);
	close(map);
	return sampler;
}

static void check_verdict(const char *name, int mask, int always, int kept)
{
	struct tally tally;
	struct sampler sampler = run_program(mask, always, &tally);

	check_eq(PERIODS, tally.runs, "%s: it runs at each overflow", name);
	check_eq(usual_period(), tally.period, "%s: it sees the period", name);
	check_eq(kept, sampler_collect(&sampler), "%s: it is obeyed", name);
	check_eq(kept * usual_period(), sampler.seen.period,
		 "%s: the samples have their own periods", name);
	check(!kept || (sampler.seen.last_time && !sampler.seen.out_of_order),
	      "%s: and their own times", name);
	check_eq(PERIODS, overflows_of(sampler.fd),
		 "%s: the count is undisturbed", name);
	sampler_close(&sampler);
}

static void verdicts(void)
{
	check_verdict("keep all", 0, 1, PERIODS);
	check_verdict("keep none", 0, 0, 0);
	check_verdict("keep every second", 1, 0, PERIODS / 2);
}

/* The program refuses every fourth overflow. */
static void refusals(void)
{
	struct tally tally;
	struct sampler sampler = run_program(3, 0, &tally);

	check_eq(PERIODS / 4, sampler_books(&sampler, "filtered"),
		 "what the program refuses is booked as filtered");
	check_eq(PERIODS / 4 * usual_period(),
		 sampler_books(&sampler, "period_filtered"), "with its weight");
	check_eq(sampler_collect(&sampler), sampler_books(&sampler, "emitted"),
		 "emitted is what the ring held");
	sampler_close(&sampler);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "verdicts", verdicts },
		{ "refusals", refusals },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
