// SPDX-License-Identifier: GPL-2.0
/*
 * IBS's samples of known code. An op sampler has no twin to be compared with,
 * but each sample's fields can be held against its raw registers and the code.
 */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/known.h"
#include "lib/stall.h"
#include "lib/work.h"

#define SAMPLES		1200
#define ROOMY		256
/* The registers in the raw data of an op. */
enum { RAW_RIP = 1, RAW_DATA3 = 4, RAW_ADDRESS, RAW_PHYSICAL, RAW_WORDS = 8 };

static struct {
	uint64_t samples, loads, misses, wrong, at[KNOWN_LOADS];
} seen;

static void run_known(uint64_t periods)
{
	/* The model has four cycles for five instructions. */
	known_first(first_array, periods * usual_period() * 5 / 4 / KNOWN_TURN);
}

static bool is_right_load(const struct record *sample, unsigned int n)
{
	union perf_mem_data_src source = { .val = sample->data_src };

	return sample->addr == (uintptr_t)&first_array[n] &&
	       sample->addr == sample->raw[RAW_ADDRESS] &&
	       sample->phys_addr == sample->raw[RAW_PHYSICAL] &&
	       sample->phys_addr % 4096 == sample->addr % 4096 &&
	       sample->weight == (uint16_t)(sample->raw[RAW_DATA3] >> 32) &&
	       source.mem_op == PERF_MEM_OP_LOAD &&
	       !sample->weight == !!(source.mem_lvl & PERF_MEM_LVL_L1);
}

static void note_op(const struct record *sample)
{
	uint64_t offset = sample->ip - (uintptr_t)known_first;
	unsigned int n = offset / KNOWN_LOAD_SIZE;

	if (offset >= KNOWN_RETURN)
		return;
	seen.samples++;
	seen.wrong += !(sample->misc & PERF_RECORD_MISC_EXACT_IP) ||
		      sample->raw_size != 4 + 8 * RAW_WORDS ||
		      sample->raw[RAW_RIP] != sample->ip || !sample->chain_length ||
		      (n < KNOWN_LOADS ? !is_right_load(sample, n) : sample->addr);
	if (n >= KNOWN_LOADS)
		return;
	seen.loads++;
	seen.at[n]++;
	seen.misses += !!sample->weight;
}

static struct perf_event_attr op_attr(const char *pmu, uint64_t config)
{
	struct perf_event_attr attr = stall_attr(pmu, true);

	attr.config = config;
	attr.exclude_kernel = 0;
	attr.exclude_hv = 0;
	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR |
			    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
			    PERF_SAMPLE_RAW | PERF_SAMPLE_CALLCHAIN;
	return attr;
}

static struct perf_event_attr precise_attr(const char *pmu)
{
	struct perf_event_attr attr = op_attr(pmu, EV_CYCLES);

	attr.precise_ip = 1;
	return attr;
}

static void check_ops(const char *name)
{
	uint64_t least = UINT64_MAX;

	for (int n = 0; n < KNOWN_LOADS; n++)
		least = seen.at[n] < least ? seen.at[n] : least;
	check_within(SAMPLES, seen.samples, 3, "%s: a sample for each period", name);
	check_eq(0, seen.wrong, "%s: each has its exact IP, and its load's data", name);
	check(least * 2 * KNOWN_LOADS > seen.loads && seen.misses * 3 > seen.loads &&
	      seen.loads * 2 > seen.samples,
	      "%s: every load of the block is tagged, and some miss", name);
	seen = (typeof(seen)) {};
}

/* Mainline's driver alone, as the model's referee. */
static void model_op(void)
{
	struct stall stall = stall_open_pages(op_attr("ibs_op", 0), SCOPE_CPU, ROOMY);

	stall.inspect = note_op;
	stall_through(&stall, run_known, SAMPLES);
	stall_read(&stall);
	check_ops("ibs_op");
	stall_close(&stall);
}

static void note_fetch(const struct record *sample)
{
	seen.samples += sample->ip - (uintptr_t)known_first < KNOWN_RETURN &&
			sample->raw[1] == sample->ip;
}

static void model_fetch(void)
{
	struct perf_event_attr attr = op_attr("ibs_fetch", 0);
	struct stall stall = stall_open_pages(attr, SCOPE_CPU, ROOMY);

	stall.inspect = note_fetch;
	stall_through(&stall, run_known, SAMPLES);
	stall_read(&stall);
	/* The model has 13 fetches for 80 cycles. */
	check_within(SAMPLES * 13 / 80, seen.samples, 5,
		     "ibs_fetch: a sample for each period, in the code that runs");
	seen.samples = 0;
	stall_close(&stall);
}

static struct stall stall_and_replay(struct perf_event_attr attr,
				     void (*inspect)(const struct record *sample))
{
	struct stall stall = stall_open_pages(attr, SCOPE_CPU, 1);

	sampler_await_ring(&stall.sampler, stall.sampler.ring);
	stall.inspect = inspect;
	stall_through(&stall, run_known, SAMPLES);
	stall_catch_up(&stall);
	return stall;
}

static void check_replay(const char *name, struct perf_event_attr attr,
			 const char *mode)
{
	struct stall stall = stall_and_replay(attr, note_op);
	const struct sampler *sampler = &stall.sampler;

	check(event_has(sampler->id, mode) && event_has(sampler->id, "pmu=ibs_op") &&
	      sampler_books(sampler, "replayed") > SAMPLES / 2 &&
	      !sampler_books(sampler, "merged") && !sampler_books(sampler, "dropped"),
	      "%s: ibs_op runs it, and its samples wait whole", name);
	check_ops(name);
	stall_close(&stall);
}

static void adopted(void)
{
	struct stall stall;

	check_replay("ibs_op", op_attr("ibs_op", 0), "mode=adopt");
	check_replay("cpu's precise cycles", precise_attr("cpu"), "mode=adopt");
	stall = stall_and_replay(op_attr("ibs_fetch", 0), note_fetch);
	check_within(SAMPLES * 13 / 80, seen.samples, 5, "ibs_fetch: all arrive");
	stall_close(&stall);
}

static void by_name(void)
{
	check_replay("by name", precise_attr("zenpmu"), "mode=borrow");
}

static void beside_own(void)
{
	struct perf_event_attr attr = counting_attr("zenpmu", EV_CYCLES);
	int fd = event_open(&attr, -1, 0, -1);

	check(event_has(event_id(fd), "mode=own"), "zenpmu holds the counters");
	/* stall_close() waits for the driver to hold nothing. */
	attr = precise_attr("zenpmu");
	check(!close(event_open(&attr, -1, 0, -1)) && !close(fd),
	      "and a precise event opens all the same");
}

/* cpu is the referee of each errno. */
static void check_like_cpu(struct perf_event_attr attr, pid_t pid, const char *what)
{
	int errors[2];

	for (int i = 0; i < 2; i++) {
		int fd;

		attr.type = pmu_type(i ? "zenpmu" : "cpu");
		fd = event_try_open(&attr, pid, 0, -1, 0);
		errors[i] = fd < 0 ? errno : close(fd);
	}
	check_eq(errors[0], errors[1], "%s gets cpu's answer", what);
}

static void refusals(void)
{
	struct perf_event_attr attr = precise_attr("zenpmu");

	check_like_cpu(attr, 0, "a task's event");
	attr.exclude_kernel = 1;
	check_like_cpu(attr, -1, "exclude_kernel");
	check_errno(EINVAL, event_try_open(&attr, -1, 0, -1, 0), "which is no");
	attr = precise_attr("zenpmu");
	attr.exclude_guest = 1;
	check_like_cpu(attr, -1, "exclude_guest");
	attr = precise_attr("zenpmu");
	attr.config = EV_OPS;
	check_like_cpu(attr, -1, "a count of ops");
	attr.precise_ip = 3;
	check_like_cpu(attr, -1, "level 3");
	attr.precise_ip = 2;
	attr.config = EV_BRANCHES;
	check_errno(EOPNOTSUPP, event_try_open(&attr, -1, 0, -1, 0),
		    "an event that IBS lacks is not supported");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "model_op", model_op },
		{ "model_fetch", model_fetch },
		{ "adopted", adopted },
		{ "by_name", by_name },
		{ "beside_own", beside_own },
		{ "refusals", refusals },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
