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
#include "resume.h"

/* PERF_RECORD_ types of perf's file format, and so in no kernel header. */
#define FINISHED_ROUND 68
#define COMPRESSED 81
#define COMPRESSED2 83

static struct tracepoint *sys_enter;
static bool registered;

/* The type of the record that a write() begins with, or 0. */
static u32 zenpmu_probe_written_type(const struct pt_regs *regs)
{
	struct perf_event_header header;

	if (regs->dx < sizeof(header) ||
	    copy_from_user_nofault(&header, (void __user *)regs->si,
				   sizeof(header)))
		return 0;
	/*
	 * perf also writes eight bytes to an eventfd, which have a size of 0.
	 */
	return header.size >= sizeof(header) && header.size <= regs->dx ?
		       header.type :
		       0;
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
	ends = S_ISFIFO(file_inode(file)->i_mode) &&
	       file->f_mode & FMODE_READ && file_inode(file)->i_pipe &&
	       !READ_ONCE(file_inode(file)->i_pipe->writers);
	fput(file);
	return ends;
}

/* What the system call means to every ring of the reader. */
static struct zenpmu_pass zenpmu_probe_read_call(const struct pt_regs *regs,
						 long nr)
{
	u32 type = nr == __NR_write ? zenpmu_probe_written_type(regs) : 0;
	struct zenpmu_pass call = { .is_call = true };

	if (type == FINISHED_ROUND)
		call.signal = ZENPMU_SIGNAL_ROUND_END;
	else if (type == COMPRESSED || type == COMPRESSED2)
		call.write = ZENPMU_WRITE_COMPRESSED;
	else if (nr == __NR_ioctl && (u32)regs->si == PERF_EVENT_IOC_DISABLE)
		call.signal = ZENPMU_SIGNAL_DISABLE;
	else if (nr == __NR_ioctl && (u32)regs->si == PERF_EVENT_IOC_ENABLE)
		call.signal = ZENPMU_SIGNAL_ENABLE;
	else if (nr == __NR_rt_sigreturn)
		call.signal = ZENPMU_SIGNAL_INTERRUPT;
	else if (nr == __NR_close && zenpmu_probe_ends_thread(regs->di))
		call.signal = ZENPMU_SIGNAL_HANG_UP;
	return call;
}

static void zenpmu_probe_sys_enter(void *unused, struct pt_regs *regs, long nr)
{
	struct zenpmu_timeslice slice = {};
	struct zenpmu_pass call = {}, pass;
	struct mm_struct *mm = current->mm;
	struct zenpmu_ring *ring;

	/* What went into a ring on its way out would pass for delivered. */
	if (nr == __NR_munmap || nr == __NR_exit_group)
		return;

	rcu_read_lock();
	hash_for_each_possible_rcu(zenpmu_active_rings, ring, active_entry,
				   (unsigned long)mm) {
		if (ring->key.mm != mm)
			continue;
		if (!call.is_call)
			call = zenpmu_probe_read_call(regs, nr);

		pass = call;
		pass.ring = ring;
		if (nr == __NR_write &&
		    regs->si - ring->address - PAGE_SIZE < ring->size)
			pass.write = ZENPMU_WRITE_THIS_RING;
		zenpmu_active_run(&pass, &slice);
	}
	rcu_read_unlock();

	if (slice.over)
		zenpmu_resume_request(&slice);
}

void zenpmu_probe_set(bool on)
{
	zenpmu_resume_set(on);
	if (on == registered || !sys_enter)
		return;
	if (!on)
		tracepoint_probe_unregister(sys_enter, zenpmu_probe_sys_enter,
					    NULL);
	else if (tracepoint_probe_register(sys_enter, zenpmu_probe_sys_enter,
					   NULL))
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
