// SPDX-License-Identifier: GPL-2.0
/* The PMU model's registers with no driver, through /dev/cpu/0/msr. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/child.h"
#include "lib/event.h"
#include "lib/model.h"
#include "lib/work.h"

#define BIT(n)		(1ULL << (n))

/* Every profile has the legacy addresses. */
#define CTL(n)		(0xc0010000 + (n))
#define CTR(n)		(0xc0010004 + (n))
#define CORE_CTR(n)	(0xc0010201 + 2 * (n))
#define STATUS		0xc0000300
#define GLOBAL_CTL	0xc0000301
#define STATUS_CLR	0xc0000302
#define STATUS_SET	0xc0000303
#define EFER		0xc0000080
#define EFER_SVME	BIT(12)

#define USR		BIT(16)
#define OS		BIT(17)
#define EDGE		BIT(18)
#define INT		BIT(20)
#define EN		BIT(22)
#define INV		BIT(23)
#define CMASK(n)	((uint64_t)(n) << 24)
#define GUEST_ONLY	BIT(40)
#define HOST_ONLY	BIT(41)
#define MERGE		0xf000000ffULL
#define LOOP		(EV_INSTRUCTIONS | USR)

#define WORK		1000000
/* An allowance for the user instructions around the loop. */
#define SLACK		500

static bool core, v2;
static int device;

static bool exists(uint32_t msr)
{
	uint64_t value;

	return pread(device, &value, sizeof(value), msr) == sizeof(value);
}

static uint64_t rdmsr(uint32_t msr)
{
	uint64_t value;

	if (pread(device, &value, sizeof(value), msr) != sizeof(value))
		err(1, "reading MSR %#x", msr);
	return value;
}

static void wrmsr(uint32_t msr, uint64_t value)
{
	if (pwrite(device, &value, sizeof(value), msr) != sizeof(value))
		err(1, "writing MSR %#x", msr);
}

static uint64_t rdpmc(uint32_t index)
{
	return __builtin_ia32_rdpmc(index);
}

static bool rdpmc_faults(uint32_t index)
{
	pid_t child = fork();

	if (!child) {
		rdpmc(index);
		_exit(0);
	}
	return wait_child(child) == 128 + SIGSEGV;
}

/* What counter 0 holds after WORK instructions. */
static uint64_t run_from(uint64_t start, uint64_t ctl)
{
	wrmsr(CTR(0), start);
	wrmsr(CTL(0), ctl | EN);
	spin(WORK);
	wrmsr(CTL(0), 0);
	return rdmsr(CTR(0));
}

static void check_counts(uint64_t ctl, int64_t expected, const char *name)
{
	check_range(expected, expected ? expected + SLACK : 0, run_from(0, ctl),
		    "%s", name);
}

static void storage(void)
{
	check(exists(CORE_CTR(5)) == core && exists(STATUS) == v2,
	      "the profile's MSRs exist, and the others fault");
	wrmsr(CTL(2), ~EN);
	check_eq(0x30fffdfffffULL & ~EN, rdmsr(CTL(2)),
		 "reserved control bits are dropped");
	wrmsr(CTL(2), 0);
	wrmsr(core ? CORE_CTR(2) : CTR(2), ~0ULL);
	check_eq(BIT(48) - 1, rdmsr(CTR(2)),
		 "a counter has 48 bits, under either name");
	check_eq(BIT(48) - 1, rdpmc(2), "RDPMC reads the same");
	check(rdpmc_faults(core ? 6 : 4), "RDPMC faults past the last counter");
}

static void gates(void)
{
	uint64_t efer = rdmsr(EFER);

	check_counts(LOOP, WORK, "USR counts the loop");
	check_range(1, WORK / 4, run_from(0, EV_INSTRUCTIONS | OS),
		    "OS counts only the kernel");
	check_counts(EV_INSTRUCTIONS, 0, "neither counts nothing");
	check_counts(0x0fe | USR, 0, "an unknown event counts nothing");
	check_counts(LOOP | HOST_ONLY, 0, "HostOnly stops while SVM is off");
	wrmsr(EFER, efer | EFER_SVME);
	check_counts(LOOP | HOST_ONLY, WORK, "HostOnly counts while SVM is on");
	check_counts(LOOP | GUEST_ONLY, 0, "GuestOnly leaves out the host");
	wrmsr(EFER, efer);
}

static void wraps(void)
{
	check_range(WORK - 10, WORK + SLACK, run_from(BIT(48) - 10, LOOP),
		    "a counter goes on past its wrap");

	wrmsr(CTR(0), 0);
	wrmsr(CTL(0), LOOP | EN);
	model_jump(BIT(47), MODEL_THIS_CPU);
	wrmsr(CTL(0), 0);
	model_jump(BIT(40), MODEL_THIS_CPU);
	check_range(BIT(47), BIT(47) + SLACK, rdmsr(CTR(0)),
		    "a jump moves a counter, while it runs");

	wrmsr(CTR(0), 0);
	wrmsr(CTL(0), EV_CYCLES | USR | EN);
	model_set(MODEL_COST_RDPMC, 50000);
	rdpmc(0);
	model_set(MODEL_COST_RDPMC, 0);
	wrmsr(CTL(0), 0);
	check_range(50000, 50000 + SLACK, rdmsr(CTR(0)),
		    "an access costs the cycles that were set");
}

static void pairs(void)
{
	uint64_t flops = model_events(EV_ALL_FLOPS, WORK);

	check_range(1, flops * 3 / 4, run_from(0, EV_ALL_FLOPS | USR),
		    "FLOPs are undercounted without a pair");
	wrmsr(CTL(1), MERGE | EN);
	wrmsr(CTR(1), 0x12344);
	check_eq(0x2344, rdmsr(CTR(1)), "Merge leaves the odd counter 16 bits");
	check_range(flops - 1, flops + SLACK,
		    run_from(BIT(48) - 1, EV_ALL_FLOPS | USR) - (0x2345ULL << 48),
		    "a pair counts them all, in 64 bits");
	wrmsr(CTL(1), 0);
}

static void global(void)
{
	wrmsr(STATUS_CLR, ~0ULL);
	run_from(BIT(48) - 10, LOOP);
	wrmsr(STATUS, 0);
	check_eq(1, rdmsr(STATUS), "a wrap sets a status bit, which stays");
	wrmsr(STATUS_SET, 4);
	wrmsr(STATUS_CLR, 1);
	check_eq(4, rdmsr(STATUS), "SET and CLR change single bits");
	wrmsr(STATUS_CLR, ~0ULL);
	model_set(MODEL_STATUS_JUNK, BIT(58));
	check_eq(BIT(58), rdmsr(STATUS), "status_junk shows");
	model_set(MODEL_STATUS_JUNK, 0);

	wrmsr(CTL(1), MERGE | EN);
	wrmsr(CTR(1), 0xfffe);
	run_from(BIT(48) - 10, EV_ALL_FLOPS | USR);
	check_eq(0, rdmsr(STATUS), "a pair does not overflow at 48 bits");
	run_from(BIT(48) - 10, EV_ALL_FLOPS | USR);
	check_eq(1, rdmsr(STATUS), "a pair overflows at 64 bits");
	wrmsr(CTL(1), 0);

	wrmsr(GLOBAL_CTL, 0x3e);
	check_counts(LOOP, 0, "GLOBAL_CTL stops a counter");
	wrmsr(GLOBAL_CTL, 0x3f);
}

static void failures(void)
{
	model_set(MODEL_DEAD, MODEL_DEAD_ZERO);
	check_eq(0, run_from(7, LOOP), "dead=zero reads as zero");
	model_set(MODEL_DEAD, MODEL_DEAD_FROZEN);
	check_eq(7, run_from(7, LOOP), "dead=frozen stores, and never counts");
	model_set(MODEL_DEAD, MODEL_DEAD_FAULT);
	check(!exists(CTL(0)), "dead=fault faults");
	model_set(MODEL_DEAD, MODEL_DEAD_RDPMC);
	check(exists(CTL(0)) && rdpmc_faults(0), "dead=rdpmc faults on RDPMC");
	model_set(MODEL_DEAD, MODEL_ALIVE);
}

static bool write_faults(uint32_t msr, uint64_t value)
{
	return pwrite(device, &value, sizeof(value), msr) < 0;
}

static void hypervisors(void)
{
	model_set(MODEL_STRICT, 1);
	check(write_faults(CTL(0), BIT(21)) && write_faults(CTR(0), BIT(48)) &&
	      !write_faults(CTL(0), HOST_ONLY), "strict faults on reserved bits");
	model_set(MODEL_STRICT, 0);
	model_set(MODEL_SVM_BITS, MODEL_SVM_BITS_FAULT);
	check(write_faults(CTL(0), HOST_ONLY), "svm_bits=fault faults on them");
	model_set(MODEL_SVM_BITS, MODEL_SVM_BITS_DROPPED);
	check_counts(LOOP | GUEST_ONLY, WORK, "svm_bits=dropped ignores them");
	model_set(MODEL_SVM_BITS, MODEL_SVM_BITS_STORED);
}

static void inaccuracies(void)
{
	uint64_t smm = model_tally(MODEL_SMM, 0), start = now_ns(), count;

	/* The SMI's length is drawn, and must not depend on earlier draws. */
	model_set(MODEL_SEED, 1);
	model_set(MODEL_SMI_LENGTH, 100 * WORK);
	wrmsr(CTR(0), 0);
	wrmsr(CTL(0), LOOP | EN);
	model_set(MODEL_SMI_ONE_IN, 1);
	count = rdpmc(0);
	model_set(MODEL_SMI_ONE_IN, 0);
	wrmsr(CTL(0), 0);
	smm = model_tally(MODEL_SMM, 0) - smm;
	check(smm > WORK && count - smm < SLACK && now_ns() - start > smm,
	      "an SMI adds counts and time");

	model_set(MODEL_OVERCOUNT, 100);
	check_counts(LOOP, WORK + WORK / 10 - 1, "overcount adds its share");
	model_set(MODEL_OVERCOUNT, 0);
}

/* How much @tally grows in @action, with @setting at @value. */
static uint64_t effect_of(enum model_setting setting, uint64_t value,
			  void (*action)(void), enum model_tally tally)
{
	uint64_t before = model_tally(tally, 0);

	model_set(setting, value);
	action();
	model_set(setting, 0);
	return model_tally(tally, 0) - before;
}

static void wrap_twice(void)
{
	if (v2)
		wrmsr(STATUS_CLR, ~0ULL);
	for (int i = 0; i < 2; i++)
		run_from(BIT(48) - 10, LOOP | INT);
}

static void clear_by_hand(void)
{
	wrmsr(CTL(0), INT);
	wrmsr(CTR(0), 0);
	wrmsr(CTL(0), 0);
}

/* Every interrupt is still on its way when this returns, unless hastened. */
static uint64_t fate_of_two(enum model_setting setting, enum model_tally tally)
{
	uint64_t effect;

	model_set(MODEL_SKID, 100 * WORK);
	effect = effect_of(setting, 1, wrap_twice, tally);
	effect_of(MODEL_HASTEN_ONE_IN, 1, clear_by_hand, tally);
	model_set(MODEL_SKID, 0);
	return effect;
}

/* With LVTPC masked, an interrupt that arrives is tallied as lost. */
static void interrupts(void)
{
	model_dirty(MODEL_THIS_CPU);
	for (int n = 0; n < 4; n++)
		wrmsr(CTL(n), 0);
	if (v2)
		wrmsr(GLOBAL_CTL, 0x3f);
	check_eq(2, effect_of(MODEL_SKID, 0, wrap_twice, MODEL_LOST),
		 "a dirty start masks LVTPC");
	check_eq(0, fate_of_two(MODEL_SEED, MODEL_LOST), "skid holds them up");
	check_eq(2, fate_of_two(MODEL_HASTEN_ONE_IN, MODEL_LOST),
		 "hasten_one_in brings them in at an access");
	check_eq(2, fate_of_two(MODEL_LOSE_ONE_IN, MODEL_LOST),
		 "lose_one_in loses them");
	check_eq(1, fate_of_two(MODEL_COALESCE, MODEL_LOST),
		 "coalesce makes one of two");
	check_eq(2, fate_of_two(MODEL_STOP_CANCELS, MODEL_LOST),
		 "stop_cancels calls them back");
	check_eq(v2, fate_of_two(MODEL_STATUS_BLOCKS, MODEL_LOST),
		 "status_blocks holds back the second, with PerfMonV2");
	check(effect_of(MODEL_WRITE_RAISES, 1, clear_by_hand, MODEL_OVERFLOWS) &&
	      !effect_of(MODEL_WRITE_RAISES, 0, clear_by_hand, MODEL_OVERFLOWS),
	      "write_raises makes an overflow of a write");
}

static void readings(void)
{
	wrmsr(CTL(1), MERGE);
	wrmsr(CTR(1), 7);
	model_set(MODEL_MERGED_ODD, MODEL_ODD_READS_ZERO);
	check_eq(0, rdmsr(CTR(1)), "merged_odd=zero reads as zero");
	model_set(MODEL_MERGED_ODD, MODEL_ODD_READS_JUNK);
	check(rdmsr(CTR(1)) != rdmsr(CTR(1)), "merged_odd=junk as anything");
	model_set(MODEL_MERGED_ODD, MODEL_ODD_READS_UPPER);
	wrmsr(CTL(1), 0);
	model_set(MODEL_HIDDEN_MSRS, 1);
	check(exists(CORE_CTR(5)), "hidden_msrs makes all six counters answer");
	model_set(MODEL_HIDDEN_MSRS, 0);
}

static int64_t rate(uint64_t config)
{
	return model_events(config, MODEL_RATE_UNIT);
}

static void thresholds(void)
{
	int64_t busy = rate(EV_OPS | CMASK(1)), sum = 0;

	for (int cmask = 1; cmask <= 15; cmask++)
		sum += rate(EV_OPS | CMASK(cmask));
	check_range(rate(EV_OPS) - 15, rate(EV_OPS) + 15, sum,
		    "the cycles at each CMASK add up to the events");
	check_eq(rate(EV_CYCLES) - busy, rate(EV_OPS | CMASK(1) | INV),
		 "INV counts the other cycles");
	check_range(1, rate(EV_CYCLES) - busy, rate(EV_OPS | CMASK(1) | EDGE),
		    "edge counts no more than the gaps between them");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "storage", storage },
		{ "gates", gates },
		{ "wraps", wraps },
		{ "pairs", pairs },
		{ "global", global },
		{ "failures", failures },
		{ "thresholds", thresholds },
		{ "hypervisors", hypervisors },
		{ "inaccuracies", inaccuracies },
		{ "readings", readings },
		{ "interrupts", interrupts },
	};
	uint64_t global_ctl = 0;
	int status;

	core = model_get(MODEL_PMU) >= MODEL_PMU_CORE;
	v2 = model_get(MODEL_PMU) == MODEL_PMU_V2;
	pin_to_cpu(0);
	/* A raw counter would count a worker that came in between. */
	outrank_other_tasks();
	device = open("/dev/cpu/0/msr", O_RDWR);
	if (device < 0)
		err(1, "/dev/cpu/0/msr");

	if (v2) {
		global_ctl = rdmsr(GLOBAL_CTL);
		wrmsr(GLOBAL_CTL, 0x3f);
	}
	status = run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
	if (v2) {
		wrmsr(STATUS_CLR, ~0ULL);
		wrmsr(GLOBAL_CTL, global_ctl);
	}
	return status;
}
