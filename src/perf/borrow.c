// SPDX-License-Identifier: GPL-2.0
/*
 * Only one driver can own the counters, and on a default host the NMI watchdog
 * keeps them with the in-tree one. We then hand it the user's own event, so
 * that groups, inheritance and cgroups work as they do for any of its events.
 *
 * A counting event is simply given away. A sampling event is wrapped, and so
 * keeps the drain. So is a precise one, which IBS runs: see precise.c.
 */
#include <linux/module.h>

#include <zenpmu/borrow.h>
#include <zenpmu/branches.h>
#include <zenpmu/compat.h>
#include <zenpmu/config.h>
#include <zenpmu/drain.h>
#include <zenpmu/log.h>
#include <zenpmu/lookup.h>
#include <zenpmu/sample.h>
#include <zenpmu/wrap.h>

/*
 * For pmu_private, which the lender does not use. It points to nothing, since a
 * counting event can outlive the module.
 */
#define BORROWED_MARK ((void *)1)

static struct pmu *borrower __ro_after_init, *lender __ro_after_init;
static bool has_wrapped;

void __init zenpmu_borrow_init(struct pmu *ours)
{
	borrower = ours;
	/* It is built in, so it needs no reference. In primary mode there is none. */
	lender = zenpmu_lookup_pmu("cpu");
}

void zenpmu_borrow_exit(void)
{
	/* A task may have been preempted on its way out of zenpmu_borrow_destroy(). */
	if (ZENPMU_KEEPS_PMU_AT_FREE && has_wrapped)
		synchronize_rcu_tasks();
}

bool zenpmu_borrow_is_allowed(void)
{
	return lender &&
	       READ_ONCE(zenpmu_params.counters) != ZENPMU_COUNTERS_OWN;
}

/* Whether the lender has @event's group already, which must not be split. */
bool zenpmu_borrow_has_group(struct perf_event *event)
{
	return event->group_leader != event &&
	       zenpmu_member_from(event->group_leader, lender);
}

/* The core has seen to the rate limit, BPF, the event's limit and its signal. */
static void zenpmu_borrow_overflow(struct perf_event *event,
				   struct perf_sample_data *data,
				   struct pt_regs *regs)
{
	zenpmu_drain_overflow(event, data, zenpmu_sample_regs(event, regs));
}

/*
 * IBS gives the registers of the instruction that it has tagged. It has seen to
 * exclude_kernel itself, or we would not have opened the event.
 */
static perf_overflow_handler_t zenpmu_borrow_handler(struct perf_event *event)
{
	if (event->attr.precise_ip)
		return zenpmu_drain_overflow;
	return zenpmu_branches_are_private(event) ? zenpmu_branches_overflow :
						    zenpmu_borrow_overflow;
}

void zenpmu_borrow_inject(struct perf_event *event)
{
	struct perf_sample_data data;
	struct pt_regs regs = {};

	perf_fetch_caller_regs(&regs);
	perf_sample_data_init(&data, 0, 0);
	zenpmu_borrow_overflow(event, &data, &regs);
}

static void zenpmu_borrow_destroy(struct perf_event *event)
{
	zenpmu_unwrap_event(event);
	zenpmu_return_event(event, borrower);
}

bool zenpmu_borrow_is_marked(const struct perf_event *event)
{
	return READ_ONCE(event->pmu_private) == BORROWED_MARK;
}

bool zenpmu_borrow_is_borrowed(const struct perf_event *event)
{
	return zenpmu_borrow_is_marked(event) ||
	       READ_ONCE(event->destroy) == zenpmu_borrow_destroy;
}

static void zenpmu_borrow_retype(struct perf_event *event,
				 const struct pmu *pmu, u64 config)
{
	event->attr.type = pmu->type;
	event->attr.config = config;
	event->hw.state = 0;
	event->pmu_private = BORROWED_MARK;
}

int zenpmu_borrow_sampler(struct perf_event *event, struct pmu *pmu, u64 config)
{
	const struct zenpmu_origin origin = {
		.mode = ZENPMU_MODE_BORROW,
		.steady = event->attr.config1 & ZENPMU_STEADY,
		.named_us = true,
		.pmu = pmu->name,
		.config = config,
	};
	int (*event_init)(struct perf_event *event);
	int err;

	if (zenpmu_config_has_vector_regs(&event->attr))
		return -EOPNOTSUPP;

	zenpmu_borrow_retype(event, pmu, config);
	/* Our bits mean other things to IBS. */
	if (pmu != lender)
		event->attr.config1 = 0;
	event->pmu = pmu;
	/* A hook may come or go meanwhile. */
	event_init = READ_ONCE(pmu->event_init);
	err = event_init(event);
	if (err)
		return err;
	err = zenpmu_wrap_event(event, &origin, zenpmu_borrow_handler(event),
				zenpmu_borrow_destroy);
	if (err) {
		if (event->destroy)
			event->destroy(event);
		event->destroy = NULL;
		return err;
	}
	zenpmu_ledger_add(&zenpmu_event(event)->ledger, ZENPMU_BORROWED, 1);
	WRITE_ONCE(has_wrapped, true);
	return 0;
}

static void zenpmu_borrow_log(const char *because)
{
	if (zenpmu_log_is_due())
		pr_info("borrowing the cpu driver's counters, because %s; this keeps the lossless drain, and gives up shared counters, cheap switches and varied slices\n",
			because);
}

int zenpmu_borrow(struct perf_event *event, u64 config, const char *because)
{
	int err;

	if (is_sampling_event(event)) {
		err = zenpmu_borrow_sampler(event, lender, config);
		if (err)
			return err;
	} else {
		zenpmu_borrow_retype(event, lender, config);
		zenpmu_ledger_add(&zenpmu_global_ledger, ZENPMU_BORROWED, 1);
	}
	zenpmu_borrow_log(because);
	return is_sampling_event(event) ? 0 : -ENOENT;
}
