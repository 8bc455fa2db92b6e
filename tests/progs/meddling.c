// SPDX-License-Identifier: GPL-2.0
/* What goes wrong underneath open events is noticed, said and put right. */
#include <err.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/counting.h"
#include "lib/host.h"
#include "lib/kmsg.h"
#include "lib/kvm.h"
#include "lib/model.h"
#include "lib/registers.h"
#include "lib/sampler.h"

/* It tries counters that stand still once a second. */
#define NOTICE_MS	1500
#define SOME_WORK	5000000
#define WRITE_MSR	"/sys/kernel/tracing/events/msr/write_msr"

struct victims {
	int counter;
	struct sampler sampler;
	uint64_t repaired;
};

static struct victims start_victims(void)
{
	struct perf_event_attr attr = usual_attr();
	struct victims victims;

	sleep_ms(MUTED_MS);
	kmsg_count("");
	victims.repaired = ledger("repaired");
	attr.exclude_guest = 1;
	victims.sampler = sampler_open(&attr, -1, 0, 1, ROOMY_PAGES);
	event_enable(victims.sampler.fd);
	attr.sample_period = 0;
	victims.counter = event_start(attr, -1, 0);
	spin(SOME_WORK);
	return victims;
}

static void close_victims(struct victims *victims)
{
	close(victims->counter);
	sampler_close(&victims->sampler);
}

static void check_said(const struct victims *victims, const char *name,
		       const char *reason)
{
	bool booked = wait_until(NOTICE_MS,
				 ledger("repaired") > victims->repaired);

	check(booked && kmsg_count(reason) == 1,
	      "%s: the ledger shows it, and one line says '%s'", name, reason);
}

static void check_back_to_work(struct victims *victims, const char *name)
{
	uint64_t samples;

	sleep_ms(NOTICE_MS);
	samples = sampler_collect(&victims->sampler);
	check(counts_truly(victims->counter, SOME_WORK), "%s: counting goes on",
	      name);
	check_within(SOME_WORK / usual_period(),
		     sampler_collect(&victims->sampler) - samples, 3,
		     "%s: and so does sampling", name);
	close_victims(victims);
}

/* As likwid or a careless wrmsr would. */
static void count_something_else(void)
{
	for (unsigned int i = 0; i < hardware_counters(); i++) {
		uint64_t control = read_control(0, i);

		if (control)
			write_control(0, i, control ^ EV_INSTRUCTIONS ^ EV_OPS);
	}
}

static void foreign_write(void)
{
	struct victims victims = start_victims();

	count_something_else();
	check_said(&victims, "a rewrite", "rewritten a control register");
	check_back_to_work(&victims, "a rewrite");

	victims = start_victims();
	count_something_else();
	close_victims(&victims);
	check_said(&victims, "a rewrite just before the close",
		   "rewritten a control register");
}

/* It is on the check's clock, and expires before the check's slack does. */
static void timer_in_the_way(void)
{
	struct itimerspec in_a_minute = { .it_value.tv_sec = 60 };
	int timer = timerfd_create(CLOCK_BOOTTIME, 0);
	struct victims victims = start_victims();

	if (timerfd_settime(timer, 0, &in_a_minute, NULL))
		err(1, "timerfd_settime");
	count_something_else();
	check_said(&victims, "a rewrite behind another timer",
		   "rewritten a control register");
	close_victims(&victims);
	close(timer);
}

static void rdpmc_granted(void)
{
	struct victims victims = start_victims();

	write_file(RDPMC_SETTING, "2");
	check_said(&victims, "RDPMC for all", "was given RDPMC");
	check_back_to_work(&victims, "RDPMC for all");
	write_file(RDPMC_SETTING, "1");
	check_eq(1, ledger("repaired") - victims.repaired,
		 "RDPMC for all: one repair is enough");
}

static void shell(const char *command)
{
	if (system(command))
		errx(1, "'%s' failed", command);
}

/* Some kernels switch SVM on when kvm_amd loads, and some for its first guest. */
static void svm_switched(void)
{
	struct victims victims = start_victims();
	int vm;

	shell("modprobe kvm_amd");
	vm = create_vm();
	check_said(&victims, "SVM on", "SVM was switched");
	check_back_to_work(&victims, "SVM on");

	victims = start_victims();
	close(vm);
	shell("modprobe -r kvm_amd");
	check_said(&victims, "SVM off", "SVM was switched");
	check_back_to_work(&victims, "SVM off");
}

static void fail_for_a_while(enum model_dead how, const char *reason)
{
	const char *name = model_setting_info(MODEL_DEAD)->words[how];
	struct victims victims = start_victims();

	model_set(MODEL_DEAD, how);
	spin(SOME_WORK);
	sleep_ms(NOTICE_MS);
	check_said(&victims, name, reason);
	model_set(MODEL_DEAD, MODEL_ALIVE);
	check_back_to_work(&victims, name);
}

/* A guest is migrated, or its host takes the counters for itself. */
static void pmu_fails(void)
{
	fail_for_a_while(MODEL_DEAD_FROZEN, "do not count");
	fail_for_a_while(MODEL_DEAD_ZERO, "do not store");
	fail_for_a_while(MODEL_DEAD_FAULT, "registers fault");
	fail_for_a_while(MODEL_DEAD_RDPMC, "RDPMC faults");
}

/* At hardly any check is this event on its counter. */
static void fails_under_sleeper(void)
{
	uint64_t repaired = ledger("repaired");
	int fd = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);

	model_set(MODEL_DEAD, MODEL_DEAD_FROZEN);
	for (int ms = 0; ms < NOTICE_MS; ms += 30)
		sleep_ms(30);
	model_set(MODEL_DEAD, MODEL_ALIVE);
	check(ledger("repaired") > repaired,
	      "counters that stop under a sleepy task are noticed");
	close(fd);
}

static void svm_bits_vanish(void)
{
	struct victims victims;
	int vm;

	shell("modprobe kvm_amd");
	vm = create_vm();
	victims = start_victims();
	model_set(MODEL_SVM_BITS, MODEL_SVM_BITS_FAULT);
	event_disable(victims.sampler.fd);
	event_enable(victims.sampler.fd);
	check_back_to_work(&victims, "HostOnly faults");
	check_eq(1, ledger("repaired") - victims.repaired,
		 "HostOnly faults: one repair is enough");
	model_set(MODEL_SVM_BITS, MODEL_SVM_BITS_STORED);
	close(vm);
	shell("modprobe -r kvm_amd");
}

static void merely_idle(void)
{
	struct victims victims = start_victims();

	sleep_ms(3 * NOTICE_MS);
	check(ledger("repaired") == victims.repaired && !kmsg_count("zenpmu"),
	      "counters with nothing to count raise no alarm");
	check_back_to_work(&victims, "idle");
}

/* Idle counters are tried, and each register write of that reads the group. */
static void read_during_trial(void)
{
	struct perf_event_attr attr =
		sampling_attr("tracepoint", read_number(WRITE_MSR, "id"), 1);
	int leader, fds[GROUP_MAX];
	struct record sample;
	uint64_t highest = 0;
	struct ring *ring;

	attr.sample_type |= PERF_SAMPLE_READ;
	attr.read_format |= PERF_FORMAT_GROUP;
	leader = event_open(&attr, -1, 0, -1);
	ring = ring_map(leader, ROOMY_PAGES);
	for (unsigned int i = 0; i < hardware_counters(); i++)
		fds[i] = sibling_open(user_attr(distinct_events[i]), -1, 0,
				      leader);
	event_enable(leader);
	sleep_ms(2 * NOTICE_MS);
	event_disable(leader);
	while (ring_next(ring, &sample))
		for (unsigned int i = 1; i < sample.read.nr; i++)
			highest = MAX(highest, sample.read.value[i]);
	check_range(1, SOME_WORK, highest,
		    "a read during the self-test does not show its pattern");
	group_close(fds, hardware_counters());
	ring_unmap(ring);
	close(leader);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "foreign_write", foreign_write },
		{ "timer_in_the_way", timer_in_the_way },
		{ "rdpmc_granted", rdpmc_granted },
		{ "svm_switched", svm_switched },
		{ "pmu_fails", pmu_fails },
		{ "fails_under_sleeper", fails_under_sleeper },
		{ "svm_bits_vanish", svm_bits_vanish },
		{ "merely_idle", merely_idle },
		{ "read_during_trial", read_during_trial },
	};

	pin_to_cpu(0);
	outrank_other_tasks();
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
