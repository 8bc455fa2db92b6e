/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between the supported kernels. The rest of the driver is
 * written for the newest; scripts/probe-kernel says what the target has.
 */
#ifndef ZENPMU_COMPAT_H
#define ZENPMU_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/magic.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/syscore_ops.h>
#include <linux/version.h>
#include <asm/hardirq.h>
#include <asm/msr.h>

#include "zenpmu-probes.h"

#ifdef ZENPMU_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

/* 6.1: all hardware PMUs share one context and one rotation timer. */
#define ZENPMU_SHARED_CONTEXT	__is_defined(ZENPMU_HAVE_SHARED_CONTEXT)
/* Before 6.10: the overflow handler runs an attached BPF program. */
#define ZENPMU_BPF_IN_HANDLER	__is_defined(ZENPMU_HAVE_BPF_IN_HANDLER)
/* 7.3 reads event->pmu before it calls destroy, and not again after. */
#define ZENPMU_KEEPS_PMU_AT_FREE __is_defined(ZENPMU_HAVE_PMU_EVENTS_LIST)

/* The only exported way into the core's overflow path is the tracepoints'. */
#define ZENPMU_REACHES_CORE_OVERFLOW IS_ENABLED(CONFIG_EVENT_TRACING)

/*
 * Whether this kernel's perf tool opens every PMU that has an alias of a
 * generic name. No probe can see the tool, so this only sets a default.
 */
#define ZENPMU_PERF_MATCHES_ALIASES \
	(LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL >= 619)

/* How many NMIs IBS and the in-tree driver have served on a CPU. */
#ifdef ZENPMU_HAVE_PERF_IRQS
#define ZENPMU_PERF_IRQS irq_stat.apic_perf_irqs
#else
#define ZENPMU_PERF_IRQS irq_stat.counts[IRQ_COUNT_APIC_PERF]
#endif

/* The core's mark for a context's dead task and a kernel event's owner. */
#define ZENPMU_TOMBSTONE	((struct task_struct *)-1L)

#ifndef PERF_PMU_CAP_HETEROGENEOUS_CPUS
#define PERF_PMU_CAP_HETEROGENEOUS_CPUS 0
#endif
#ifndef PERF_PMU_CAP_MEDIATED_VPMU
#define PERF_PMU_CAP_MEDIATED_VPMU 0
#endif
#ifndef PF_USER_WORKER
#define PF_USER_WORKER PF_IO_WORKER
#endif

#ifndef __uninitialized
#define __uninitialized
#endif

#ifndef rdmsrq
#define rdmsrq rdmsrl
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#ifndef ZENPMU_HAVE_DISABLE_IRQ
#define pending_disable_irq pending_irq
#endif

#ifndef ZENPMU_HAVE_TIMER_DELETE
#define timer_delete del_timer
#endif

#ifdef ZENPMU_HAVE_GUP_VMAS
#define get_user_pages_remote(...) get_user_pages_remote(__VA_ARGS__, NULL)
#endif

#ifndef ZENPMU_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*fn)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

#ifdef ZENPMU_HAVE_SYSCORE_DATA
#define ZENPMU_SYSCORE_ARGS void *unused
#define ZENPMU_DEFINE_SYSCORE(name, ...)				\
	static const struct syscore_ops name##_ops = { __VA_ARGS__ };	\
	static struct syscore name = { .ops = &name##_ops }
#else
#define ZENPMU_SYSCORE_ARGS void
#define ZENPMU_DEFINE_SYSCORE(name, ...)				\
	static struct syscore_ops name = { __VA_ARGS__ }
#define register_syscore register_syscore_ops
#define unregister_syscore unregister_syscore_ops
#endif

/*
 * zenpmu_rotation_on(): the core's structure that holds a CPU's rotation timer
 * for @pmu. zenpmu_rotation_owner(): the PMU that it was made for.
 */
#if ZENPMU_SHARED_CONTEXT
#define zenpmu_rotation_on(pmu, cpu) per_cpu_ptr((pmu)->pmu_cpu_context, cpu)
#define zenpmu_rotation_owner(of) (zenpmu_rotation(of)->ctx.pmu)
#else
#ifdef ZENPMU_HAVE_CPC_POINTERS
/* The cast: stable kernels have __percpu on the wrong level of this field. */
#define zenpmu_rotation_on(pmu, cpu)					\
	(*per_cpu_ptr((struct perf_cpu_pmu_context * __percpu __force *)	\
		      (pmu)->cpu_pmu_context, cpu))
/* Once a CPU's part has been used, the PMU keeps a reference on it. */
#define ZENPMU_CPC_OWN_REFS	1
#else
#define ZENPMU_CPC_OWN_REFS	0
#define zenpmu_rotation_on(pmu, cpu) per_cpu_ptr((pmu)->cpu_pmu_context, cpu)
#endif
#define zenpmu_rotation_owner(of) (of)
#endif
#define zenpmu_rotation(pmu) zenpmu_rotation_on(pmu, smp_processor_id())

static inline bool zenpmu_is_kernel_event(const struct perf_event *event)
{
	return READ_ONCE(event->owner) == ZENPMU_TOMBSTONE;
}

/* The event that @file stands for, or NULL. The core's own test is private. */
static inline struct perf_event *zenpmu_file_event(struct file *file)
{
	if (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp(file->f_path.dentry->d_name.name, "[perf_event]"))
		return NULL;
	return file->private_data;
}

/* Under RCU. With PROVE_RCU_LIST, for_each_thread() needs an unexported lock. */
#define zenpmu_for_each_thread(process, thread) \
	list_for_each_entry_rcu(thread, &(process)->signal->thread_head, thread_node)

/* Whether the core leaves the user part of @event's call chains for later. */
static inline bool zenpmu_defers_callchain(const struct perf_event *event)
{
#ifdef ZENPMU_HAVE_DEFER_CALLCHAIN
	return event->attr.defer_callchain;
#else
	return false;
#endif
}

/* Whether the core has a SIGTRAP for @event that the task has yet to get. */
static inline bool zenpmu_sigtrap_is_pending(const struct perf_event *event)
{
#ifdef ZENPMU_HAVE_PENDING_SIGTRAP
	return READ_ONCE(event->pending_sigtrap);
#else
	return READ_ONCE(event->pending_work);
#endif
}

/* The context of a task's hardware events, or NULL. Needs RCU. */
static inline struct perf_event_context *
zenpmu_hardware_context(struct task_struct *task)
{
#if ZENPMU_SHARED_CONTEXT
	return READ_ONCE(task->perf_event_ctxp[perf_hw_context]);
#else
	return READ_ONCE(task->perf_event_ctxp);
#endif
}

/*
 * Ends the destroy of an event that came to @ours and was then pointed at
 * another PMU. The core holds our module for it, and may have listed it under
 * our lock. Where the core looks at event->pmu again, it can undo that itself.
 */
static inline void zenpmu_return_event(struct perf_event *event,
				       struct pmu *ours)
{
#if ZENPMU_KEEPS_PMU_AT_FREE
	spin_lock(&ours->events_lock);
	list_del_init(&event->pmu_list);
	spin_unlock(&ours->events_lock);
	module_put(ours->module);
#else
	event->pmu = ours;
#endif
}

/*
 * The reverse: it came to the built-in PMU @from, and was pointed at ours with
 * a reference on our module. The core drops that once it is done with our PMU.
 * But an open that fails early goes by @from on Linux 6.1, so for an event that
 * never got a context we drop it ourselves.
 */
static inline void zenpmu_release_taken_event(struct perf_event *event,
					      struct pmu *from)
{
#if ZENPMU_KEEPS_PMU_AT_FREE
	spin_lock(&from->events_lock);
	list_del_init(&event->pmu_list);
	spin_unlock(&from->events_lock);
#else
	if (!event->ctx) {
		event->pmu = from;
		module_put(THIS_MODULE);
	}
#endif
}

/* The clock behind event->tstamp, for a context that is on a CPU. */
static inline u64 zenpmu_context_time(const struct perf_event_context *ctx)
{
#ifdef ZENPMU_HAVE_TIME_CTX
	return local_clock() + ctx->time.offset;
#else
	return local_clock() + ctx->timeoffset;
#endif
}

/* The same for a running event, whose clock may be its cgroup's. NMI-safe. */
static inline u64 zenpmu_event_time(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp) {
		struct perf_cgroup_info *info = this_cpu_ptr(event->cgrp->info);

#ifdef ZENPMU_HAVE_TIME_CTX
		return local_clock() + info->time.offset;
#else
		return local_clock() + info->timeoffset;
#endif
	}
#endif
	return zenpmu_context_time(event->ctx);
}

/* The pages that a memory cgroup can take before it, or one above it, reclaims. */
static inline long zenpmu_memcg_free_pages(struct mem_cgroup *memcg)
{
	long pages = totalram_pages();

#ifdef CONFIG_MEMCG
	for (; memcg; memcg = parent_mem_cgroup(memcg)) {
		long limit = min(READ_ONCE(memcg->memory.max),
				 READ_ONCE(memcg->memory.high));

		pages = min_t(long, pages,
			      limit - page_counter_read(&memcg->memory));
	}
#endif
	return max(pages, 0L);
}

/* Tells the core of @bytes that a preset field adds to a sample. */
static inline void zenpmu_sample_grow(struct perf_sample_data *data, u64 bytes)
{
#ifdef ZENPMU_HAVE_DYN_SIZE
	data->dyn_size += bytes;
#endif
}

/* Takes a reference on the first page of a VM_PFNMAP mapping, or fails. */
static inline struct page *zenpmu_get_pfnmap_page(struct vm_area_struct *vma)
{
	struct page *page = NULL;
#ifdef ZENPMU_HAVE_FOLLOW_PFNMAP
	struct follow_pfnmap_args args = {
		.vma = vma,
		.address = vma->vm_start,
	};

	if (!follow_pfnmap_start(&args)) {
		page = pfn_to_page(args.pfn);
		get_page(page);
		follow_pfnmap_end(&args);
	}
#endif
	return page;
}

#endif
