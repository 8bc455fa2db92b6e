// SPDX-License-Identifier: GPL-2.0
/* attr.sigtrap: each overflow sends SIGTRAP to the thread that caused it. */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/child.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define TRAP_PERF	6
#define SIG_DATA	0x1234
#define PERIODS		100
#define SAMPLE_BYTES	64

static volatile uint64_t traps, strays;

/* glibc's siginfo_t has no name for si_perf_data, which follows si_addr. */
static void on_trap(int signal, siginfo_t *info, void *context)
{
	const unsigned long *data = (void *)(&info->si_addr + 1);

	(void)signal;
	(void)context;
	if (info->si_code == TRAP_PERF && *data == SIG_DATA)
		traps++;
	else
		strays++;
}

static struct perf_event_attr trap_attr(void)
{
	struct perf_event_attr attr = usual_attr();

	attr.sample_type |= PERF_SAMPLE_RAW;
	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	attr.sig_data = SIG_DATA;
	return attr;
}

static void check_traps(struct perf_event_attr attr, const char *name)
{
	struct sampler sampler = sampler_on_self(&attr);
	struct record sample;
	uint64_t plain = 0, may_share = 0;
	bool was_in_kernel = false;

	traps = 0;
	sampler_run(&sampler, (PERIODS + 0.5) * attr.sample_period / usual_period());
	check_range(PERIODS, PERIODS * (1 + kernel_cost()), traps,
		    "%s: a signal for each period", name);
	while (sampler_next(&sampler, &sample)) {
		bool in_kernel = (int64_t)sample.ip < 0;

		plain += sample.size == SAMPLE_BYTES && sample.raw_size == 4;
		/* The core sends one signal for a stay in the kernel, however long. */
		may_share += in_kernel && was_in_kernel;
		was_in_kernel = in_kernel;
	}
	check_range(traps, traps + may_share, plain,
		    "%s: and an ordinary sample with each", name);
	sampler_close(&sampler);
}

static void periods(void)
{
	struct perf_event_attr attr = trap_attr();

	check_traps(attr, "user-only");
	attr.exclude_kernel = 0;
	/* If a signal took a whole period, the thread would never get on. */
	attr.sample_period *= kernel_cost();
	check_traps(attr, "with the kernel");
	check_eq(0, strays, "each has the event's sig_data");
}

/* For a skid that takes about half of the NMIs into the kernel. */
static void skid(void)
{
	struct perf_event_attr attr = trap_attr();
	int fd = event_open(&attr, 0, -1, -1);

	traps = 0;
	event_enable(fd);
	for (uint64_t i = 0; i < PERIODS * usual_period() / 500; i++) {
		spin(500);
		syscall(SYS_getppid);
	}
	event_disable(fd);
	check_within(overflows_of(fd), traps, 3, "no signal is lost in the kernel");
	close(fd);
}

/* Overflows come as the tasks enter the kernel, get a signal, and exit. */
static void exits(void)
{
	struct perf_event_attr attr = trap_attr();
	unsigned int untrapped = 0;
	int fd;

	attr.inherit = 1;
	attr.sample_period = 1000;
	fd = event_open(&attr, 0, -1, -1);
	event_enable(fd);
	for (int i = 0; i < 30; i++) {
		pid_t child = xfork();

		if (child) {
			untrapped += wait_child(child);
			continue;
		}
		traps = 0;
		for (int n = 0; n < 100 && (n < i || !traps); n++) {
			spin(100 * usual_period() / 1000);
			syscall(SYS_getppid);
		}
		_exit(!traps);
	}
	close(fd);
	check_eq(0, untrapped, "each child gets signals of its own");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "periods", periods },
		{ "skid", skid },
		{ "exits", exits },
	};
	const struct sigaction action = {
		.sa_sigaction = on_trap,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};

	sigaction(SIGTRAP, &action, NULL);
	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
