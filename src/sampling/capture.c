// SPDX-License-Identifier: GPL-2.0
/*
 * A payload is a struct zenpmu_moment and then, as far as the event samples
 * them: the stream id, the cgroup, the interrupted registers after their ABI,
 * the user registers, and the call chain's length and frames.
 */
#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/sched/task_stack.h>

#include <zenpmu/capture.h>
#include <zenpmu/compat.h>

#define WORDS(type)	((u32)(sizeof(type) / sizeof(u64)))
#define MAX_PARTS	8

/* What we preset, and what is the same for every sample of a core counter. */
#define REPLAYABLE	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
			 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
			 PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER | \
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CALLCHAIN | \
			 PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE | \
			 PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT_TYPE | \
			 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION | \
			 (ZENPMU_CAN_PRESET ? PERF_SAMPLE_CGROUP | \
			  PERF_SAMPLE_REGS_INTR | \
			  PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0))

/* Fields of varying size. The core adds at least a word for each. */
#define SIZED_AT_OUTPUT	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | \
			 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER | \
			 PERF_SAMPLE_STACK_USER)

/* The user stack cannot wait, and registers without it would only mislead. */
static bool keeps_user_regs(u64 type)
{
	return (type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)) ==
	       PERF_SAMPLE_REGS_USER;
}

bool zenpmu_layout_init(struct zenpmu_layout *layout,
			const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 type = attr->sample_type;

	*layout = (struct zenpmu_layout) {
		.type = type,
		.ns = event->ns,
		/* The stream id, the cgroup and the number of frames. */
		.max_words = 3 + WORDS(struct zenpmu_moment),
		.replay_bytes = hweight64(type & SIZED_AT_OUTPUT) * sizeof(u64),
		.max_stack = attr->sample_max_stack,
		.no_kernel_frames = attr->exclude_callchain_kernel,
		.no_user_frames = attr->exclude_callchain_user,
	};

	if (type & PERF_SAMPLE_CALLCHAIN)
		layout->max_frames = min_t(u32, U16_MAX / sizeof(u64),
					   attr->sample_max_stack +
					   PERF_MAX_CONTEXTS_PER_STACK);
	layout->max_words += layout->max_frames;
	if (type & PERF_SAMPLE_REGS_INTR) {
		layout->max_words += 1 + WORDS(struct pt_regs);
		layout->intr_regs_bytes =
			hweight64(attr->sample_regs_intr) * sizeof(u64);
		layout->replay_bytes += layout->intr_regs_bytes;
	}
	if (type & PERF_SAMPLE_REGS_USER) {
		layout->max_words += WORDS(struct pt_regs);
		layout->user_regs_bytes =
			hweight64(attr->sample_regs_user) * sizeof(u64);
	}

	layout->live_bytes = layout->replay_bytes + layout->user_regs_bytes +
			     layout->max_frames * sizeof(u64);
	if (type & PERF_SAMPLE_STACK_USER)
		layout->live_bytes += attr->sample_stack_user + sizeof(u64);
	return !(type & ~REPLAYABLE);
}

/*
 * The kernel's unwinder is not exported. But the output routine of an event
 * without a ring runs it, leaves the chain in the sample, and writes nothing.
 * The event is never enabled, and it does not matter which CPU it belongs to.
 */
struct perf_event *zenpmu_unwinder_create(const struct zenpmu_layout *layout)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_CALLCHAIN,
		.disabled = 1,
		.sample_max_stack = layout->max_stack,
		.exclude_callchain_kernel = layout->no_kernel_frames,
		.exclude_callchain_user = layout->no_user_frames,
	};
	struct perf_event *unwinder;
	int cpu;

	/* Opening it takes the hotplug lock, so we cannot hold the CPU online. */
	for_each_online_cpu(cpu) {
		unwinder = perf_event_create_kernel_counter(&attr, cpu, NULL,
							    NULL, NULL);
		if (!IS_ERR(unwinder))
			return unwinder;
		if (PTR_ERR(unwinder) != -ENODEV)
			break;
	}
	return NULL;
}

/* The chain is in a per-CPU buffer that this context's next unwind reuses. */
static struct perf_callchain_entry *unwind(struct perf_event *unwinder,
					   struct pt_regs *regs)
{
	struct perf_sample_data data;

	perf_sample_data_init(&data, 0, 0);
	unwinder->overflow_handler(unwinder, &data, regs);
	return data.callchain;
}

/* As the opener sees it; -1 for a task that has been reaped, as in the core. */
static u32 pid_of_current(struct pid_namespace *ns, enum pid_type type)
{
	pid_t nr = __task_pid_nr_ns(current, type, ns);

	return nr || pid_alive(current) ? nr : -1;
}

static u64 cgroup_of_current(void)
{
#ifdef CONFIG_CGROUP_PERF
	return cgroup_id(task_css_check(current, perf_event_cgrp_id, 1)->cgroup);
#else
	return 0;
#endif
}

struct pt_regs *zenpmu_entry_regs(void)
{
	if (current->flags & (PF_KTHREAD | PF_USER_WORKER) ||
	    !user_mode(task_pt_regs(current)))
		return NULL;
	return task_pt_regs(current);
}

static u16 abi_of(struct pt_regs *user)
{
	return user_64bit_mode(user) ? PERF_SAMPLE_REGS_ABI_64 :
				       PERF_SAMPLE_REGS_ABI_32;
}

struct packing {
	struct zenpmu_offer offer;
	struct zenpmu_part parts[MAX_PARTS];
};

static void pack(struct packing *p, const void *data, u32 words)
{
	p->parts[p->offer.nr_parts++] = (struct zenpmu_part){ data, words };
}

bool zenpmu_capture(struct zenpmu_queue *q, const struct zenpmu_layout *layout,
		    struct perf_event *unwinder, struct perf_event *event,
		    u64 weight, struct pt_regs *regs)
{
	struct zenpmu_moment moment = {
		.ip = regs->ip,
		.time = event->clock(),
		.pid = pid_of_current(layout->ns, PIDTYPE_TGID),
		.tid = pid_of_current(layout->ns, PIDTYPE_PID),
		.cpu = smp_processor_id(),
		.cs = regs->cs,
	};
	struct pt_regs *user = NULL;
	u64 cgroup, abi, frames;
	struct packing p;

	p.offer = (struct zenpmu_offer){
		.weight = weight,
		.bytes = zenpmu_fixed_bytes(event) + layout->replay_bytes,
		.key = hash_64(moment.ip >> 8, 16) + moment.tid,
		.parts = p.parts,
	};
	pack(&p, &moment, WORDS(moment));
	if (layout->type & PERF_SAMPLE_STREAM_ID)
		pack(&p, &event->id, 1);
	if (layout->type & PERF_SAMPLE_CGROUP) {
		cgroup = cgroup_of_current();
		pack(&p, &cgroup, 1);
	}
	if (layout->type & PERF_SAMPLE_REGS_INTR) {
		abi = abi_of(task_pt_regs(current));
		pack(&p, &abi, 1);
		pack(&p, regs, WORDS(*regs));
	}
	if (keeps_user_regs(layout->type))
		user = user_mode(regs) ? regs : zenpmu_entry_regs();
	if (user) {
		moment.user_abi = abi_of(user);
		pack(&p, user, WORDS(*user));
		p.offer.bytes += layout->user_regs_bytes;
	}
	if (unwinder) {
		struct perf_callchain_entry *chain = unwind(unwinder, regs);

		frames = min_t(u64, chain->nr, layout->max_frames);
		pack(&p, &frames, 1);
		pack(&p, chain->ip, frames);
		p.offer.bytes += frames * sizeof(u64);
	}
	return zenpmu_queue_push(q, &p.offer);
}

static void *unpack(u64 **payload, u32 words)
{
	void *part = *payload;

	*payload += words;
	return part;
}

/* Left to itself, the core would give them the ABI of whoever runs now. */
static void restore_intr_regs(const struct zenpmu_layout *layout, u64 **payload,
			      struct perf_sample_data *data)
{
	data->regs_intr.abi = *(u64 *)unpack(payload, 1);
	data->regs_intr.regs = unpack(payload, WORDS(struct pt_regs));
	data->sample_flags |= PERF_SAMPLE_REGS_INTR;
	zenpmu_sample_grow(data, sizeof(u64) + layout->intr_regs_bytes);
}

static void restore_user_side(const struct zenpmu_layout *layout, u64 **payload,
			      u16 abi, struct perf_sample_data *data)
{
	u64 fields = layout->type & (PERF_SAMPLE_REGS_USER |
				     PERF_SAMPLE_STACK_USER);

	if (!fields)
		return;
	data->regs_user.abi = abi;
	data->regs_user.regs = abi ? unpack(payload, WORDS(struct pt_regs)) :
				     NULL;
	data->stack_user_size = 0;
	/* A stack implies the registers, even where they are not output. */
	data->sample_flags |= fields | PERF_SAMPLE_REGS_USER;
	zenpmu_sample_grow(data, hweight64(fields) * sizeof(u64) +
				 (abi ? layout->user_regs_bytes : 0));
}

void zenpmu_restore(const struct zenpmu_layout *layout, u64 *payload,
		    struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct zenpmu_moment *moment = unpack(&payload, WORDS(*moment));
	u64 type = layout->type;

	/* The core takes the privilege level from these, and on 6.1 the IP. */
	*regs = (struct pt_regs){ .ip = moment->ip, .cs = moment->cs };
	data->ip = moment->ip;
	data->time = moment->time;
	data->tid_entry.pid = moment->pid;
	data->tid_entry.tid = moment->tid;
	data->cpu_entry.cpu = moment->cpu;
	data->cpu_entry.reserved = 0;
	data->sample_flags |= type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID |
				      PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
				      PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CGROUP |
				      PERF_SAMPLE_CALLCHAIN);

	if (type & PERF_SAMPLE_STREAM_ID)
		data->stream_id = *payload++;
	if (type & PERF_SAMPLE_CGROUP)
		data->cgroup = *payload++;
	if (type & PERF_SAMPLE_REGS_INTR)
		restore_intr_regs(layout, &payload, data);
	restore_user_side(layout, &payload, moment->user_abi, data);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		data->callchain = (struct perf_callchain_entry *)payload;
		zenpmu_sample_grow(data, (1 + *payload) * sizeof(u64));
	}
}
