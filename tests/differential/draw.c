// SPDX-License-Identifier: GPL-2.0
#include <asm/perf_regs.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <time.h>

#include "../progs/lib/check.h"
#include "../progs/lib/model.h"
#include "../progs/lib/random.h"
#include "trial.h"
#include "../progs/lib/work.h"

/* Instructions between samples: too many for either driver to throttle. */
#define MIN_GAP		60000
#define MAX_STEP	1000000

#define TIMES		(PERF_FORMAT_TOTAL_TIME_ENABLED | \
			 PERF_FORMAT_TOTAL_TIME_RUNNING)
#define PLAIN_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_ID | \
			 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_RAW | \
			 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | \
			 PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TRANSACTION | \
			 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)
#define CONTEXT_FIELDS	(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | \
			 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_CGROUP)
#define LIVE_FIELDS	(PERF_SAMPLE_READ | PERF_SAMPLE_CODE_PAGE_SIZE)

static uint64_t draw_config(void)
{
	static const uint64_t others[] = {
		EV_FLOPS | 0xff00, EV_FLOPS | 0x0100, 0xff60, 0x0964, 0x0729,
		0x1000000c2, 0x100001ea0, 0x20000048f,
	};
	size_t usual = random_below(ARRAY_SIZE(distinct_events));
	uint64_t config = distinct_events[usual];

	if (random_one_in(3))
		config = others[random_below(ARRAY_SIZE(others))];
	if (random_one_in(3))
		config = EV_INSTRUCTIONS;
	if (random_one_in(20))
		config = random_bits() & 0x70000ffff;
	if (random_one_in(8))
		config |= random_below(4) << 24 |
			  (random_bits() & (CONFIG_EDGE | CONFIG_INV));
	return config;
}

static uint64_t draw_regs(void)
{
	return 1 << PERF_REG_X86_IP |
	       (random_bits() & ((1 << PERF_REG_X86_DS) - 1));
}

static void draw_sampling(struct perf_event_attr *attr)
{
	uint64_t gap = MIN_GAP + random_below(2 * MIN_GAP);

	attr->sample_period = MAX(model_events(attr->config, gap), 16);
	if (random_one_in(10)) {
		attr->freq = 1;
		attr->sample_freq = 100 + random_below(2000);
	}
	attr->sample_type = PERF_SAMPLE_IP | (random_bits() & PLAIN_FIELDS);
	if (random_one_in(2))
		attr->sample_type |= random_bits() & CONTEXT_FIELDS;
	if (random_one_in(4))
		attr->sample_type |= random_bits() & LIVE_FIELDS;
	attr->sample_regs_user = draw_regs();
	attr->sample_regs_intr = draw_regs();
	/* For a size of 0, the core writes a word more than it has room for. */
	attr->sample_stack_user = 8 + 8 * random_below(16);
	attr->sample_max_stack = random_below(4);
	attr->exclude_callchain_kernel = random_one_in(4);
	attr->exclude_callchain_user = random_one_in(8);
	attr->sample_id_all = random_one_in(2);
	attr->read_format |= PERF_FORMAT_LOST;
}

/* One attribute that a driver, or the core, may well refuse. */
static void draw_borderline(struct perf_event_attr *attr)
{
	switch (random_below(11)) {
	case 0:
		attr->config |= 1ULL << random_below(64);
		break;
	case 1:
		attr->config2 = 1ULL << random_below(64);
		break;
	case 2:
		attr->precise_ip = 1 + random_below(3);
		break;
	case 3:
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
		break;
	case 4:
		attr->exclude_idle = 1;
		break;
	case 5:
		attr->pinned = 1;
		break;
	case 6:
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr = 1ULL << PERF_REG_X86_XMM0;
		break;
	case 7:
		attr->remove_on_exec = 1;
		break;
	case 8:
		/* It never overflows, so it sends no signal. */
		attr->freq = 0;
		attr->sample_period = ENDLESS_PERIOD;
		attr->remove_on_exec = 1;
		attr->sigtrap = 1;
		break;
	case 9:
		attr->freq = 0;
		attr->sample_period = ENDLESS_PERIOD << random_below(18);
		break;
	default:
		attr->aux_output = 1;
	}
}

static void draw_hardware(struct perf_event_attr *attr, unsigned int samplers)
{
	attr->type = TRIAL_PMU;
	attr->config = draw_config();
	attr->exclude_kernel = !random_one_in(5);
	attr->exclude_user = random_one_in(12);
	attr->exclude_hv = random_one_in(2);
	attr->exclude_guest = random_one_in(3);
	attr->exclude_host = random_one_in(16);
	if (random_one_in(samplers))
		draw_sampling(attr);
	if (random_one_in(20))
		draw_borderline(attr);
}

static void draw_event(struct trial *trial, int index, int leader, bool inherit)
{
	static const uint64_t software[] = {
		PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_TASK_CLOCK,
		PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES,
	};
	struct trial_event *event = &trial->events[index];
	struct perf_event_attr *attr = &event->attr;
	bool crowded = trial->nr_events > 2;

	event->leader = leader;
	attr->size = sizeof(*attr);
	attr->inherit = inherit;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	/* Only the times tell whether it had to take turns. */
	attr->read_format = random_below(PERF_FORMAT_MAX) | (crowded ? TIMES : 0);
	attr->disabled = random_one_in(leader < 0 ? 2 : 10);
	attr->pinned = leader < 0 && random_one_in(8);
	attr->exclusive = leader < 0 && crowded && random_one_in(20);
	if (random_one_in(7)) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = software[random_below(ARRAY_SIZE(software))];
	} else {
		draw_hardware(attr, crowded ? 4 : 2);
	}
	/* A group read shows a living child's lost count, which is always 0. */
	event->stalls = random_one_in(2) && !attr->freq &&
			!(inherit && attr->read_format & PERF_FORMAT_GROUP);
}

static void draw_workload(struct trial *trial)
{
	static const unsigned long requests[] = {
		0, PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_DISABLE,
		PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_PERIOD,
	};

	for (int i = 0; i < TRIAL_STINTS * TRIAL_STEPS; i++) {
		struct step *step = &trial->steps[i % TRIAL_STINTS]
						 [i / TRIAL_STINTS];

		step->instructions = SPIN_BLOCK *
				     random_below(MAX_STEP / SPIN_BLOCK);
		step->phase = random_below(PHASES);
		step->then = random_below(random_one_in(3) ? NR_INTERLUDES :
							     FORK);
		trial->forks += step->then == FORK;
	}
	trial->ioctl_target = random_below(trial->nr_events);
	trial->request = requests[random_below(ARRAY_SIZE(requests))];
	/* What these reach depends on when the core has swapped contexts. */
	if (trial->forks && (trial->request == PERF_EVENT_IOC_PERIOD ||
			     trial->request == PERF_EVENT_IOC_RESET))
		trial->request = 0;
}

/* Chance alone seldom has samples wait whose number must agree exactly. */
static void favour_replays(struct trial_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	attr->type = TRIAL_PMU;
	attr->config = EV_INSTRUCTIONS;
	attr->exclude_kernel = 1;
	attr->inherit = 0;
	/* With this period, it would kill the worker. */
	attr->sigtrap = 0;
	draw_sampling(attr);
	attr->freq = 0;
	attr->sample_period = MIN_GAP;
	attr->sample_type &= ~LIVE_FIELDS;
	event->stalls = true;
}

/* A client that takes a signal for each sample, and whose samples never wait. */
static void favour_signals(struct trial *trial, bool by_sigtrap)
{
	struct trial_event *event = trial->events;

	*event = (struct trial_event) {
		.attr = {
			.size = sizeof(event->attr),
			.disabled = 1,
			.use_clockid = 1,
			.clockid = CLOCK_MONOTONIC,
		},
		.leader = -1,
		.is_signalled = true,
	};
	favour_replays(event);
	event->attr.sigtrap = by_sigtrap;
	event->attr.remove_on_exec = by_sigtrap;
	if (!by_sigtrap)
		event->refreshes = 1 + random_below(random_one_in(2) ? 20 : 200);
	trial->nr_events = 1;
	trial->target = random_one_in(2) ? ON_TASK : ON_TASK_AND_CPU;
}

void trial_draw(struct trial *trial, unsigned int number)
{
	unsigned int group_size;
	int leader = -1;
	bool inherit;

	random_start(number);
	*trial = (struct trial) { .number = number };
	trial->nr_events = 1 + random_below(random_one_in(3) ? TRIAL_EVENTS : 5);
	trial->target = random_below(NR_TARGETS);
	inherit = random_one_in(2);
	group_size = 1 + random_below(trial->nr_events * 2);
	for (unsigned int i = 0; i < trial->nr_events; i++) {
		if (random_one_in(group_size))
			leader = -1;
		draw_event(trial, i, leader, inherit);
		if (leader < 0)
			leader = i;
	}
	if (number % 3 == 0) {
		trial->nr_events = 1;
		favour_replays(trial->events);
	} else if (number % 10 < 2) {
		favour_signals(trial, number % 10 == 0);
	}
	draw_workload(trial);
}

uint64_t trial_work(const struct trial *trial)
{
	uint64_t work = 0;

	for (int i = 0; i < TRIAL_STINTS; i++) {
		for (int j = 0; j < TRIAL_STEPS; j++) {
			const struct step *step = &trial->steps[i][j];

			work += step->instructions << (step->then == FORK);
		}
	}
	return work;
}
