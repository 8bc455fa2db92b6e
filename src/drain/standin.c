// SPDX-License-Identifier: GPL-2.0
/* Making and freeing the stand-in events. */
#include <linux/irq_work.h>

#include "standin.h"

struct zenpmu_standins __percpu *zenpmu_standins;

/* The core queues this to wake a reader. The replay passes that on itself. */
static void zenpmu_standin_pending_irq(struct irq_work *work)
{
}

static struct perf_event *zenpmu_standin_output(int cpu)
{
	return &per_cpu_ptr(zenpmu_standins, cpu)->output;
}

int zenpmu_standin_init(void)
{
	int cpu;

	zenpmu_standins = alloc_percpu(struct zenpmu_standins);
	if (!zenpmu_standins)
		return -ENOMEM;

	for_each_possible_cpu(cpu)
		zenpmu_standin_output(cpu)->pending_irq =
			IRQ_WORK_INIT_HARD(zenpmu_standin_pending_irq);
	return 0;
}

void zenpmu_standin_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&zenpmu_standin_output(cpu)->pending_irq);
	free_percpu(zenpmu_standins);
}
