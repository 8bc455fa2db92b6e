// SPDX-License-Identifier: GPL-2.0
/* Random attributes: most are valid, so that they get past the open. */
#include <asm/perf_regs.h>
#include <sys/param.h>
#include <time.h>

#include "../../progs/lib/work.h"
#include "fuzz.h"

#define CMASK_1		(1 << 24)
/* Nothing limits the time that a software clock's timer takes. */
#define CLOCK_PERIOD_NS	(2 * NSEC_PER_MSEC * MAX(kernel_cost() / 4, 1))

/* The segment registers that 64-bit kernels refuse are left out. */

/* Fields that the drain replays on every kernel. */
#define PLAIN_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
			 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
			 PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_STREAM_ID | \
			 PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | \
			 PERF_SAMPLE_ID | PERF_SAMPLE_TRANSACTION)

static const uint64_t other_fields[] = {
	PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_REGS_INTR,
	PERF_SAMPLE_REGS_USER, PERF_SAMPLE_STACK_USER, PERF_SAMPLE_READ,
	PERF_SAMPLE_RAW, PERF_SAMPLE_CGROUP, PERF_SAMPLE_WEIGHT,
	PERF_SAMPLE_WEIGHT_STRUCT, PERF_SAMPLE_PHYS_ADDR,
	PERF_SAMPLE_DATA_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE,
};

uint64_t random_extreme(void)
{
	return (1ULL << random_below(64)) * one_of(0, 1, 1, -1) +
	       one_of(-1, 0, 0, 1);
}

uint64_t random_period(void)
{
	if (random_one_in(40))
		return random_extreme();
	return 20000 + random_below(one_of(50000, 500000, 5000000));
}

static uint64_t random_config(void)
{
	if (random_one_in(12))
		return EV_ALL_FLOPS;
	return distinct_events[random_below(one_of(2, 7))] |
	       (random_one_in(16) ? one_of(CONFIG_EDGE, CMASK_1) : 0);
}

bool names_cpu(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW ||
	       attr->type == PERF_TYPE_HW_CACHE;
}

/* A generic event may say in config's upper half which PMU it means. */
static uint64_t random_extended_type(void)
{
	return one_of(0, 0, 0, PERF_TYPE_RAW, PERF_TYPE_RAW,
		      random_one_in(4) ? zenpmu_type : 0) << PERF_PMU_TYPE_SHIFT;
}

/* Each range goes one past its end. */
static void choose_cpu_event(struct perf_event_attr *attr)
{
	attr->type = one_of(PERF_TYPE_RAW, PERF_TYPE_RAW, PERF_TYPE_HARDWARE,
			    PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE);
	if (attr->type == PERF_TYPE_RAW)
		attr->config = random_config();
	else if (attr->type == PERF_TYPE_HARDWARE)
		attr->config = random_extended_type() |
			       random_below(one_of(2, PERF_COUNT_HW_MAX + 1));
	else
		attr->config = random_extended_type() |
			random_below(PERF_COUNT_HW_CACHE_MAX + 1) |
			random_below(one_of(1, PERF_COUNT_HW_CACHE_OP_MAX + 1)) << 8 |
			random_below(PERF_COUNT_HW_CACHE_RESULT_MAX + 1) << 16;

	/* What cpu ignores, and what only cpu can run. */
	attr->config2 = random_one_in(20);
	attr->exclude_idle = random_one_in(20);
	attr->precise_ip = random_one_in(40) ? 1 + random_below(3) : 0;
}

static void choose_pmu(struct perf_event_attr *attr)
{
	if (random_one_in(10)) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = one_of(PERF_COUNT_SW_DUMMY,
				      PERF_COUNT_SW_TASK_CLOCK,
				      PERF_COUNT_SW_CPU_CLOCK,
				      PERF_COUNT_SW_CONTEXT_SWITCHES);
		return;
	}
	if (cpu_odds && random_one_in(cpu_odds)) {
		choose_cpu_event(attr);
		return;
	}
	attr->type = zenpmu_type;
	attr->config = random_config();
}

static void choose_fields(struct perf_event_attr *attr)
{
	attr->sample_type = (random_bits() | random_bits()) & PLAIN_FIELDS;
	while (random_one_in(2))
		attr->sample_type |= random_item(other_fields);
	attr->sample_regs_intr = random_bits() & REGS_ALL;
	attr->sample_regs_user = random_bits() & REGS_ALL;
	attr->sample_stack_user = one_of(0, 8, 512, 3000, 8192, 65528);
	attr->sample_max_stack = one_of(0, 0, 1, 4, 127);
	attr->exclude_callchain_kernel = random_one_in(8);
	attr->exclude_callchain_user = random_one_in(8);
}

static void choose_sampling(struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE) {
		attr->sample_period = MAX(10 * NSEC_PER_MSEC, CLOCK_PERIOD_NS);
	} else {
		attr->freq = random_one_in(8);
		attr->sample_period = attr->freq ? 1 + random_below(1000) :
						   random_period();
	}
	if (attr->type == zenpmu_type && random_one_in(6))
		attr->config1 = CONFIG1_STEADY;
	choose_fields(attr);
	attr->write_backward = random_one_in(20);
	attr->watermark = random_one_in(4);
	attr->wakeup_events = one_of(0, 0, 1, 100, 4000, UINT32_MAX);
}

static void choose_side_band(struct perf_event_attr *attr)
{
	attr->sample_id_all = random_one_in(2);
	attr->task = random_one_in(4);
	attr->comm = random_one_in(4);
	attr->mmap = random_one_in(8);
	attr->mmap2 = random_one_in(8);
	attr->context_switch = random_one_in(8);
}

/* Anywhere but in the type and the size. */
static void flip_a_bit(struct perf_event_attr *attr)
{
	size_t first = offsetof(struct perf_event_attr, config);
	size_t byte = first + random_below(sizeof(*attr) - first);

	((uint8_t *)attr)[byte] ^= 1 << random_below(8);
}

struct perf_event_attr random_attr(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };

	choose_pmu(&attr);
	attr.read_format = random_below(PERF_FORMAT_MAX);
	attr.disabled = random_one_in(4);
	attr.inherit = random_one_in(3);
	attr.inherit_stat = random_one_in(8);
	attr.inherit_thread = attr.inherit && random_one_in(8);
	attr.pinned = random_one_in(12);
	attr.exclusive = random_one_in(30);
	attr.enable_on_exec = random_one_in(12);
	attr.remove_on_exec = random_one_in(12);
	attr.exclude_kernel = !random_one_in(is_root ? 3 : 10);
	attr.exclude_user = random_one_in(16);
	attr.exclude_host = random_one_in(30);
	attr.exclude_guest = random_one_in(4);
	attr.use_clockid = random_one_in(16);
	attr.clockid = one_of(CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW);
	if (!random_one_in(3))
		choose_sampling(&attr);
	choose_side_band(&attr);

	while (attr.type == zenpmu_type && random_one_in(10))
		flip_a_bit(&attr);
	return attr;
}

enum source random_source(void)
{
	if (random_one_in(6))
		return FROM_CLOCK;
	return cpu_odds && random_one_in(cpu_odds) ? FROM_CPU : FROM_ZENPMU;
}

/* Its samples are few, so they have to be large. */
static void make_clock(struct perf_event_attr *attr)
{
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->sample_period = CLOCK_PERIOD_NS;
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user = 1024;
}

struct perf_event_attr drainable_attr(enum source source)
{
	struct perf_event_attr attr = {
		.type = source == FROM_CPU ? PERF_TYPE_RAW : zenpmu_type,
		.size = sizeof(attr),
		.config = EV_INSTRUCTIONS,
		.sample_period = DEFAULT_PERIOD,
		.exclude_kernel = 1,
	};

	choose_fields(&attr);
	choose_side_band(&attr);
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	attr.pinned = random_one_in(2);
	if (source == FROM_CLOCK) {
		make_clock(&attr);
	} else if (source == FROM_CPU && random_one_in(2)) {
		attr.type = PERF_TYPE_HARDWARE;
		attr.config = PERF_COUNT_HW_INSTRUCTIONS |
			      one_of(0, PERF_TYPE_RAW) << PERF_PMU_TYPE_SHIFT;
	}
	return attr;
}
