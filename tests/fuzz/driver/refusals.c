// SPDX-License-Identifier: GPL-2.0
/*
 * Opens that the core refuses after the driver's event_init. It unwinds them by
 * other paths than a close, and on each the module's references must come right.
 * Here success is the refusal.
 */
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "fuzz.h"

enum flaw { AUX_OUTPUT, DEEP_STACK, BAD_CGROUP, BAD_CLOCK, NR_FLAWS };

static bool is_refused(enum flaw flaw, pid_t pid, int cpu)
{
	static const int errors[NR_FLAWS] = {
		[AUX_OUTPUT] = EOPNOTSUPP, [DEEP_STACK] = EOVERFLOW,
		[BAD_CGROUP] = EBADF, [BAD_CLOCK] = EINVAL,
	};
	struct perf_event_attr attr = drainable_attr(random_source());
	unsigned long flags = 0;
	int fd;

	if (random_one_in(3))
		attr.sample_period = 0;
	switch (flaw) {
	case AUX_OUTPUT:
		attr.aux_output = 1;
		break;
	case DEEP_STACK:
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr.sample_max_stack = UINT16_MAX;
		break;
	case BAD_CGROUP:
		flags = PERF_FLAG_PID_CGROUP;
		pid = INT_MAX;
		cpu = random_below(FUZZ_CPUS);
		break;
	default:
		attr.use_clockid = 1;
		attr.clockid = INT_MAX;
	}

	fd = event_try_open(&attr, pid, cpu, -1, flags);
	if (fd < 0)
		return errno == errors[flaw];
	close(fd);
	return false;
}

void open_in_vain(pid_t pid, int cpu)
{
	is_refused(random_below(NR_FLAWS), pid, cpu);
}

static bool is_refused_somewhere(enum flaw flaw)
{
	if (random_one_in(4))
		return is_refused(flaw, -1, random_below(FUZZ_CPUS));
	return is_refused(flaw, random_task(), -1);
}

static bool aux_output(struct slot *)
{
	return is_refused_somewhere(AUX_OUTPUT);
}

static bool deep_stack(struct slot *)
{
	return is_refused_somewhere(DEEP_STACK);
}

static bool bad_cgroup(struct slot *)
{
	return is_refused_somewhere(BAD_CGROUP);
}

static bool bad_clock(struct slot *)
{
	return is_refused_somewhere(BAD_CLOCK);
}

const struct operation refusal_operations[] = {
	{ "open_aux_output",	25, 0, aux_output },
	{ "open_deep_stack",	25, 0, deep_stack },
	{ "open_bad_cgroup",	25, 0, bad_cgroup },
	{ "open_bad_clock",	25, 0, bad_clock },
	{}
};
