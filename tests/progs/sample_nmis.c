// SPDX-License-Identifier: GPL-2.0
/* Overflows whose NMI is late or lost, which the PMU model arranges. */
#include <err.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/counting.h"
#include "lib/kmsg.h"
#include "lib/model.h"
#include "lib/sampler.h"

/* In instructions: far longer than a driver could wait for the NMI. */
#define LONG_DELAY	2000000
/* Longer than the in-tree driver claims NMIs for. */
#define VERY_LATE_MS	150
#define RESTARTS	10000
#define READ_TURN	20000

static uint64_t overflows(void)
{
	return model_tally(MODEL_OVERFLOWS, MODEL_ALL_CPUS);
}

static void check_tally(const char *name, struct sampler *sampler)
{
	uint64_t wraps = overflows(), accepted = ledger("accepted");

	event_enable(sampler->fd);
	for (int turn = 0; turn < 100; turn++) {
		spin_periods(2.37);
		usleep(100);
	}
	event_disable(sampler->fd);
	wraps = overflows() - wraps;

	check_range(150, INT64_MAX, wraps, "%s: the counter overflows", name);
	check_eq(wraps, ledger("accepted") - accepted,
		 "%s: accepted is the model's tally", name);
	check_eq(wraps, sampler_collect(sampler),
		 "%s: so are the samples in the ring", name);
	sampler_close(sampler);
}

static void tally(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;

	attr.exclude_kernel = 0;
	sampler = sampler_on_self(&attr);
	check_tally("a task", &sampler);
	sampler = sampler_fill_cpu(&attr, 0);
	check_tally("a CPU's group", &sampler);

	/* Now many an overflow is overtaken by a task switch. */
	model_set(MODEL_SKID, usual_period() / 2);
	sampler = sampler_on_self(&attr);
	check_tally("with skid", &sampler);
	model_set(MODEL_SKID, 0);
}

/* Leaves the sampler running, with one overflow whose NMI is far off. */
static struct sampler overflow_in_flight(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	model_set(MODEL_DELAY_NEXT, LONG_DELAY);
	event_enable(sampler.fd);
	spin_periods(1.2);
	if (ring_used(sampler.ring))
		errx(1, "the NMI was not delayed");
	return sampler;
}

static void pending_at_stop(void)
{
	struct sampler sampler = overflow_in_flight();
	struct record sample = {};

	event_disable(sampler.fd);
	check(sampler_next(&sampler, &sample),
	      "a disable delivers the pending overflow");
	check(sample.tid == (uint32_t)gettid() &&
	      sample.period == usual_period() && (int64_t)sample.ip > 0,
	      "with its task, its period and a user address");
	spin(2 * LONG_DELAY);
	check_eq(1, sampler_collect(&sampler), "its NMI adds no second sample");
	sampler_close(&sampler);

	sampler = overflow_in_flight();
	usleep(100);
	check_eq(1, sampler_collect(&sampler), "a task switch delivers it");
	spin(2 * LONG_DELAY);
	event_disable(sampler.fd);
	check_sample_per_period(&sampler, "and sampling goes on in step");
	sampler_close(&sampler);

	sampler = overflow_in_flight();
	sampler_close(&sampler);
	check_eq(1, sampler_books(&sampler, "accepted"), "a close books it");
	spin(2 * LONG_DELAY);
}

static void check_recovery(const char *name, struct sampler *sampler)
{
	uint64_t period = usual_period(), longer = 0, odd = 0, before;
	struct record sample;

	while (sampler_next(sampler, &sample)) {
		longer += sample.period > period;
		odd += sample.period % period != 0;
	}
	check(longer == 1 && !odd,
	      "%s: one sample stands for the periods that were missed", name);

	before = sampler->seen.samples;
	spin_periods(20);
	event_disable(sampler->fd);
	check_range(20, 22, sampler_collect(sampler) - before,
		    "%s: sampling goes on", name);
	check_eq(event_count(sampler->fd) / period * period,
		 sampler->seen.period, "%s: the periods add up", name);
	sampler_close(sampler);
}

static void late_nmi(void)
{
	struct sampler sampler = overflow_in_flight();

	spin(2 * LONG_DELAY);
	check_recovery("late", &sampler);
}

/* On a CPU, where no task switch comes to the rescue. */
static void lost_nmi(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_open(&attr, -1, 0, 1, ROOMY_PAGES);

	model_set(MODEL_LOSE_NEXT, 1);
	event_enable(sampler.fd);
	spin_periods(5);
	check(wait_until(5000, ring_used(sampler.ring)),
	      "lost: the driver finds the overflow by itself");
	check_recovery("lost", &sampler);
}

/* The check finds this one on an idle CPU, where no user instruction retires. */
static void lost_before_idle(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_open(&attr, -1, 0, 1, ROOMY_PAGES);
	struct record sample = {};

	model_set(MODEL_LOSE_NEXT, 1);
	event_enable(sampler.fd);
	spin_periods(5);
	usleep(300000);
	event_disable(sampler.fd);
	sampler_next(&sampler, &sample);
	check(sample.period >= 5 * usual_period() && sample.tid && sample.ip,
	      "lost: its sample is of code that counts, not of the check");
	sampler_close(&sampler);
}

/* Its next event would be the check's own, so it gets what the check interrupted. */
static void lost_with_kernel(void)
{
	struct perf_event_attr attr = usual_attr();
	struct record sample = {};
	struct sampler sampler;

	attr.exclude_kernel = 0;
	sampler = sampler_open(&attr, -1, 0, 1, ROOMY_PAGES);
	model_set(MODEL_LOSE_NEXT, 1);
	event_enable(sampler.fd);
	spin(300000000);
	event_disable(sampler.fd);
	sampler_next(&sampler, &sample);
	check(sample.period > usual_period() && (int64_t)sample.ip > 0,
	      "lost: with the kernel counted too, its sample is of the busy loop");
	sampler_close(&sampler);
}

/* The check gets no answer to its second try either. */
static void all_lost(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_open(&attr, -1, 0, 1, ROOMY_PAGES);
	uint64_t recovered = ledger("recovered");

	model_set(MODEL_LOSE_EVERY, 1);
	event_enable(sampler.fd);
	spin_periods(5);
	check(wait_until(5000, ring_used(sampler.ring)),
	      "all lost: the check takes the sample itself");
	event_disable(sampler.fd);
	model_set(MODEL_LOSE_EVERY, 0);
	sampler_collect(&sampler);
	check_periods_add_up(&sampler, "all lost: the periods add up");
	check_eq(sampler.seen.samples, ledger("recovered") - recovered,
		 "all lost: each sample is booked as recovered once");
	sampler_close(&sampler);
}

static void check_claims(const char *name)
{
	check_eq(0, kmsg_count(UNKNOWN_NMI), "%s: none of them is unknown",
		 name);
	model_foreign_nmi(MODEL_THIS_CPU);
	spin(LONG_DELAY);
	check_eq(1, kmsg_count(UNKNOWN_NMI), "%s: a foreign NMI after them is",
		 name);
}

/* The NMI lands before, in and after the stop, and after the next start. */
static void restart_often(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;

	attr.sample_period = 30000;
	sampler = sampler_on_self(&attr);
	for (unsigned int i = 0; i < RESTARTS; i++) {
		uint64_t left = attr.sample_period -
				event_count(sampler.fd) % attr.sample_period;

		model_set(MODEL_DELAY_NEXT, i + 1);
		event_enable(sampler.fd);
		spin(left + SPIN_BLOCK);
		event_disable(sampler.fd);
		sampler_collect(&sampler);
	}
	spin(LONG_DELAY);
	check_eq(RESTARTS, sampler.seen.samples,
		 "every stop with an overflow in flight gives one sample");
	check_claims("NMIs around stops");
	sampler_close(&sampler);
}

/* More are on their way at once than there are counters. */
static void pile_up(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	for (unsigned int i = 0; i < 3 * hardware_counters(); i++) {
		model_set(MODEL_DELAY_NEXT, 4 * LONG_DELAY);
		sampler_run(&sampler, 1.01);
	}
	spin(5 * LONG_DELAY);
	check_claims("NMIs that have piled up");
	sampler_close(&sampler);
}

static void claims(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	kmsg_count(UNKNOWN_NMI);
	sampler_run(&sampler, 50);
	check_claims("punctual NMIs");
	sampler_close(&sampler);

	restart_often();
	pile_up();

	sampler = overflow_in_flight();
	sampler_close(&sampler);
	spin(2 * LONG_DELAY);
	check_claims("NMIs after the last close");
}

/* On @cpu: a closed event's overflow, whose NMI comes in VERY_LATE_MS. */
static void leave_nmi_behind(int cpu)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_open(&attr, -1, cpu, 1, 0);

	pin_to_cpu(cpu);
	kmsg_count(UNKNOWN_NMI);
	model_set(MODEL_DELAY_NEXT, VERY_LATE_MS * NSEC_PER_MSEC);
	sampler_run(&sampler, 1.2);
	sampler_close(&sampler);
	pin_to_cpu(0);
}

static uint64_t landed(void)
{
	return model_tally(MODEL_PMIS, MODEL_ALL_CPUS) +
	       model_tally(MODEL_LOST, MODEL_ALL_CPUS);
}

static void check_lands_quietly(const char *name, uint64_t before)
{
	check(wait_until(1000, landed() > before), "%s: the NMI comes", name);
	sleep_ms(1);
	check_eq(0, kmsg_count(UNKNOWN_NMI), "%s: it is not unknown", name);
}

/* The first open of all makes an overflow, and gives up on this one's NMI. */
static void after_selftest(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;

	kmsg_count(UNKNOWN_NMI);
	model_set(MODEL_DELAY_NEXT, VERY_LATE_MS * NSEC_PER_MSEC);
	sampler = sampler_open(&attr, -1, 0, 1, 0);
	check_lands_quietly("after the self-test", landed());
	sampler_close(&sampler);
}

static void after_reuse(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler heir;

	leave_nmi_behind(0);
	attr.sample_period = ENDLESS_PERIOD;
	heir = sampler_fill_cpu(&attr, 0);
	event_enable(heir.fd);
	check_lands_quietly("on another event's counter", landed());
	check_eq(0, sampler_collect(&heir), "and that event takes no sample");
	sampler_close(&heir);
}

static void after_offline(void)
{
	uint64_t before;

	leave_nmi_behind(1);
	before = landed();
	set_online(1, false);
	check_lands_quietly("on an offline CPU", before);
	set_online(1, true);
}

static void after_unload(void)
{
	uint64_t before;

	leave_nmi_behind(1);
	before = landed();
	if (syscall(SYS_delete_module, "zenpmu", 0))
		err(1, "unloading zenpmu");
	check_lands_quietly("at the unload", before);
}

/* A pair takes the place of a counter that has lapped, and moves it aside. */
static void stale_status(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler pair;
	int fds[6];

	model_set(MODEL_STATUS_BLOCKS, 1);
	for (unsigned int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = event_start(user_attr(distinct_events[i]), -1, 0);
	model_jump(1ULL << 48, MODEL_THIS_CPU);
	close(fds[2]);
	close(fds[4]);

	attr.config = EV_ALL_FLOPS;
	pair = sampler_open(&attr, -1, 0, 1, ROOMY_PAGES);
	sampler_run(&pair, 50);
	check_sample_per_period(&pair, "the pair takes a sample each period");
	sampler_close(&pair);
	model_set(MODEL_STATUS_BLOCKS, 0);
}

static bool is_kernel_address(uint64_t address)
{
	return (int64_t)address < 0 && address < PERF_CONTEXT_MAX;
}

static bool shows_kernel(const struct record *sample)
{
	bool shows = is_kernel_address(sample->ip);

	for (uint64_t i = 0; i < sample->chain_length; i++)
		shows |= is_kernel_address(sample->chain[i]);
	return shows || (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
			PERF_RECORD_MISC_USER;
}

/* Half of the time in system calls, where many a late NMI then lands. */
static void check_user_profile(const char *name, unsigned int pages)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;
	struct record sample;
	uint64_t leaks = 0;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.sample_period = 20011;
	sampler = sampler_open(&attr, 0, -1, 1, pages);
	sampler_prime(&sampler);
	event_enable(sampler.fd);
	for (int i = 0; i < 10000; i++) {
		spin(300);
		syscall(SYS_getppid);
	}
	event_disable(sampler.fd);

	while (sampler.seen.period + attr.sample_period <=
	       event_count(sampler.fd) &&
	       wait_until(2000, sampler_next(&sampler, &sample)))
		leaks += shows_kernel(&sample);
	check_eq(0, leaks, "%s samples show nothing of the kernel", name);
	check_periods_add_up(&sampler, "and none was left out for that");
	sampler_close(&sampler);
}

static void skid(void)
{
	model_set(MODEL_SKID, 1000);
	check_user_profile("direct", ROOMY_PAGES);
	check_user_profile("queued", 1);
	model_set(MODEL_SKID, 0);
}

/* Of an event so rare that none comes between the reads and a late NMI. */
static void nmi_within_read(void)
{
	struct perf_event_attr attr = usual_attr();
	uint64_t last = 0, count, backwards = 0;
	struct sampler sampler;

	attr.config = EV_BRANCH_MISSES;
	attr.sample_period = model_events(attr.config, READ_TURN);
	sampler = sampler_open(&attr, 0, -1, 1, 0);
	model_set(MODEL_SKID, 2 * READ_TURN);
	model_set(MODEL_HASTEN_ONE_IN, 4);
	event_enable(sampler.fd);
	for (int turn = 0; turn < 500; turn++) {
		spin(READ_TURN);
		for (int i = 0; i < 8; i++) {
			count = event_count(sampler.fd);
			backwards += count < last;
			last = count;
		}
	}
	model_set(MODEL_HASTEN_ONE_IN, 0);
	model_set(MODEL_SKID, 0);
	check_eq(0, last ? backwards : -1ULL,
		 "a count never goes back, wherever in a read the NMI lands");
	sampler_close(&sampler);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "tally", tally },
		{ "pending", pending_at_stop },
		{ "late", late_nmi },
		{ "lost", lost_nmi },
		{ "lost_before_idle", lost_before_idle },
		{ "lost_with_kernel", lost_with_kernel },
		{ "all_lost", all_lost },
		{ "claims", claims },
		{ "after_selftest", after_selftest },
		{ "after_reuse", after_reuse },
		{ "within_read", nmi_within_read },
		{ "after_offline", after_offline },
		{ "after_unload", after_unload },
		{ "stale_status", stale_status },
		{ "skid", skid },
	};

	pin_to_cpu(0);
	/* A task switch would deliver the overflows that should be late. */
	outrank_other_tasks();
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
