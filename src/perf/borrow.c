// SPDX-License-Identifier: GPL-2.0
/*
 * Only one driver can own the counters, and on a default host the NMI watchdog
 * keeps them with the in-tree one. We then hand it the user's own event, so
 * that groups, inheritance and cgroups work as they do for any of its events.
 *
 * A counting event is simply given away. A sampling event comes back to us
 * through its overflow handler, and so keeps the drain. Its children inherit
 * that handler without our hearing of them, and use the parent's ledger.
 */
#include <linux/device.h>
#include <linux/module.h>
#include <asm/perf_regs.h>

#include <zenpmu/borrow.h>
#include <zenpmu/compat.h>
#include <zenpmu/drain.h>
#include <zenpmu/log.h>
#include <zenpmu/parent.h>
#include <zenpmu/sample.h>
#include <zenpmu/track.h>

static struct pmu *borrower, *lender;
static bool has_wrapped;

/* It is built in, so it needs no reference. */
struct pmu *zenpmu_find_cpu_pmu(const struct pmu *any)
{
	struct device *dev;
	struct pmu *pmu;

	dev = any->dev ? bus_find_device_by_name(any->dev->bus, NULL, "cpu") :
			 NULL;
	if (!dev)
		return NULL;
	pmu = dev_get_drvdata(dev);
	put_device(dev);
	return pmu == any ? NULL : pmu;
}

void zenpmu_borrow_init(struct pmu *ours)
{
	borrower = ours;
	/* Events can be opened already. */
	smp_store_release(&lender, zenpmu_find_cpu_pmu(ours));
}

void zenpmu_borrow_exit(void)
{
	/* A task may have been preempted on its way out of zenpmu_borrow_destroy(). */
	if (ZENPMU_KEEPS_PMU_AT_FREE && has_wrapped)
		synchronize_rcu_tasks();
}

bool zenpmu_borrow_is_allowed(void)
{
	/* Pairs with zenpmu_borrow_init(). */
	return smp_load_acquire(&lender) &&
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

void zenpmu_borrow_inject(struct perf_event *event)
{
	struct perf_sample_data data;
	struct pt_regs regs = {};

	perf_fetch_caller_regs(&regs);
	perf_sample_data_init(&data, 0, 0);
	zenpmu_borrow_overflow(event, &data, &regs);
}

/*
 * We saw no count go by. This one is short by what IOC_RESET has cleared. After
 * IOC_PERIOD no part of the period is left, even if none of it has passed.
 */
static void zenpmu_borrow_account_count(struct perf_event *event)
{
	struct zenpmu_ledger *ledger = &zenpmu_event(event)->ledger;
	s64 count = local64_read(&event->count);
	s64 unfinished = event->hw.last_period -
			 local64_read(&event->hw.period_left);

	zenpmu_ledger_add(ledger, ZENPMU_COUNTED,
			  count + atomic64_read(&event->child_count));
	zenpmu_ledger_add(ledger, ZENPMU_PERIOD_UNFINISHED,
			  max(min(unfinished, count), 0LL));
}

static void zenpmu_borrow_destroy(struct perf_event *event)
{
	void (*lenders)(struct perf_event *event);

	lenders = zenpmu_event(event)->lender_destroy;
	zenpmu_borrow_account_count(event);
	zenpmu_untrack_event(event);
	lenders(event);
	zenpmu_return_event(event, borrower);
}

/*
 * The core refuses these after our event_init, and on some kernels would then
 * drop our module's reference a second time.
 */
static bool zenpmu_borrow_core_will_refuse(const struct perf_event_attr *attr)
{
	return (attr->sample_regs_user | attr->sample_regs_intr) &
	       PERF_REG_EXTENDED_MASK;
}

static int zenpmu_borrow_wrap(struct perf_event *event, u64 config)
{
	int err;

	if (zenpmu_borrow_core_will_refuse(&event->attr))
		return -EOPNOTSUPP;

	event->pmu = lender;
	err = lender->event_init(event);
	if (err)
		return err;
	err = zenpmu_track_event(event, config);
	if (err) {
		event->destroy(event);
		event->destroy = NULL;
		return err;
	}

	zenpmu_event(event)->lender_destroy = event->destroy;
	event->destroy = zenpmu_borrow_destroy;
	event->overflow_handler = zenpmu_borrow_overflow;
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

	event->attr.type = PERF_TYPE_RAW;
	event->attr.config = config;
	event->hw.state = 0;

	err = is_sampling_event(event) ? zenpmu_borrow_wrap(event, config) : 0;
	if (err)
		return err;
	zenpmu_ledger_add(is_sampling_event(event) ?
				  &zenpmu_event(event)->ledger :
				  &zenpmu_global_ledger,
			  ZENPMU_BORROWED, 1);
	zenpmu_borrow_log(because);
	return is_sampling_event(event) ? 0 : -ENOENT;
}
