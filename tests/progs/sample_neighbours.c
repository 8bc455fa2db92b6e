// SPDX-License-Identifier: GPL-2.0
/* Sampling beside the NMI handlers of tests/neighbour/neighbour.c. */
#include <err.h>

#include "lib/counting.h"
#include "lib/model.h"
#include "lib/sampler.h"

#define NEIGHBOUR_SETTINGS "/sys/module/neighbour/parameters/"
/* In instructions. The first 30 ms or so go on finding out what an NMI costs. */
#define WARM_UP		20000000
#define MEASURED	100000000
#define LONG_DELAY	2000000

static uint64_t retired(void)
{
	return model_tally(MODEL_USER, 0) + model_tally(MODEL_KERNEL, 0);
}

static void slow_down(unsigned int microseconds)
{
	if (!try_write(NEIGHBOUR_SETTINGS "slow", "%u", microseconds * 10))
		err(1, "the neighbour");
}

static void check_share(const char *name, uint64_t period, bool with_kernel,
			unsigned int microseconds)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;
	uint64_t before;

	attr.sample_period = period;
	attr.exclude_kernel = !with_kernel;
	sampler = sampler_open(&attr, -1, 0, 1, 2048);
	event_enable(sampler.fd);
	spin(WARM_UP);
	/* In mid-run, so that nothing measured before can help. */
	slow_down(microseconds);
	spin(WARM_UP);
	before = retired();
	spin(MEASURED);
	/* The tick takes its part of the other three quarters. */
	check_range(74 - 2 * KERNEL_PERCENT, 85, 100ULL * MEASURED / (retired() - before),
		    "%s: the task keeps three quarters of the CPU", name);
	event_disable(sampler.fd);
	slow_down(0);
	sampler_collect(&sampler);
	check_within(event_count(sampler.fd), sampler.seen.period, 1,
		     "%s: the periods cover the count", name);
	sampler_close(&sampler);
}

static void slow_nmis(void)
{
	check_share("one NMI after another", 1000, true, 15);
	check_share("in user mode only", 1000, false, 15);
	check_share("a period just above the cost", 20000, true, 15);
	check_share("200 us for each", 1000, true, 200);
}

static void leave_nmi_behind(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_open(&attr, -1, 0, 1, 0);

	model_set(MODEL_DELAY_NEXT, LONG_DELAY * 10);
	sampler_run(&sampler, 1.2);
	sampler_close(&sampler);
}

static void check_unknown(uint64_t expected, const char *name)
{
	spin(LONG_DELAY * 20);
	check_eq(expected, read_number(NEIGHBOUR_SETTINGS, "unknown"), "%s", name);
	write_file(NEIGHBOUR_SETTINGS "unknown", "0");
}

static void late_nmis(void)
{
	/* Until no earlier overflow's NMI is expected. */
	sleep_ms(300);
	leave_nmi_behind();
	check_unknown(0, "a late NMI does not reach the handlers of last resort");

	leave_nmi_behind();
	write_file(NEIGHBOUR_SETTINGS "served", "1");
	check_unknown(0, "nor does it when one of IBS comes first");
	check_eq(1, read_number(NEIGHBOUR_SETTINGS, "served"), "which IBS gets");

	model_foreign_nmi(0);
	check_unknown(1, "a foreign NMI does reach them");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "late_nmis", late_nmis },
		{ "slow_nmis", slow_nmis },
	};

	outrank_other_tasks();
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
