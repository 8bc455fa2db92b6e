// SPDX-License-Identifier: GPL-2.0
/* Mapping rings, moving them, reading them and lying in their control pages. */
#include <sys/mman.h>

#include "../../progs/lib/work.h"
#include "fuzz.h"

#define STALL_BURSTS	24
#define BURST_PERIODS	14
#define BURST_TICKS	3
#define CATCH_UP_READS	3

bool slot_unmap(struct slot *slot)
{
	void *control = slot->control;

	slot->control = NULL;
	return control && !munmap(control, slot->length);
}

static int protection(bool writable)
{
	return PROT_READ | (writable ? PROT_WRITE : 0);
}

/* A second mapping replaces the first only once it is there. */
bool slot_map(struct slot *slot, size_t pages, bool writable)
{
	size_t length = (1 + pages) * PAGE;
	void *control = mmap(NULL, length, protection(writable), MAP_SHARED,
			     slot->fd, 0);

	if (control == MAP_FAILED)
		return false;
	slot_unmap(slot);
	slot->control = control;
	slot->length = length;
	slot->writable = writable;
	return true;
}

static bool map(struct slot *slot)
{
	return slot_map(slot, one_of(0, 1, 1, 1, 1, 2, 2, 3, 8),
			!random_one_in(10));
}

/* Kernels that let a ring's mapping be split keep its head for a moment. */
static bool unmap(struct slot *slot)
{
	if (slot->length > PAGE && random_one_in(8) &&
	    !munmap((char *)slot->control + PAGE, slot->length - PAGE))
		slot->length = PAGE;
	return slot_unmap(slot);
}

static bool move(struct slot *slot)
{
	void *place = mmap(NULL, slot->length, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (place == MAP_FAILED ||
	    mremap(slot->control, slot->length, slot->length,
		   MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED)
		return false;
	slot->control = place;
	return true;
}

static bool protect(struct slot *slot)
{
	bool writable = !random_one_in(3);

	if (random_one_in(2))
		madvise(slot->control, slot->length, MADV_DONTNEED);
	if (mprotect(slot->control, slot->length, protection(writable)))
		return false;
	slot->writable = writable;
	return true;
}

/* Frees all of the ring, or a part that need not end between two records. */
static bool consume(struct slot *slot)
{
	struct perf_event_mmap_page *control = slot->control;
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	uint64_t used = head - control->data_tail;

	if (random_one_in(4))
		head -= random_below(used);
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
	return used;
}

static bool scribble(struct slot *slot)
{
	struct perf_event_mmap_page *control = slot->control;
	__u64 *words[] = {
		&control->data_tail, &control->data_tail, &control->data_head,
		&control->data_offset, &control->data_size, &control->aux_size,
		(__u64 *)control + random_below(PAGE / sizeof(__u64)),
	};

	*random_item(words) = one_of(0, control->data_head) + random_extreme();
	return true;
}

/* A clock's period is a time, of which the emulator's speed says nothing. */
static void burst(const struct perf_event_attr *attr)
{
	uint64_t end = now_ns() + BURST_TICKS * attr->sample_period;

	do {
		spin(BURST_PERIODS * DEFAULT_PERIOD);
	} while (attr->type == PERF_TYPE_SOFTWARE && now_ns() < end);
}

static bool stall_for(struct slot *slot, enum source source, int bursts)
{
	if (!slot_open(slot, drainable_attr(source), 0, -1) ||
	    !slot_map(slot, 1, true))
		return false;
	/* The naps are for the driver's worker, and for cpu's rate limit. */
	while (bursts--) {
		burst(&slot->attr);
		sleep_ms(3);
	}
	return true;
}

/* Leaves an event with a backlog for the other operations to meet. */
static bool stall(struct slot *slot)
{
	return stall_for(slot, random_source(), random_below(STALL_BURSTS));
}

void stall_and_catch_up(enum source source)
{
	if (!stall_for(slots, source, STALL_BURSTS))
		return;
	for (int reads = 0; reads < CATCH_UP_READS; reads++) {
		consume(slots);
		sleep_ms(3);
	}
}

const struct operation ring_operations[] = {
	{ "mmap",	150, NEEDS_EVENT, map },
	{ "munmap",	 50, NEEDS_MAPPING, unmap },
	{ "mremap",	 30, NEEDS_MAPPING, move },
	{ "mprotect",	 30, NEEDS_MAPPING, protect },
	{ "consume",	500, NEEDS_WRITABLE, consume },
	{ "scribble",	150, NEEDS_WRITABLE, scribble },
	{ "stall",	 10, 0, stall },
	{}
};
