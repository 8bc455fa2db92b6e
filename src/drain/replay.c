// SPDX-License-Identifier: GPL-2.0
/*
 * Only the core can take room in a ring, and for a module it will only write a
 * sample. So the stand-in event samples two things:
 *
 *  - The prefix: the fields up to PERF_SAMPLE_CPU, preset from the waiting
 *    sample. The core must know of these, because a LOST record that it puts
 *    ahead of ours ends in the same fields.
 *  - Raw data, which is all the rest of the waiting sample. Its copy callback
 *    writes over the 4-byte size that the core puts before raw data, and the
 *    record then reads as one of the real event's.
 *
 * The callback also writes the header and the prefix once more, as they were
 * captured. It can do so unless they lie in the ring's previous page, whose
 * address we do not have, or there is no raw data to copy.
 */
#include <linux/pid_namespace.h>

#include <zenpmu/compat.h>

#include "replay.h"
#include "standin.h"

#define PREFIX_FIELDS                                                \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
	 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |      \
	 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define MAX_PREFIX_WORDS 8

struct zenpmu_replay {
	struct perf_sample_data data;
	struct {
		struct perf_event_header header;
		u64 prefix[MAX_PREFIX_WORDS];
	} start;
	u32 start_bytes;
	bool start_rewritten;

	u64 tid, time; /* as they are in the prefix, or 0 */
	u32 cpu;

	/* The raw data: the rest of the payload, and then a LOST record. */
	void *pos;
	u32 rest_bytes;
	u64 lost[ZENPMU_LOST_WORDS];
	u32 lost_bytes, lost_copied;
};

/* Called for each page of the ring that the raw data reaches. */
static unsigned long zenpmu_replay_copy(void *to, const void *from,
					unsigned long offset,
					unsigned long bytes)
{
	struct zenpmu_replay *replay = (struct zenpmu_replay *)from;
	u32 of_rest;

	if (!offset) {
		/* Records are aligned, so the size is in this page. */
		to -= sizeof(u32);
		bytes += sizeof(u32);
		replay->start_rewritten = offset_in_page(to) >=
					  replay->start_bytes;
		if (replay->start_rewritten)
			memcpy(to - replay->start_bytes, &replay->start,
			       replay->start_bytes);
	}

	of_rest = min_t(u32, bytes, replay->rest_bytes);
	zenpmu_payload_read(&replay->pos, to, of_rest);
	replay->rest_bytes -= of_rest;
	if (unlikely(bytes > of_rest)) {
		memcpy(to + of_rest, (void *)replay->lost + replay->lost_copied,
		       bytes - of_rest);
		replay->lost_copied += bytes - of_rest;
	}
	return 0;
}

static void zenpmu_replay_preset_tid(struct zenpmu_replay *replay)
{
	replay->data.tid_entry.pid = lower_32_bits(replay->tid);
	replay->data.tid_entry.tid = upper_32_bits(replay->tid);
}

/*
 * The stand-in's clock. The core asks it only when it writes a LOST record, for
 * which it overwrites our presets with the current task, time and CPU, in that
 * order. So here we can put the first two back.
 */
static u64 zenpmu_replay_clock(void)
{
	struct zenpmu_replay *replay = this_cpu_ptr(zenpmu_standins)->replay;

	zenpmu_replay_preset_tid(replay);
	return replay->time;
}

static void zenpmu_replay_load(struct zenpmu_replay *replay,
			       struct zenpmu_entry *entry, u64 type)
{
	struct perf_sample_data *data = &replay->data;
	u32 prefix_bytes = hweight64(type & PREFIX_FIELDS) * sizeof(u64);
	const u64 *word = replay->start.prefix;
	void *period;

	replay->start.header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = entry->misc,
		.size = entry->record_bytes,
	};
	replay->start_bytes = sizeof(replay->start.header) + prefix_bytes;
	replay->start_rewritten = false;
	replay->pos = entry + 1;
	replay->rest_bytes = entry->record_bytes - replay->start_bytes;
	replay->lost_bytes = 0;
	replay->lost_copied = 0;
	zenpmu_payload_read(&replay->pos, replay->start.prefix, prefix_bytes);

	/* It comes next, and merging may have changed it. */
	period = replay->pos;
	if (type & PERF_SAMPLE_PERIOD)
		*zenpmu_payload_word(&period) = entry->weight;

	perf_sample_data_init(data, 0, 0);
	data->sample_flags |= type & PREFIX_FIELDS;
	data->id = type & PERF_SAMPLE_IDENTIFIER ? *word++ : 0;
	data->ip = type & PERF_SAMPLE_IP ? *word++ : 0;
	replay->tid = type & PERF_SAMPLE_TID ? *word++ : 0;
	replay->time = type & PERF_SAMPLE_TIME ? *word++ : 0;
	data->addr = type & PERF_SAMPLE_ADDR ? *word++ : 0;
	data->id = type & PERF_SAMPLE_ID ? *word++ : data->id;
	data->stream_id = type & PERF_SAMPLE_STREAM_ID ? *word++ : 0;
	replay->cpu = type & PERF_SAMPLE_CPU ? *word : 0;

	zenpmu_replay_preset_tid(replay);
	data->time = replay->time;
	data->cpu_entry.cpu = replay->cpu;
	data->cpu_entry.reserved = 0;
}

/*
 * Whether the callback will reach the header, even behind a LOST record of the
 * core's. A wrong guess, after a lie in the control page or an NMI's record,
 * leaves a sample with some bytes too many at its end, which readers skip.
 */
static bool zenpmu_replay_reaches_start(const struct zenpmu_replay *replay,
					struct zenpmu_ring *ring)
{
	return offset_in_page(zenpmu_ring_head(ring)) + sizeof(replay->lost) +
		       replay->start_bytes <
	       PAGE_SIZE;
}

/*
 * The core writes a LOST record only for what it has refused itself. Ours rides
 * at the end of the raw data, and becomes a record of its own when the callback
 * rewrites the sample's header with the sample's own size.
 */
static void zenpmu_replay_add_lost(struct zenpmu_replay *replay,
				   struct perf_event *parent, u64 lost)
{
	u64 type = parent->attr.sample_id_all ? parent->attr.sample_type : 0;
	struct perf_event_header *header = (void *)replay->lost;
	u64 *word = replay->lost + 1;

	*word++ = parent->id;
	*word++ = lost;
	if (type & PERF_SAMPLE_TID)
		*word++ = replay->tid;
	if (type & PERF_SAMPLE_TIME)
		*word++ = replay->time;
	if (type & PERF_SAMPLE_ID)
		*word++ = parent->id;
	if (type & PERF_SAMPLE_STREAM_ID)
		*word++ = replay->data.stream_id;
	if (type & PERF_SAMPLE_CPU)
		*word++ = replay->cpu;
	if (type & PERF_SAMPLE_IDENTIFIER)
		*word++ = parent->id;

	replay->lost_bytes = (word - replay->lost) * sizeof(u64);
	*header = (struct perf_event_header){
		.type = PERF_RECORD_LOST,
		.size = replay->lost_bytes,
	};
}

static bool zenpmu_replay_has_room_for_lost(const struct zenpmu_replay *replay,
					    struct zenpmu_ring *ring)
{
	u32 bytes = replay->start.header.size + sizeof(replay->lost);

	return bytes <= U16_MAX &&
	       zenpmu_ring_fill(ring) + bytes + sizeof(replay->lost) <
		       ring->size;
}

/* Returns whether the core took the record. */
static bool zenpmu_replay_output(struct zenpmu_replay *replay,
				 struct zenpmu_stream *stream,
				 const void *rb, bool wake)
{
	/*
	 * If the sample has no time, nothing puts its tid back after a LOST
	 * record. The current task could be anybody's, so the core gets to look
	 * it up in a namespace where no task has a number.
	 */
	static struct pid_namespace empty_ns;
	struct zenpmu_standins *standins = this_cpu_ptr(zenpmu_standins);
	u32 raw_bytes = replay->rest_bytes + replay->lost_bytes;
	struct perf_event *standin = &standins->output;
	struct perf_event *parent = stream->event;
	u64 type = parent->attr.sample_type & PREFIX_FIELDS;
	u16 misc = replay->start.header.misc;
	struct perf_raw_record raw = {
		.frag.copy = zenpmu_replay_copy,
		.frag.data = replay,
		.frag.size = raw_bytes - sizeof(u32),
		.size = raw_bytes - sizeof(u32),
	};
	struct pt_regs regs __uninitialized;

	/* The core takes the header's misc from these, and Linux 6.1 the IP. */
	regs.ip = replay->data.ip;
	regs.cs = (misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
				  PERF_RECORD_MISC_USER ?
			  __USER_CS :
			  __KERNEL_CS;
	regs.flags = misc & PERF_RECORD_MISC_EXACT_IP ? PERF_EFLAGS_EXACT : 0;

	standin->header_size =
		hweight64(type & (PERF_SAMPLE_IP | PERF_SAMPLE_ADDR)) *
		sizeof(u64);
	standin->id_header_size = parent->id_header_size;
	if (raw_bytes) {
		type |= PERF_SAMPLE_RAW;
		replay->data.raw = &raw;
		replay->data.sample_flags |= PERF_SAMPLE_RAW;
		zenpmu_sample_grow(&replay->data, raw_bytes);
	}
	standin->attr.sample_type = type;
	standin->attr.sample_id_all = parent->attr.sample_id_all;
	standin->attr.wakeup_events = wake;
	standin->id = parent->id;
	standin->ns = &empty_ns;
	standin->clock = zenpmu_replay_clock;
	standins->replay = replay;
	atomic64_set(&standin->lost_samples, 0);

	/*
	 * The core frees a ring after a grace period, and interrupts are off.
	 */
	standin->rb = (struct perf_buffer *)rb;
	stream->output(standin, &replay->data, &regs);
	standin->rb = NULL;

	if (standin->pending_wakeup) {
		standin->pending_wakeup = 0;
		parent->pending_wakeup = 1;
		irq_work_queue(&parent->pending_irq);
	}
	return !atomic64_read(&standin->lost_samples);
}

/*
 * Whether the core has written the start of the record otherwise than it was.
 */
static bool zenpmu_replay_is_restamped(const struct zenpmu_replay *replay,
				       u64 type)
{
	const struct perf_sample_data *data = &replay->data;

	if (replay->start_rewritten)
		return false;
	return (replay->start.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) >
		       PERF_RECORD_MISC_USER ||
	       data->tid_entry.tid != upper_32_bits(replay->tid) ||
	       data->cpu_entry.cpu != replay->cpu;
}

struct zenpmu_replay_result
zenpmu_replay(struct zenpmu_ring *ring,
	      const struct zenpmu_replay_request *request)
{
	struct zenpmu_stream *stream = zenpmu_entry_stream(request->entry);
	u64 type = stream->event->attr.sample_type;
	struct zenpmu_replay replay __uninitialized;
	struct zenpmu_replay_result result = {};
	bool reaches_start;

	lockdep_assert_held(&stream->lock);
	zenpmu_replay_load(&replay, request->entry, type);
	reaches_start = zenpmu_replay_reaches_start(&replay, ring);

	/*
	 * In an interrupt of a KVM guest, some kernels label any sample as the
	 * guest's. That must wait, unless the callback can put it right.
	 */
	if (in_hardirq() && current->flags & PF_VCPU &&
	    !(reaches_start && replay.rest_bytes)) {
		result.postponed = true;
		return result;
	}

	if (request->lost && reaches_start &&
	    zenpmu_replay_has_room_for_lost(&replay, ring))
		zenpmu_replay_add_lost(&replay, stream->event, request->lost);

	result.written = zenpmu_replay_output(&replay, stream, ring->key.rb,
					      request->wake);
	result.restamped = zenpmu_replay_is_restamped(&replay, type);
	result.lost_reported = replay.lost_bytes && replay.start_rewritten;
	result.time = replay.time;
	return result;
}
