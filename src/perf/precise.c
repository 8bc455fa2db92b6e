// SPDX-License-Identifier: GPL-2.0
/*
 * A counter's interrupt skids, so on AMD a precise event is not counted at all:
 * IBS tags an op every so many cycles or ops. That needs no counter, and works
 * whoever has them. The kernel's ibs_op runs the event, as cpu does a borrowed
 * one.
 *
 * The core checks an event against the capabilities of the PMU that it has
 * called, which is ours. So we have to check it against IBS's.
 */
#include <zenpmu/borrow.h>
#include <zenpmu/log.h>
#include <zenpmu/lookup.h>
#include <zenpmu/precise.h>
#include <zenpmu/regs.h>

#define EVENT_OPS	0xc1

static struct pmu *ibs_op __ro_after_init;

void __init zenpmu_precise_init(void)
{
	struct pmu *pmu = zenpmu_lookup_pmu("ibs_op");

	if (pmu && zenpmu_lookup_is_built_in(pmu))
		ibs_op = pmu;
}

unsigned int zenpmu_precise_max(void)
{
	return ibs_op ? ZENPMU_MAX_PRECISE : 0;
}

s64 zenpmu_precise_config(u64 code)
{
	if (code == ZENPMU_EVENT_CYCLES)
		return 0;
	return code == EVENT_OPS ? IBS_OP_CNT_CTL : -EOPNOTSUPP;
}

/* A macro, so that each reason has a rate limit of its own. */
#define zenpmu_precise_refuse(err, why) ({				\
	if (zenpmu_log_is_due())					\
		pr_info("a precise event is refused, because %s\n", why); \
	err;								\
})

/* Each errno is the one that a precise event of cpu's would get. */
int zenpmu_precise_open(struct perf_event *event, u64 code)
{
	struct perf_event_attr *attr = &event->attr;
	bool is_filtered = attr->exclude_user || attr->exclude_kernel;
	s64 config = zenpmu_precise_config(code);
	int err;

	/* perf's :P begins at a level that no AMD CPU has, so that needs no word. */
	if (attr->precise_ip > ZENPMU_MAX_PRECISE || !is_sampling_event(event))
		return -EOPNOTSUPP;
	if (!ibs_op)
		return zenpmu_precise_refuse(-EOPNOTSUPP, "this CPU has no IBS");
	if (config < 0)
		return zenpmu_precise_refuse(config, "IBS samples only cycles and ops");
	if (has_branch_stack(event))
		return zenpmu_precise_refuse(-EOPNOTSUPP, "IBS has no branch stack");
	if (ibs_op->task_ctx_nr == perf_invalid_context &&
	    event->attach_state & PERF_ATTACH_TASK)
		return zenpmu_precise_refuse(-EINVAL,
					     "this kernel's IBS samples only whole CPUs: use -a");

	/* The call chain is unwound from the NMI, which may skid into the kernel. */
	attr->exclude_callchain_kernel |= attr->exclude_kernel;
	if (ibs_op->capabilities & PERF_PMU_CAP_NO_EXCLUDE &&
	    event_has_any_exclude_flag(event))
		err = -EINVAL;
	else
		err = zenpmu_borrow_sampler(event, ibs_op, config);
	if (err == -EINVAL && is_filtered)
		return zenpmu_precise_refuse(err, "IBS cannot filter by privilege here");
	return err;
}
