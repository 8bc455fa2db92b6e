// SPDX-License-Identifier: GPL-2.0
/*
 * A reader makes room by a store to the ring's control page, and nothing tells
 * the kernel. A tick later is too late: by then perf has gone through its next
 * round, or has found the ring empty and left. So while samples wait we hold a
 * probe on the entry to system calls, and run passes at each of the reader's.
 * The calls also tell us what the reader is about to do.
 *
 * The probe slows every system call on the host, so poll.c holds it no longer
 * than it has to. Before Linux 6.13 it runs with preemption off.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/pipe_fs_i.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>
#include <asm/unistd.h>

#include <zenpmu/ledger.h>

#include "active.h"
#include "probe.h"

/* PERF_RECORD_FINISHED_ROUND: of perf's file format, so in no kernel header. */
#define FINISHED_ROUND	68

#define zenpmu_probe_for_each_ring(ring, mm)					\
	hash_for_each_possible_rcu(zenpmu_active_rings, ring, active_entry,	\
				   (unsigned long)(mm))

static struct tracepoint *sys_enter;
static bool registered;

/* perf also writes eight bytes to an eventfd, at each signal. */
static bool zenpmu_probe_ends_round(const struct pt_regs *regs)
{
	struct perf_event_header header;

	return regs->dx == sizeof(header) &&
	       !copy_from_user_nofault(&header, (void __user *)regs->si, sizeof(header)) &&
	       header.type == FINISHED_ROUND && header.size == sizeof(header);
}

/*
 * perf record --threads tells a thread to finish by closing a pipe. The thread
 * closes its own end, and leaves after two more reads with no call in between.
 */
static bool zenpmu_probe_ends_thread(unsigned int fd)
{
	struct file *file = thread_group_leader(current) ? NULL : fget(fd);
	bool ends;

	if (!file)
		return false;
	ends = S_ISFIFO(file_inode(file)->i_mode) && file->f_mode & FMODE_READ &&
	       file_inode(file)->i_pipe && !READ_ONCE(file_inode(file)->i_pipe->writers);
	fput(file);
	return ends;
}

static enum zenpmu_signal zenpmu_probe_signal(const struct pt_regs *regs, long nr)
{
	if (nr == __NR_write && zenpmu_probe_ends_round(regs))
		return ZENPMU_SIGNAL_ROUND_END;
	if (nr == __NR_ioctl && (u32)regs->si == PERF_EVENT_IOC_DISABLE)
		return ZENPMU_SIGNAL_DISABLE;
	if (nr == __NR_ioctl && (u32)regs->si == PERF_EVENT_IOC_ENABLE)
		return ZENPMU_SIGNAL_ENABLE;
	if (nr == __NR_close && zenpmu_probe_ends_thread(regs->di))
		return ZENPMU_SIGNAL_HANG_UP;
	return ZENPMU_SIGNAL_NONE;
}

/* Whether the reader has any ring with a backlog, and which one holds @address. */
static bool zenpmu_probe_find(struct mm_struct *mm, unsigned long address,
			      struct zenpmu_ring **holder)
{
	struct zenpmu_ring *ring;
	bool any = false;

	zenpmu_probe_for_each_ring(ring, mm) {
		if (ring->key.mm != mm)
			continue;
		any = true;
		if (address - ring->address - PAGE_SIZE < ring->size)
			*holder = ring;
	}
	return any;
}

static void zenpmu_probe_serve(struct mm_struct *mm, const struct pt_regs *regs, long nr,
			       const struct zenpmu_ring *written)
{
	enum zenpmu_signal signal = zenpmu_probe_signal(regs, nr);
	bool writes = nr == __NR_write && signal != ZENPMU_SIGNAL_ROUND_END;
	struct zenpmu_ring *ring;
	unsigned int count = 0;
	bool has_time = true;

	zenpmu_probe_for_each_ring(ring, mm) {
		struct zenpmu_pass pass = {
			.ring = ring,
			.is_call = true,
			.signal = signal,
			.urgent_only = !has_time,
		};

		if (ring->key.mm != mm)
			continue;
		if (writes && (!written || written == ring))
			pass.write = written ? ZENPMU_WRITE_THIS_RING : ZENPMU_WRITE_UNKNOWN;
		has_time &= zenpmu_active_run(&pass, &count);
	}
}

static void zenpmu_probe_sys_enter(void *unused, struct pt_regs *regs, long nr)
{
	struct zenpmu_ring *written = NULL;
	struct mm_struct *mm = current->mm;

	/* What went into a ring on its way out would pass for delivered. */
	if (nr == __NR_munmap || nr == __NR_exit_group)
		return;

	rcu_read_lock();
	if (zenpmu_probe_find(mm, regs->si, &written))
		zenpmu_probe_serve(mm, regs, nr, written);
	rcu_read_unlock();
}

void zenpmu_probe_set(bool on)
{
	if (on == registered || !sys_enter)
		return;
	if (!on)
		tracepoint_probe_unregister(sys_enter, zenpmu_probe_sys_enter, NULL);
	else if (tracepoint_probe_register(sys_enter, zenpmu_probe_sys_enter, NULL))
		return;
	registered = on;
	zenpmu_live_add(ZENPMU_LIVE_PROBES, on ? 1 : -1);
}

static void zenpmu_probe_match(struct tracepoint *tp, void *unused)
{
	if (!strcmp(tp->name, "sys_enter"))
		sys_enter = tp;
}

void zenpmu_probe_init(void)
{
	for_each_kernel_tracepoint(zenpmu_probe_match, NULL);
}

void zenpmu_probe_exit(void)
{
	zenpmu_probe_set(false);
	tracepoint_synchronize_unregister();
}
