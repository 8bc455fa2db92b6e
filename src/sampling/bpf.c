// SPDX-License-Identifier: GPL-2.0
/*
 * A BPF program may refuse a sample, and the ledger has to know whether it did.
 *
 * Before Linux 6.10, attaching a program swaps the event's overflow handler for
 * one that runs it, and then calls the old handler unless it refused. From 6.3
 * on the sample is prepared either way, so only the old handler can tell.
 *
 * Since 6.10 the core runs an event's BPF program in its own overflow path, not
 * in the handler. The one exported way into that path is the tracepoints', so
 * the event poses as one for the length of a call. The core then also sees to
 * the event's limit and signal. Running the program ourselves would lack its
 * guard against recursion.
 */
#include <linux/trace_events.h>

#include <zenpmu/bpf.h>
#include <zenpmu/compat.h>
#include <zenpmu/drain.h>
#include <zenpmu/parent.h>

struct zenpmu_bpf_sample {
	struct perf_sample_data data;
	bool passed;
};

/* The drain calls the core's handler directly, so this follows only a program. */
static void zenpmu_bpf_passed(struct perf_event *event,
			      struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	container_of(data, struct zenpmu_bpf_sample, data)->passed = true;
	zenpmu_event(event)->parent->output(event, data, regs);
}

void zenpmu_bpf_prepare(struct perf_event *event)
{
	if (!ZENPMU_BPF_IN_HANDLER)
		return;
	zenpmu_event(event)->parent->output = event->overflow_handler;
	event->overflow_handler = zenpmu_bpf_passed;
}

void zenpmu_bpf_call_handler(struct perf_event *event, u64 weight,
			     struct pt_regs *regs)
{
	perf_overflow_handler_t handler = READ_ONCE(event->overflow_handler);
	u64 begin = zenpmu_drain_bypass_begin(event);
	struct zenpmu_bpf_sample sample = {};

	perf_sample_data_init(&sample.data, 0, weight);
	handler(event, &sample.data, regs);
	zenpmu_drain_bypass_end(event, begin, weight, !sample.passed);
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

/* Such a kernel cannot attach a program in the first place. */
static void zenpmu_bpf_run_as_tracepoint(struct perf_event *event, u64 weight,
					 struct pt_regs *regs)
{
}

#endif

bool zenpmu_bpf_deliver(struct perf_event *event, u64 weight,
			struct pt_regs *regs)
{
	unsigned int pending_kill = event->pending_kill;
	u64 begin = zenpmu_drain_bypass_begin(event);
	bool filtered;

	/*
	 * The core tells us nothing, but leaves two traces. It counts an
	 * interrupt unless it skipped the event, as it does while the PMU is
	 * disabled, and it prepares a signal if the program let the sample by.
	 */
	event->hw.interrupts = 0;
	event->pending_kill = 0;
	/* It divides by the weight, and an injected sample has none. */
	zenpmu_bpf_run_as_tracepoint(event, max(weight, 1ULL), regs);
	filtered = !event->pending_kill;
	if (filtered)
		event->pending_kill = pending_kill;

	if (!event->hw.interrupts)
		return false;
	zenpmu_drain_bypass_end(event, begin, weight, filtered);
	return true;
}
