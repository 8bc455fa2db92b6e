// SPDX-License-Identifier: GPL-2.0
/*
 * A BPF program may refuse a sample, and the ledger has to know whether it did.
 *
 * Before Linux 6.10, attaching a program swaps the event's overflow handler for
 * one that runs it, and then calls the old handler unless it refused. From 6.3
 * on the sample is prepared either way, so only the old handler can tell. That
 * one is ours, on every kernel.
 *
 * Since 6.10 the core runs an event's BPF program in its own overflow path, not
 * in the handler. The one exported way into that path is the tracepoints', so
 * the event poses as one for the length of a call. The core then also sees to
 * the event's limit and signal. Running the program ourselves would lack its
 * guard against recursion.
 *
 * An event with attr.sigtrap goes that way on every kernel, because only the
 * core can queue its signal.
 */
#include <linux/trace_events.h>

#include <zenpmu/bpf.h>
#include <zenpmu/compat.h>
#include <zenpmu/drain.h>
#include <zenpmu/parent.h>

/* One for the NMI, and one for whatever it has interrupted. */
static DEFINE_PER_CPU(bool, zenpmu_bpf_has_passed[2]);

static bool *zenpmu_bpf_verdict(void)
{
	return this_cpu_ptr(&zenpmu_bpf_has_passed[!!in_nmi()]);
}

/*
 * The drain calls the core's handler directly, and not through this. The sample
 * is made afresh: a tracepoint's has raw data, with the task's pid in the initial
 * namespace, and some kernels leave room for that whether it is wanted or not.
 */
static void zenpmu_bpf_passed(struct perf_event *event,
			      struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct perf_sample_data fresh = {};

	*zenpmu_bpf_verdict() = true;
	perf_sample_data_init(&fresh, 0, data->period);
	zenpmu_event(event)->parent->output(event, &fresh, regs);
}

void zenpmu_bpf_prepare(struct perf_event *event)
{
	zenpmu_event(event)->parent->output = event->overflow_handler;
	event->overflow_handler = zenpmu_bpf_passed;
}

void zenpmu_bpf_call_handler(struct perf_event *event, u64 weight,
			     struct pt_regs *regs)
{
	perf_overflow_handler_t handler = READ_ONCE(event->overflow_handler);
	u64 begin = zenpmu_drain_bypass_begin(event);
	struct perf_sample_data data = {};

	perf_sample_data_init(&data, 0, weight);
	*zenpmu_bpf_verdict() = false;
	handler(event, &data, regs);
	zenpmu_drain_bypass_end(event, begin, weight, !*zenpmu_bpf_verdict());
}

#ifdef CONFIG_EVENT_TRACING

/* With the u32 that the core puts before it, this fills whole words. */
struct raw_record {
	struct trace_entry entry;
	u32 pad;
};

static void zenpmu_bpf_run_as_tracepoint(struct perf_event *event, u64 weight,
					 struct pt_regs *regs)
{
	struct hlist_head list = { .first = &event->hlist_entry };
	int context = perf_swevent_get_recursion_context();
	struct hw_perf_event *hwc = &event->hw;
	u64 period_left = local64_read(&hwc->period_left);
	u64 last_period = hwc->last_period;
	struct raw_record record = {};

	if (context < 0)
		return;

	/* The core adds @weight to both, and must find one overflow in it. */
	local64_sub(weight, &event->count);
	local64_set(&hwc->period_left, -weight);
	hwc->last_period = weight;

	event->hlist_entry.next = NULL;
	perf_tp_event(0, weight, &record, sizeof(record), regs, &list, context,
		      NULL);

	if (!hwc->interrupts)
		local64_add(weight, &event->count);
	local64_set(&hwc->period_left, period_left);
	hwc->last_period = last_period;
}

#else

/* Such a kernel cannot attach a program, and we leave sigtrap to cpu there. */
static void zenpmu_bpf_run_as_tracepoint(struct perf_event *event, u64 weight,
					 struct pt_regs *regs)
{
}

#endif

bool zenpmu_bpf_deliver(struct perf_event *event, u64 weight,
			struct pt_regs *regs)
{
	u64 begin = zenpmu_drain_bypass_begin(event);

	/*
	 * The core tells us nothing. But it counts an interrupt unless it has
	 * skipped the event, as it does while the PMU is disabled.
	 */
	event->hw.interrupts = 0;
	*zenpmu_bpf_verdict() = false;
	/* It divides by the weight, and an injected sample has none. */
	zenpmu_bpf_run_as_tracepoint(event, max(weight, 1ULL), regs);
	if (!event->hw.interrupts)
		return false;
	zenpmu_drain_bypass_end(event, begin, weight, !*zenpmu_bpf_verdict());
	return true;
}
