// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "work.h"

/* Long enough that reading the clock in between is a small part of the work. */
#define SPIN_STEP 200000

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

unsigned int kernel_cost(void)
{
	static unsigned int cost;

	/* Once, for it is asked in loops whose instructions are counted. */
	if (!cost)
		cost = atoi(getenv("ZENPMU_KERNEL_COST") ?: "1");
	return cost;
}

void spin_ms(unsigned int ms)
{
	uint64_t end = now_ns() + ms * NSEC_PER_MSEC;

	while (now_ns() < end)
		spin(SPIN_STEP);
}

void sleep_ms(unsigned int ms)
{
	struct timespec left = { ms / 1000, ms % 1000 * NSEC_PER_MSEC };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

bool nap_before(uint64_t deadline)
{
	if (now_ns() >= deadline)
		return false;
	sleep_ms(1);
	return true;
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "moving to CPU %d", cpu);
}

void outrank_other_tasks(void)
{
	struct sched_param lowest = { .sched_priority = 1 };

	if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &lowest))
		err(1, "becoming a real-time task");
}
