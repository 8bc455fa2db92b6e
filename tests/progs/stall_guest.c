// SPDX-License-Identifier: GPL-2.0
/* A stall on a CPU that a KVM guest keeps busy, before, during and after it. */
#include "lib/books.h"
#include "lib/check.h"
#include "lib/kvm.h"
#include "lib/stall.h"
#include "lib/work.h"

static uint64_t of_guest, mislabelled;

static void note_mode(const struct record *sample)
{
	unsigned int mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool labelled = mode == PERF_RECORD_MISC_GUEST_KERNEL ||
			mode == PERF_RECORD_MISC_GUEST_USER;

	of_guest += labelled;
	mislabelled += labelled != (sample->ip < GUEST_MEMORY);
}

static void be_a_vcpu(uint64_t instructions)
{
	int vcpu = create_guest();

	for (;;)
		run_guest(vcpu, instructions);
}

static bool has_read(struct stall *stall, uint64_t samples)
{
	stall_read(stall);
	return stall->sampler.seen.samples >= samples;
}

int main(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct sampler *sampler;
	struct stall stall;
	uint64_t due;

	attr.exclude_kernel = 0;
	stall = stall_open_pages(attr, SCOPE_CPU, 2);
	sampler = &stall.sampler;
	stall.inspect = note_mode;
	stall_start(&stall, be_a_vcpu, UINT32_MAX);
	wait_until(PATIENCE_MS, ledger("queued") > 2 * RINGFUL);

	due = sampler_books(sampler, "accepted");
	/* A backlog that moves on a page a tick would fall further behind. */
	check(wait_until(100 * kernel_cost(), has_read(&stall, due)),
	      "the backlog is replayed while the guest runs on");
	event_disable(sampler->fd);
	stall_catch_up(&stall);
	check_nothing_lost(&stall);
	check_range(RINGFUL, INT64_MAX, of_guest, "samples are the guest's");
	check_range(0, sampler_books(sampler, "restamped"), mislabelled,
		    "each is labelled so, or booked as restamped");
	stall_close(&stall);
	return check_status();
}
