/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a queued sample keeps of the moment of its overflow, and how that
 * becomes a sample again. It holds values only, never a task or a child event.
 */
#ifndef ZENPMU_CAPTURE_H
#define ZENPMU_CAPTURE_H

#include <linux/perf_event.h>

#include <zenpmu/queue.h>

/* What is settled when an event is opened. */
struct zenpmu_layout {
	u64 type;		/* attr.sample_type */
	struct pid_namespace *ns;	/* the opener's; the event holds it */
	u32 max_frames;		/* in a call chain, with its markers */
	u32 max_words;		/* of an entry's payload */
	u32 intr_regs_bytes;	/* in a record */
	u32 user_regs_bytes;	/* in a record that has user registers */
	/* Bytes of a record beyond the fields that the core has sized. */
	u32 replay_bytes;	/* a queued one, less frames and user registers */
	u32 live_bytes;		/* at most, when it is emitted at once */
	/* For the unwinder. */
	u16 max_stack;
	bool no_kernel_frames, no_user_frames;
};

/* The start of every payload. */
struct zenpmu_moment {
	u64 ip;
	u64 time;
	u32 pid, tid;
	u32 cpu;
	u16 cs;
	u16 user_abi;	/* of the user registers that follow, if any do */
};

static inline u32 zenpmu_fixed_bytes(const struct perf_event *event)
{
	return sizeof(struct perf_event_header) + event->header_size +
	       event->id_header_size;
}

/* Where the current task last entered the kernel; NULL if it lives there. */
struct pt_regs *zenpmu_entry_regs(void);

/* Returns whether @event's samples can be replayed. */
bool zenpmu_layout_init(struct zenpmu_layout *layout,
			const struct perf_event *event);

/* Sleeps. Release it with perf_event_release_kernel(). */
struct perf_event *zenpmu_unwinder_create(const struct zenpmu_layout *layout);

/* NMI-safe; interrupts must be off. Returns whether @q took the sample. */
bool zenpmu_capture(struct zenpmu_queue *q, const struct zenpmu_layout *layout,
		    struct perf_event *unwinder, struct perf_event *event,
		    u64 weight, struct pt_regs *regs);

/* Presets @data and @regs from @payload, into which they then point. */
void zenpmu_restore(const struct zenpmu_layout *layout, u64 *payload,
		    struct perf_sample_data *data, struct pt_regs *regs);

#endif
