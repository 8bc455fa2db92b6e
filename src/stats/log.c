// SPDX-License-Identifier: GPL-2.0
/*
 * debug_enable's lines. Most arise under the runqueue lock, where printk() can
 * deadlock, so they wait in a per-CPU buffer until interrupts are on again.
 */
#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <asm/local.h>

#include <zenpmu/log.h>

#define LOG_LINES 128

struct log_line {
	const char *verb;
	u64 id;
	int counter;
};

struct log_buffer {
	struct irq_work work;
	local_t used;		/* runs past LOG_LINES when lines are missed */
	struct log_line line[LOG_LINES];
};

static struct log_buffer __percpu *buffers;

void zenpmu_log_defer(const char *verb, u64 id, int counter)
{
	struct log_buffer *buffer;
	unsigned long flags;
	long at;

	local_irq_save(flags);
	buffer = this_cpu_ptr(buffers);
	at = local_inc_return(&buffer->used) - 1;
	if (at < LOG_LINES)
		buffer->line[at] = (struct log_line){ verb, id, counter };
	irq_work_queue(&buffer->work);
	local_irq_restore(flags);
}

/* At debug level: a slow console would make each context switch crawl. */
static void zenpmu_log_print_line(const struct log_line *line)
{
	char counter[24] = "";

	if (line->counter != ZENPMU_NO_COUNTER)
		snprintf(counter, sizeof(counter), " counter=%d",
			 line->counter);
	pr_debug("%s id=%llu cpu=%d%s\n", line->verb, line->id,
		 smp_processor_id(), counter);
}

static void zenpmu_log_print_buffer(struct irq_work *work)
{
	struct log_buffer *buffer = container_of(work, struct log_buffer, work);
	long done = 0, used;

	/* An NMI can add a line until the buffer has been emptied. */
	do {
		used = local_read(&buffer->used);
		for (; done < min_t(long, used, LOG_LINES); done++)
			zenpmu_log_print_line(&buffer->line[done]);
	} while (local_cmpxchg(&buffer->used, used, 0) != used);

	if (used > done)
		pr_debug("%ld lines missed on cpu %d\n", used - done,
			 smp_processor_id());
}

int zenpmu_log_init(void)
{
	int cpu;

	buffers = alloc_percpu(struct log_buffer);
	if (!buffers)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(buffers, cpu)->work =
			IRQ_WORK_INIT_HARD(zenpmu_log_print_buffer);
	return 0;
}

void zenpmu_log_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(buffers, cpu)->work);
	free_percpu(buffers);
}
