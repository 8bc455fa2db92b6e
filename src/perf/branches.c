// SPDX-License-Identifier: GPL-2.0
/*
 * The hardware filters branches by their target, so a stack of user branches has
 * the kernel's SYSRET or IRET as a source, and older kernels pass that on. And a
 * CPU has one filter, that of the event added last, so another user's event can
 * let in any branch.
 *
 * Such an address becomes 0. Were its entry left out, a reader would take the
 * code between its neighbours for a run with no branch in it.
 */
#include <zenpmu/branches.h>
#include <zenpmu/compat.h>
#include <zenpmu/drain.h>
#include <zenpmu/sample.h>

/* That of the in-tree driver's buffer. */
#define MAX_ENTRIES	32

static u64 zenpmu_branches_if_user(u64 address)
{
	return (s64)address < 0 ? 0 : address;
}

/* On a copy: the driver gives the same buffer to each event of this NMI. */
void zenpmu_branches_overflow(struct perf_event *event,
			      struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	u64 room[2 + 3 * MAX_ENTRIES] __uninitialized;
	struct perf_branch_stack *copy = (void *)room;
	struct perf_branch_entry *entry;

	static_assert(sizeof(room) ==
		      sizeof(*copy) + MAX_ENTRIES * sizeof(*entry));
	if (data->sample_flags & PERF_SAMPLE_BRANCH_STACK && data->br_stack) {
		/* The core has sized the record, so it cannot be cut. */
		if (data->br_stack->nr > MAX_ENTRIES) {
			zenpmu_drain_skip(event, 1);
			return;
		}
		memcpy(room, data->br_stack,
		       struct_size(copy, entries, data->br_stack->nr));
		for (entry = copy->entries; entry < copy->entries + copy->nr; entry++) {
			entry->from = zenpmu_branches_if_user(entry->from);
			entry->to = zenpmu_branches_if_user(entry->to);
		}
		data->br_stack = copy;
	}
	zenpmu_drain_overflow(event, data, zenpmu_sample_regs(event, regs));
}
