// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing tells the kernel that a reader has made room, so the courier looks:
 * at each tick, and at each system call of the reader. The latter puts the
 * backlog into the ring before perf's next round, which is the last in which it
 * can name a dead process, and before it decides that the ring is empty for
 * good. The probe slows every system call, so it is held only with a backlog,
 * and for an unprivileged user only within an allowance.
 */
#include <linux/cpu.h>
#include <linux/hashtable.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>
#include <asm/unistd.h>

#include <zenpmu/allowance.h>
#include <zenpmu/courier.h>
#include <zenpmu/drain.h>

/* Enough for a default backlog to shrink and leave at one system call. */
#define PASSES_AT_ONCE	512
/* Patching the probe in and out is costly, and stalls come in runs. */
#define LINGER		(HZ / 10)
/* PERF_RECORD_FINISHED_ROUND: of perf's file format, so in no kernel header. */
#define FINISHED_ROUND	68

/* Streams with a backlog, by their reader's mm. Readers hold RCU. */
static DEFINE_HASHTABLE(waiting, 8);
static DEFINE_RAW_SPINLOCK(waiting_lock);

static struct workqueue_struct *workqueue;
static struct tracepoint *sys_enter;

/* The poller's own. */
static bool polling, probing;
static unsigned long last_busy, last_entitled;

struct errand {
	struct zenpmu_stream *stream;
	bool cpu_is_gone;
	bool more;
};

static void run_errand(void *info)
{
	struct errand *errand = info;

	errand->more = zenpmu_drain_pass(errand->stream, errand->cpu_is_gone);
}

/*
 * Runs passes back to back, with interrupts on in between. Only the poller may
 * stand in for an offline CPU, so that its rings too have a single writer.
 */
static int visit(struct zenpmu_stream *stream, int passes, bool is_poller)
{
	struct errand errand = {
		.stream = stream,
		.more = zenpmu_drain_is_due(stream),
	};

	for (; errand.more && passes; passes--) {
		int cpu = zenpmu_drain_cpu(stream);

		errand.more = false;
		errand.cpu_is_gone = is_poller && cpu >= 0 && !cpu_online(cpu);
		if (cpu < 0 || errand.cpu_is_gone)
			cpu = raw_smp_processor_id();
		smp_call_function_single(cpu, run_errand, &errand, true);
	}
	return passes;
}

/* perf also writes eight bytes to an eventfd, at each signal. */
static bool ends_a_round(const struct pt_regs *regs, long nr)
{
	struct perf_event_header header;

	return nr == __NR_write && regs->dx == sizeof(header) &&
	       !copy_from_user_nofault(&header, (void __user *)regs->si,
				       sizeof(header)) &&
	       header.type == FINISHED_ROUND && header.size == sizeof(header);
}

static void reader_calls(void *unused, struct pt_regs *regs, long nr)
{
	struct mm_struct *mm = current->mm;
	int passes = PASSES_AT_ONCE;
	struct zenpmu_stream *stream;

	/* What went into a ring on its way out would pass for delivered. */
	if (nr == __NR_munmap || nr == __NR_exit_group)
		return;

	rcu_read_lock();
	hash_for_each_possible_rcu(waiting, stream, waiting, (unsigned long)mm) {
		if (READ_ONCE(stream->mm) != mm)
			continue;
		if (ends_a_round(regs, nr))
			zenpmu_drain_end_round(stream);
		passes = visit(stream, passes, false);
	}
	rcu_read_unlock();
}

static void set_probing(bool on)
{
	if (on == probing || !sys_enter)
		return;
	if (!on)
		tracepoint_probe_unregister(sys_enter, reader_calls, NULL);
	else if (tracepoint_probe_register(sys_enter, reader_calls, NULL))
		return;
	probing = on;
	zenpmu_live_add(ZENPMU_LIVE_PROBES, on ? 1 : -1);
}

static void set_polling(bool on)
{
	if (on == polling)
		return;
	polling = on;
	zenpmu_live_add(ZENPMU_LIVE_TIMERS, on ? 1 : -1);
}

static void list_stream(struct zenpmu_stream *stream)
{
	hash_add_rcu(waiting, &stream->waiting,
		     (unsigned long)READ_ONCE(stream->mm));
}

static void let_go_if_empty(struct zenpmu_stream *stream)
{
	if (zenpmu_drain_is_waiting(stream))
		return;

	raw_spin_lock_irq(&waiting_lock);
	/* A stream that is closing has been taken off, and must stay off. */
	if (!hlist_unhashed(&stream->waiting)) {
		hash_del_rcu(&stream->waiting);
		/* Pairs with enqueue(): an overflow may have come just now. */
		smp_mb();
		if (zenpmu_drain_is_waiting(stream))
			list_stream(stream);
	}
	raw_spin_unlock_irq(&waiting_lock);
}

/* An event whose ring another owns, and which is not running, hears nothing. */
static void check_ring(struct zenpmu_stream *stream)
{
	struct perf_event *parent = rcu_dereference(stream->event);

	raw_spin_lock_irq(&waiting_lock);
	if (parent && !hlist_unhashed(&stream->waiting))
		zenpmu_stream_notice(stream, parent);
	raw_spin_unlock_irq(&waiting_lock);
}

static void poll_streams(struct work_struct *work);
static DECLARE_DELAYED_WORK(poller, poll_streams);

static void poll_streams(struct work_struct *work)
{
	int passes = PASSES_AT_ONCE;
	struct zenpmu_stream *stream;
	unsigned int bucket;

	cpus_read_lock();
	rcu_read_lock();
	hash_for_each_rcu(waiting, bucket, stream, waiting) {
		check_ring(stream);
		passes = visit(stream, passes, true);
		let_go_if_empty(stream);
		last_busy = jiffies;
		if (stream->payer.privileged ||
		    zenpmu_allowance_spend(stream->payer.uid, LINGER))
			last_entitled = last_busy;
	}
	rcu_read_unlock();
	cpus_read_unlock();

	set_polling(jiffies - last_busy < LINGER);
	set_probing(polling && jiffies - last_entitled < LINGER);
	if (polling)
		queue_delayed_work(workqueue, &poller, passes ? 1 : 0);
}

void zenpmu_courier_add(struct zenpmu_stream *stream)
{
	unsigned long flags;
	bool added;

	raw_spin_lock_irqsave(&waiting_lock, flags);
	added = hlist_unhashed(&stream->waiting) &&
		rcu_access_pointer(stream->event);
	if (added)
		list_stream(stream);
	raw_spin_unlock_irqrestore(&waiting_lock, flags);
	if (added)
		queue_delayed_work(workqueue, &poller, 0);
}

void zenpmu_courier_remove(struct zenpmu_stream *stream)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&waiting_lock, flags);
	hash_del_rcu(&stream->waiting);
	raw_spin_unlock_irqrestore(&waiting_lock, flags);
}

static void match_tracepoint(struct tracepoint *tp, void *unused)
{
	if (!strcmp(tp->name, "sys_enter"))
		sys_enter = tp;
}

void zenpmu_courier_init(struct workqueue_struct *wq)
{
	workqueue = wq;
	last_busy = jiffies - LINGER;
	last_entitled = last_busy;
	for_each_kernel_tracepoint(match_tracepoint, NULL);
}

void zenpmu_courier_exit(void)
{
	cancel_delayed_work_sync(&poller);
	set_polling(false);
	set_probing(false);
	tracepoint_synchronize_unregister();
}
