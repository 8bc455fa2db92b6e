// SPDX-License-Identifier: GPL-2.0
/* Events that name cpu, under adopt=all. It switches the setting itself. */
#include <err.h>
#include <errno.h>
#include <linux/kvm.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/kvm.h"
#include "lib/ring.h"

#define INSTRUCTIONS	10000000
#define GUEST_WORK	2000000
#define MSR_CONTROL	0xc0010000
#define MSR_COUNTER	0xc0010004
#define ENABLED		0x430000	/* in both rings */
/* Each list of generic events with one id too many, and then these. */
#define NR_HARDWARE	(PERF_COUNT_HW_MAX + 1)
#define NR_CACHE	((PERF_COUNT_HW_CACHE_MAX + 1) * 4 * 3)
#define NR_EVENTS	(NR_HARDWARE + NR_CACHE + ARRAY_SIZE(oddities))

static const struct perf_event_attr oddities[] = {
	/* The form that names the PMU in config's upper half. */
	{ .config = (uint64_t)PERF_TYPE_RAW << PERF_PMU_TYPE_SHIFT |
		    PERF_COUNT_HW_INSTRUCTIONS },
	/* A whole control value, as libpfm passes it. */
	{ .type = PERF_TYPE_RAW, .config = 0x530000 | EV_BRANCHES },
	{ .type = PERF_TYPE_RAW, .config = EV_OPS, .config1 = ~0ULL,
	  .config2 = 1 },
};

static void set_adopt(const char *setting)
{
	write_file(PARAMETERS "adopt", setting);
	if (!live_settles())
		errx(1, "the driver does not let go");
}

static struct perf_event_attr attr_at(unsigned int index)
{
	struct perf_event_attr attr = counting_attr("cpu", index);
	unsigned int cache = index - NR_HARDWARE;

	attr.exclude_kernel = 1;
	attr.type = PERF_TYPE_HARDWARE;
	if (index >= NR_HARDWARE + NR_CACHE) {
		const struct perf_event_attr *odd = &oddities[cache - NR_CACHE];

		attr.type = odd->type;
		attr.config = odd->config;
		attr.config1 = odd->config1;
		attr.config2 = odd->config2;
	} else if (index >= NR_HARDWARE) {
		attr.type = PERF_TYPE_HW_CACHE;
		attr.config = cache / 12 | cache / 3 % 4 << 8 | cache % 3 << 16;
	}
	return attr;
}

/* Its count, or the negative errno of its open. */
static int64_t try_counting(unsigned int index, unsigned int *on_zenpmu)
{
	int fd = sibling_try_open(attr_at(index), 0, -1, -1);
	int64_t count;

	if (fd < 0)
		return -errno;
	*on_zenpmu += live("counters") && event_has(event_id(fd), "mode=own");
	count = gain_over(fd, INSTRUCTIONS).value[0];
	close(fd);
	return count;
}

static int start_plain(void)
{
	struct perf_event_attr attr = counting_attr("cpu", EV_INSTRUCTIONS);

	attr.exclude_kernel = 1;
	return event_start(attr, 0, -1);
}

static void encodings(void)
{
	unsigned int opened = 0, on_zenpmu = 0, wrong = 0;
	int64_t on_cpu[NR_EVENTS], count;
	int holder;

	set_adopt("none");
	for (unsigned int i = 0; i < NR_EVENTS; i++) {
		on_cpu[i] = try_counting(i, &on_zenpmu);
		opened += on_cpu[i] > 0;
	}

	/* With this open, cpu cannot answer in zenpmu's place. */
	set_adopt("all");
	holder = start_plain();
	for (unsigned int i = 0; i < NR_EVENTS; i++) {
		count = try_counting(i, &on_zenpmu);
		/* The loop is all but the same, and a rare event may be off by one. */
		if (count == on_cpu[i] ||
		    (count > 0 && llabs(count - on_cpu[i]) <= 1 + count / 1000))
			continue;
		diag("event %u: %ld on cpu, %ld on zenpmu", i, on_cpu[i], count);
		wrong++;
	}
	close(holder);
	check(opened >= 20 && on_zenpmu == opened,
	      "each event that cpu counts runs on zenpmu's counters");
	check_eq(0, wrong, "every generic id gives cpu's count, or its errno");
}

static void older_events(void)
{
	struct perf_event_attr attr = sampling_attr("cpu", EV_CYCLES, WORK);
	int older, newer, sampler;

	set_adopt("none");
	older = start_plain();
	set_adopt("all");
	newer = start_plain();
	sampler = event_start(attr, 0, -1);
	check(!live("reserved") && counts_truly(newer, INSTRUCTIONS),
	      "beside an older event of cpu, a new one counts there too");
	check(event_has(event_id(sampler), "mode=adopt"),
	      "and a sampler is adopted");
	close(sampler);
	close(newer);
	close(older);

	older = start_plain();
	check(event_has(event_id(older), "mode=own"),
	      "once they are gone, zenpmu takes over");
	write_file(PARAMETERS "adopt", "none");
	newer = start_plain();
	check(counts_truly(newer, INSTRUCTIONS),
	      "back at none, nobody gets EBUSY while zenpmu has the counters");
	close(newer);
	close(older);
	newer = start_plain();
	check_eq(0, live("reserved"), "and then they go back to cpu");
	close(newer);
}

static void fallbacks(void)
{
	struct perf_event_attr attr = sampling_attr("cpu", EV_CYCLES, WORK);
	uint64_t unserved = ledger("unserved");
	struct ring *ring;
	int fd;

	set_adopt("all");
	fd = start_plain();
	ring = ring_map(fd, 1);
	check(!ring->control->cap_user_rdpmc && !ring->control->index,
	      "a mapping says that RDPMC is not to be had");

	attr.precise_ip = 1;
	check_errno(EOPNOTSUPP, event_try_open(&attr, 0, -1, -1, 0),
		    "a precise event gets cpu's answer where there is no IBS");
	attr.precise_ip = 0;
	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	check_errno(EOPNOTSUPP, event_try_open(&attr, 0, -1, -1, 0),
		    "a branch stack is refused while zenpmu has the counters");
	check_eq(1, ledger("unserved") - unserved, "and the ledger says so");
	ring_unmap(ring);
	close(fd);

	close(event_try_open(&attr, 0, -1, -1, 0));
	check_eq(1, ledger("unserved") - unserved,
		 "while they are free, cpu is asked");
}

/* KVM takes these for the guest's own RDMSR and WRMSR. */
static uint64_t guest_msr(int vcpu, unsigned long request, uint32_t index,
			  uint64_t value)
{
	struct kvm_msrs *msrs = alloca(sizeof(*msrs) + sizeof(*msrs->entries));

	msrs->nmsrs = 1;
	msrs->entries[0] = (struct kvm_msr_entry){ .index = index, .data = value };
	if (kvm_call(vcpu, request, msrs) != 1)
		errx(1, "KVM refuses MSR %#x", index);
	return msrs->entries[0].data;
}

static struct {
	uint64_t count, events;
} *seen;

static void count_in_guest(void)
{
	int vcpu = create_guest();

	guest_msr(vcpu, KVM_SET_MSRS, MSR_CONTROL, ENABLED | EV_INSTRUCTIONS);
	run_guest(vcpu, GUEST_WORK);
	seen->count = guest_msr(vcpu, KVM_GET_MSRS, MSR_COUNTER, 0);
	seen->events = live("events");
}

static void kvm_pmu(void)
{
	static const char *const settings[] = { "none", "samples", "all" };

	seen = shared_memory(sizeof(*seen));
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		set_adopt(settings[i]);
		run_child(count_in_guest);
		check_within(GUEST_WORK, seen->count, 1,
			     "%s: a guest's PMU counts the guest", settings[i]);
		check_eq(!strcmp(settings[i], "all"), seen->events,
			 "%s: it is zenpmu's event only under all", settings[i]);
	}
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "encodings", encodings },
		{ "older_events", older_events },
		{ "fallbacks", fallbacks },
		{ "kvm_pmu", kvm_pmu },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
