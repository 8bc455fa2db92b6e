// SPDX-License-Identifier: GPL-2.0
/* Writing a sample's fields, in the order that the UAPI header gives. */
#include <linux/hash.h>
#include <linux/uaccess.h>
#include <asm/perf_regs.h>

#include <zenpmu/compat.h>

#include "capture.h"
#include "names.h"
#include "standin.h"

#define ONE_WORD_FIELDS                                                 \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |    \
	 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |         \
	 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC |               \
	 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR |              \
	 PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |              \
	 PERF_SAMPLE_CODE_PAGE_SIZE)

/* Each of these begins with a word that says how much follows. */
#define VARYING_FIELDS                                                     \
	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | \
	 PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR |                  \
	 PERF_SAMPLE_BRANCH_STACK)

/* Later bits, such as the one for counters, may add to a branch stack. */
#define KNOWN_BRANCH_TYPES	(2 * PERF_SAMPLE_BRANCH_PRIV_SAVE - 1)
/*
 * What today's processors give at most. More would only make a ring's last
 * quarter a little smaller: the room for a waiting sample is measured.
 */
#define MAX_BRANCHES		16
#define MAX_IBS_REGISTERS	10

/* The core refuses the data segments on x86-64, and we the vector registers. */
static const u8 reg_offsets[PERF_REG_X86_64_MAX] = {
	[PERF_REG_X86_AX] = offsetof(struct pt_regs, ax),
	[PERF_REG_X86_BX] = offsetof(struct pt_regs, bx),
	[PERF_REG_X86_CX] = offsetof(struct pt_regs, cx),
	[PERF_REG_X86_DX] = offsetof(struct pt_regs, dx),
	[PERF_REG_X86_SI] = offsetof(struct pt_regs, si),
	[PERF_REG_X86_DI] = offsetof(struct pt_regs, di),
	[PERF_REG_X86_BP] = offsetof(struct pt_regs, bp),
	[PERF_REG_X86_SP] = offsetof(struct pt_regs, sp),
	[PERF_REG_X86_IP] = offsetof(struct pt_regs, ip),
	[PERF_REG_X86_FLAGS] = offsetof(struct pt_regs, flags),
	[PERF_REG_X86_CS] = offsetof(struct pt_regs, cs),
	[PERF_REG_X86_SS] = offsetof(struct pt_regs, ss),
	[PERF_REG_X86_R8] = offsetof(struct pt_regs, r8),
	[PERF_REG_X86_R9] = offsetof(struct pt_regs, r9),
	[PERF_REG_X86_R10] = offsetof(struct pt_regs, r10),
	[PERF_REG_X86_R11] = offsetof(struct pt_regs, r11),
	[PERF_REG_X86_R12] = offsetof(struct pt_regs, r12),
	[PERF_REG_X86_R13] = offsetof(struct pt_regs, r13),
	[PERF_REG_X86_R14] = offsetof(struct pt_regs, r14),
	[PERF_REG_X86_R15] = offsetof(struct pt_regs, r15),
};

bool zenpmu_capture_supports(const struct perf_event_attr *attr)
{
	return !(attr->sample_type &
		 ~(ONE_WORD_FIELDS | VARYING_FIELDS | PERF_SAMPLE_READ)) &&
	       !(attr->branch_sample_type & ~KNOWN_BRANCH_TYPES) &&
	       !((attr->sample_regs_user | attr->sample_regs_intr) >>
		 PERF_REG_X86_64_MAX);
}

/* Beyond the word that gives their number. */
static u32 zenpmu_capture_branch_words(const struct perf_event_attr *attr,
				       u64 branches)
{
	return !!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) +
	       branches * sizeof(struct perf_branch_entry) / sizeof(u64);
}

u32 zenpmu_capture_varying_bytes(const struct perf_event_attr *attr)
{
	u64 type = attr->sample_type;
	u32 words = hweight64(type & VARYING_FIELDS);

	if (type & PERF_SAMPLE_CALLCHAIN)
		words += attr->sample_max_stack + PERF_MAX_CONTEXTS_PER_STACK;
	if (type & PERF_SAMPLE_RAW)
		words += MAX_IBS_REGISTERS;
	if (type & PERF_SAMPLE_BRANCH_STACK)
		words += zenpmu_capture_branch_words(attr, MAX_BRANCHES);
	if (type & PERF_SAMPLE_REGS_USER)
		words += hweight64(attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		words += attr->sample_stack_user / sizeof(u64) + 1;
	if (type & PERF_SAMPLE_REGS_INTR)
		words += hweight64(attr->sample_regs_intr);
	return min_t(u32, words * sizeof(u64), U16_MAX);
}

static u32 zenpmu_capture_read_words(const struct zenpmu_capture *capture)
{
	u64 format = capture->event->attr.read_format;

	return hweight64(format &
			 (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			  PERF_FORMAT_TOTAL_TIME_RUNNING)) +
	       capture->nr_values *
		       (1 + hweight64(format &
				      (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
}

/* This decides how much room is reserved: keep it in step with the writing. */
static u32 zenpmu_capture_bytes(const struct zenpmu_capture *capture)
{
	const struct perf_event_attr *attr = &capture->event->attr;
	const struct perf_sample_data *data = &capture->data;
	u64 type = attr->sample_type;
	u32 words = hweight64(type & (ONE_WORD_FIELDS | VARYING_FIELDS));

	if (type & PERF_SAMPLE_READ)
		words += zenpmu_capture_read_words(capture);
	if (type & PERF_SAMPLE_CALLCHAIN)
		words += data->callchain->nr;
	if (capture->raw)
		words += capture->raw->size / sizeof(u64);
	if (capture->branches)
		words += zenpmu_capture_branch_words(attr,
						     capture->branches->nr);
	if (type & PERF_SAMPLE_REGS_USER && data->regs_user.abi)
		words += hweight64(attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER && data->stack_user_size)
		words += DIV_ROUND_UP(data->stack_user_size, sizeof(u64)) + 1;
	if (type & PERF_SAMPLE_REGS_INTR && data->regs_intr.abi)
		words += hweight64(attr->sample_regs_intr);
	return sizeof(struct perf_event_header) + words * sizeof(u64);
}

/*
 * The attributes are copied one by one, so that none asks the core for more
 * than we write. A deferred user call chain, for one, is unwound at once
 * instead: its own record would overtake the sample that it belongs to.
 */
static struct perf_event *zenpmu_capture_standin(struct perf_event *event)
{
	struct perf_event *standin = this_cpu_ptr(zenpmu_standins)->prepare;
	const struct perf_event_attr *attr = &event->attr;
	struct perf_event *parent = event->parent ?: event;

	if (in_nmi())
		standin++;
	standin->attr.sample_type = attr->sample_type;
	standin->attr.branch_sample_type = attr->branch_sample_type;
	standin->attr.exclude_kernel = attr->exclude_kernel;
	standin->attr.exclude_guest = attr->exclude_guest;
	standin->attr.exclude_callchain_kernel = attr->exclude_callchain_kernel;
	standin->attr.exclude_callchain_user = attr->exclude_callchain_user;
	standin->attr.sample_max_stack = attr->sample_max_stack;
	standin->attr.sample_regs_user = attr->sample_regs_user;
	standin->attr.sample_regs_intr = attr->sample_regs_intr;
	standin->attr.sample_stack_user = attr->sample_stack_user;
	standin->header_size = event->header_size;
	standin->id_header_size = event->id_header_size;
	standin->pmu = event->pmu;
	standin->ctx = event->ctx;
	standin->clock = event->clock;
	standin->ns = parent->ns;
	standin->id = parent->id;
	return standin;
}

void zenpmu_capture_prepare(struct zenpmu_capture *capture,
			    struct zenpmu_stream *stream,
			    struct perf_event *event,
			    const struct perf_sample_data *data,
			    struct pt_regs *regs)
{
	u64 preset = data->sample_flags & event->attr.sample_type;

	lockdep_assert_irqs_disabled();
	/*
	 * A copy: the PMU may have preset fields, and we may yet emit its own.
	 */
	capture->data = *data;
	capture->event = event;
	capture->regs = regs;
	/* Without its flag, a field is not even initialised. */
	capture->raw = preset & PERF_SAMPLE_RAW ? data->raw : NULL;
	capture->branches = preset & PERF_SAMPLE_BRANCH_STACK ? data->br_stack :
								NULL;
	capture->nr_values = 1;
	if (event->attr.read_format & PERF_FORMAT_GROUP)
		capture->nr_values +=
			READ_ONCE(event->group_leader->nr_siblings);

	/* With no ring, the core fills in every field and writes nothing. */
	stream->output(zenpmu_capture_standin(event), &capture->data, regs);
	capture->bytes = zenpmu_capture_bytes(capture);
}

static __always_inline void zenpmu_capture_put(void **pos, u64 word)
{
	*zenpmu_payload_word(pos) = word;
}

static __always_inline void zenpmu_capture_put_if(void **pos, u64 wanted,
						  u64 word)
{
	if (wanted)
		zenpmu_capture_put(pos, word);
}

/*
 * The sampling event is running, so all the time since its last update is both.
 */
static void zenpmu_capture_times(void **pos, struct perf_event *event,
				 bool children)
{
	u64 since = zenpmu_event_time(event) - event->tstamp;
	u64 enabled = event->total_time_enabled + since;
	u64 running = event->total_time_running + since;
	u64 format = event->attr.read_format;

	if (children) {
		enabled += atomic64_read(&event->child_total_time_enabled);
		running += atomic64_read(&event->child_total_time_running);
	}
	zenpmu_capture_put_if(pos, format & PERF_FORMAT_TOTAL_TIME_ENABLED,
			      enabled);
	zenpmu_capture_put_if(pos, format & PERF_FORMAT_TOTAL_TIME_RUNNING,
			      running);
}

static u64 zenpmu_capture_count(struct perf_event *member,
				struct perf_event *event)
{
	if (member != event && member->state == PERF_EVENT_STATE_ACTIVE)
		member->pmu->read(member);
	if (event->attr.inherit)
		return local64_read(&member->count);
	return local64_read(&member->count) +
	       atomic64_read(&member->child_count);
}

/*
 * Samples that only read as lost while they wait would not with a prompt
 * reader.
 */
static u64 zenpmu_capture_lost(struct perf_event *member,
			       struct zenpmu_stream *stream)
{
	s64 lost = atomic64_read(&member->lost_samples);

	if (member == READ_ONCE(stream->event))
		lost -= zenpmu_ledger_read(stream->config.ledger,
					   ZENPMU_QUEUED) +
			READ_ONCE(stream->unread[0].overflows) +
			READ_ONCE(stream->unread[1].overflows);
	return max(lost, 0LL);
}

/*
 * A group changes only on its own CPU, with interrupts off, but an NMI can come
 * in the middle of that. We write as many values as we have made room for,
 * whatever the list is like: it is a circle, so the walk cannot run off it.
 */
static void zenpmu_capture_read(void **pos,
				const struct zenpmu_capture *capture,
				struct zenpmu_stream *stream)
{
	struct perf_event *event = capture->event;
	u64 format = event->attr.read_format;
	bool group = format & PERF_FORMAT_GROUP;
	struct perf_event *member = group ? event->group_leader : event;
	u32 i;

	if (group) {
		zenpmu_capture_put(pos, capture->nr_values);
		zenpmu_capture_times(pos, event, false);
	}
	for (i = 0; i < capture->nr_values; i++) {
		if (i)
			member = list_next_entry(member, sibling_list);
		zenpmu_capture_put(pos, zenpmu_capture_count(member, event));
		if (!group)
			zenpmu_capture_times(pos, event, true);
		zenpmu_capture_put_if(pos, format & PERF_FORMAT_ID,
				      (member->parent ?: member)->id);
		zenpmu_capture_put_if(pos, format & PERF_FORMAT_LOST,
				      zenpmu_capture_lost(member, stream));
	}
}

/*
 * A size of 32 bits, and then the data. IBS's is its 32 bits of capabilities
 * and then whole registers. A core counter has four bytes of nothing.
 */
static void zenpmu_capture_raw(void **pos, const struct perf_raw_record *raw)
{
	const u32 *data;

	if (!raw) {
		zenpmu_capture_put(pos, sizeof(u32));
		return;
	}
	data = raw->frag.data;
	zenpmu_capture_put(pos, (u64)data[0] << 32 | raw->size);
	zenpmu_payload_write(pos, data + 1, raw->size - sizeof(u32));
}

static void zenpmu_capture_branches(void **pos,
				    const struct perf_event_attr *attr,
				    const struct perf_branch_stack *branches)
{
	zenpmu_capture_put(pos, branches ? branches->nr : 0);
	if (!branches)
		return;
	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		zenpmu_capture_put(pos, branches->hw_idx);
	zenpmu_payload_write(pos, branches->entries,
			     branches->nr * sizeof(*branches->entries));
}

static void zenpmu_capture_regs(void **pos, const struct perf_regs *regs,
				u64 mask)
{
	zenpmu_capture_put(pos, regs->abi);
	for (; regs->abi && mask; mask &= mask - 1)
		zenpmu_capture_put(pos, *(u64 *)((void *)regs->regs +
						 reg_offsets[__ffs64(mask)]));
}

/* Returns how many bytes shorter it has come out than was reserved. */
static u32 zenpmu_capture_stack(void **pos, const struct perf_sample_data *data)
{
	size_t wanted = data->stack_user_size, valid = 0, size = 0;
	u64 *size_field = zenpmu_payload_word(pos);
	const void __user *stack;

	*size_field = 0;
	if (!wanted)
		return 0;

	stack = (const void __user *)user_stack_pointer(data->regs_user.regs);
	while (valid < wanted) {
		size_t length = wanted - valid, copied, kept;
		void *piece = zenpmu_payload_next(pos, &length);

		copied = length -
			 copy_from_user_nmi(piece, stack + valid, length);
		/* A size of 0 would say that no field follows the stack. */
		kept = round_up(valid ? copied : max_t(size_t, copied, 1),
				sizeof(u64));
		memset(piece + copied, 0, kept - copied);
		valid += copied;
		size += kept;
		*pos = piece + kept;
		if (copied < length)
			break;
	}
	*size_field = size;
	zenpmu_capture_put(pos, valid);
	return round_up(wanted, sizeof(u64)) - size;
}

/*
 * For an overflow in a KVM guest the core has put in the guest's IP. It does
 * not tell us the guest's privilege level, so we go by the half of the address
 * space.
 */
static u16 zenpmu_capture_misc(const struct zenpmu_capture *capture)
{
	struct pt_regs *regs = capture->regs;
	u16 misc = regs->flags & PERF_EFLAGS_EXACT ? PERF_RECORD_MISC_EXACT_IP :
						     0;

	if (user_mode(regs))
		return misc | PERF_RECORD_MISC_USER;
	if (!(current->flags & PF_VCPU) ||
	    !(capture->event->attr.sample_type & PERF_SAMPLE_IP) ||
	    capture->data.ip == regs->ip)
		return misc | PERF_RECORD_MISC_KERNEL;
	return misc |
	       ((s64)capture->data.ip < 0 ? PERF_RECORD_MISC_GUEST_KERNEL :
					    PERF_RECORD_MISC_GUEST_USER);
}

/* Returns how many bytes shorter the record has come out than was reserved. */
static u32 zenpmu_capture_fields(void *pos,
				 const struct zenpmu_capture *capture,
				 struct zenpmu_stream *stream)
{
	const struct perf_event_attr *attr = &capture->event->attr;
	const struct perf_sample_data *data = &capture->data;
	u64 type = attr->sample_type;
	u32 unused = 0;

	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_IDENTIFIER, data->id);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_IP, data->ip);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_TID,
			      (u64)data->tid_entry.tid << 32 |
				      data->tid_entry.pid);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_TIME, data->time);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_ADDR, data->addr);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_ID, data->id);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_STREAM_ID,
			      capture->event->id);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_CPU,
			      data->cpu_entry.cpu);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_PERIOD, data->period);
	if (type & PERF_SAMPLE_READ)
		zenpmu_capture_read(&pos, capture, stream);
	if (type & PERF_SAMPLE_CALLCHAIN)
		zenpmu_payload_write(&pos, data->callchain,
				     (1 + data->callchain->nr) * sizeof(u64));
	if (type & PERF_SAMPLE_RAW)
		zenpmu_capture_raw(&pos, capture->raw);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		zenpmu_capture_branches(&pos, attr, capture->branches);
	if (type & PERF_SAMPLE_REGS_USER)
		zenpmu_capture_regs(&pos, &data->regs_user,
				    attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		unused = zenpmu_capture_stack(&pos, data);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_WEIGHT_TYPE,
			      data->weight.full);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_DATA_SRC,
			      data->data_src.val);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_TRANSACTION, data->txn);
	if (type & PERF_SAMPLE_REGS_INTR)
		zenpmu_capture_regs(&pos, &data->regs_intr,
				    attr->sample_regs_intr);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_PHYS_ADDR,
			      data->phys_addr);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_CGROUP, data->cgroup);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_DATA_PAGE_SIZE,
			      data->data_page_size);
	zenpmu_capture_put_if(&pos, type & PERF_SAMPLE_CODE_PAGE_SIZE,
			      data->code_page_size);
	return unused;
}

void zenpmu_capture_write(const struct zenpmu_capture *capture,
			  struct zenpmu_stream *stream,
			  struct zenpmu_entry *entry)
{
	entry->live_bytes = capture->bytes;
	entry->record_bytes = capture->bytes -
			      zenpmu_capture_fields(entry + 1, capture, stream);
	entry->misc = zenpmu_capture_misc(capture);
	entry->tid = current->pid;
	entry->task_hash = zenpmu_names_hash(current);
	entry->spot = hash_64(capture->regs->ip >> 8, 8) + entry->tid;
	entry->at_risk = false;
}
