// SPDX-License-Identifier: GPL-2.0
/* The queue beside a plain list: any sequence of calls keeps order and bytes. */
#include "pages.h"

#define QUEUES		100
#define STEPS		1500
#define MAX_PAYLOAD	65536ULL
#define HEADER		sizeof(struct zenpmu_entry)

struct sample {
	u32 serial;
	u32 bytes;	/* of payload that must survive */
	u32 room;	/* that it takes; more if it could not be shortened */
};

/* All that waits, in order. The first @nr_admitted are the consumer's. */
static struct sample list[2 * STEPS];
static unsigned int nr_listed, nr_admitted, serials;
static unsigned int payload_bits;

static void start(void)
{
	reset_queue();
	nr_listed = 0;
	nr_admitted = 0;
	payload_bits = 4 + any_below(14);
}

/* Some end at the end of the page, or leave just too little for a header. */
static u32 any_payload(void)
{
	size_t left = zenpmu_page_left(queue.head), tail = 8 * any_below(9);

	if (!any_below(8) && left >= HEADER + tail)
		return left - HEADER - tail;
	return min(any_magnitude(payload_bits), MAX_PAYLOAD) & ~7;
}

static bool has_room(u32 bytes)
{
	size_t left = zenpmu_page_left(queue.head);
	unsigned long spare = 0;

	for (struct zenpmu_page *at = zenpmu_page_of(queue.head); at->next; at = at->next)
		spare++;
	expect(zenpmu_queue_spare_pages(&queue) == spare);
	return HEADER + bytes <= (left < HEADER ? 0 : left) + spare * ZENPMU_PAGE_DATA;
}

/* With @nested, an NMI puts an entry behind it before it is shortened. */
static void produce(u32 room, u32 bytes, bool nested)
{
	bool fits = has_room(room);
	struct zenpmu_entry *entry;
	unsigned int index = nr_listed;

	zenpmu_queue_begin(&queue);
	entry = zenpmu_queue_reserve(&queue, room);
	expect(!entry == !fits);
	if (entry) {
		list[nr_listed++] = (struct sample){ ++serials, bytes, room };
		entry->tid = serials;
		write_payload(entry, serials, room);
		if (nested)
			produce(64, 8, false);
		zenpmu_queue_shorten(&queue, entry, bytes);
		if (nr_listed == index + 1)
			list[index].room = bytes;
	}
	zenpmu_queue_end(&queue);
}

static void produce_any(void)
{
	u32 room = any_payload();

	if (any_below(4) && !has_room(room))
		add_pages(room / ZENPMU_PAGE_DATA + any_below(3));
	produce(room, any_below(3) ? room : any_below(room + 1) & ~7, !any_below(8));
}

static bool is_sample(struct zenpmu_entry *entry, const struct sample *sample)
{
	return entry && entry->tid == sample->serial &&
	       entry->payload_bytes == sample->room &&
	       has_payload(entry, sample->serial, sample->bytes);
}

static bool admit(void)
{
	struct zenpmu_entry *entry = zenpmu_queue_admit(&queue);

	return expect(!entry == (nr_admitted == nr_listed)) && entry &&
	       expect(is_sample(entry, &list[nr_admitted++]));
}

static struct zenpmu_entry *entry_at(unsigned int index)
{
	struct zenpmu_entry *entry = oldest();

	while (index--)
		entry = entry_after(entry);
	return entry;
}

static void remove_at(unsigned int index)
{
	struct zenpmu_entry *entry = entry_at(index), *cursor = queue.cursor;

	expect(is_sample(entry, &list[index]));
	if (cursor == entry)
		cursor = entry_after(entry);
	zenpmu_queue_remove(&queue, entry);
	expect(queue.cursor == cursor);
	expect(!index || queue.has_gaps);
	memmove(&list[index], &list[index + 1], (--nr_listed - index) * sizeof(*list));
	nr_admitted--;
	free_released();
}

static void sweep_to(unsigned int end)
{
	/* A compaction that is given up has left gaps. */
	bool has_gaps = queue.has_gaps || queue.compacted;

	zenpmu_queue_rewind(&queue);
	expect(!queue.compacted && queue.has_gaps == has_gaps);
	for (unsigned int i = 0; i < end; i++) {
		if (!expect(queue.cursor && queue.cursor->tid == list[i].serial))
			return;
		zenpmu_queue_advance(&queue);
	}
	expect(!queue.cursor == (end == nr_admitted));
}

static void compact_a_little(void)
{
	if (!queue.compacted)
		zenpmu_queue_compact_start(&queue);
	for (u64 n = 1 + any_magnitude(5); n && queue.compacted; n--) {
		size_t bytes = queue.cursor ? HEADER + queue.cursor->payload_bytes : 0;
		size_t copied = zenpmu_queue_compact_step(&queue);

		expect(!copied || copied == bytes);
		free_released();
	}
}

static void random_step(unsigned int percent_produced)
{
	unsigned int choice = any_below(20);

	if (any_below(100) < percent_produced)
		produce_any();
	else if (choice < 5)
		while (admit() && any_below(4))
			;
	else if (choice < 9)
		compact_a_little();
	else if (choice < 10)
		sweep_to(any_below(nr_admitted + 1));
	else if (nr_admitted)
		remove_at(choice < 14 ? 0 : any_below(nr_admitted));

	expect(queue.nr_entries == nr_admitted);
	expect(zenpmu_queue_is_empty(&queue) == !nr_listed);
}

static void random_steps(void)
{
	unsigned int percent_produced = 20 + any_below(40);

	start();
	for (int step = 0; step < STEPS && !property_failed; step++)
		random_step(percent_produced);
}

static void consume_all(void)
{
	while (admit())
		;
	while (nr_admitted && !property_failed)
		remove_at(0);
}

static void random_calls(void)
{
	for (int i = 0; i < QUEUES && !property_failed; i++) {
		random_steps();
		consume_all();
		expect(zenpmu_queue_is_empty(&queue));
	}
}

static void plain_fifo(void)
{
	for (int i = 0; i < QUEUES && !property_failed; i++) {
		start();
		for (int step = 0; step < STEPS / 5; step++) {
			produce_any();
			if (any_below(2) && admit())
				remove_at(0);
			expect(!queue.has_gaps);
		}
		consume_all();
		expect(pages_in_use() == 1);
	}
}

/* What the list takes when it is packed, and the page that the head is in. */
static unsigned long pages_needed(void)
{
	size_t end = 0;

	for (unsigned int i = 0; i < nr_listed; i++) {
		size_t left = ZENPMU_PAGE_DATA - end % ZENPMU_PAGE_DATA;

		end += (left < HEADER ? left : 0) + HEADER + list[i].room;
	}
	return (end + ZENPMU_PAGE_DATA - 1) / ZENPMU_PAGE_DATA + 1;
}

static void expect_compacted(void)
{
	compact();
	expect(!queue.has_gaps);
	expect(pages_in_use() <= pages_needed());
	consume_all();
}

static void compaction_frees(void)
{
	for (int i = 0; i < QUEUES / 2 && !property_failed; i++) {
		random_steps();
		while (admit())
			;
		for (unsigned int at = 1; at < nr_admitted; at++)
			remove_at(at);
		expect_compacted();
	}
}

/* As when one task's samples have gone ahead of the others. */
static void long_gaps(void)
{
	for (unsigned int behind = 0; behind < 4; behind++) {
		start();
		add_pages(400);
		for (int i = 0; i < 300; i++)
			produce(PAGE_SIZE, PAGE_SIZE, false);
		while (admit())
			;
		while (nr_admitted > 1 + behind)
			remove_at(1);
		expect_compacted();
	}
}

static void closing(void)
{
	for (int i = 0; i < QUEUES && !property_failed; i++) {
		start();
		for (int step = 0; step < STEPS / 10; step++) {
			random_step(30);
			expect(!nr_listed || !zenpmu_queue_close(&queue));
		}
		consume_all();
		add_pages(1);
		expect(zenpmu_queue_close(&queue));

		zenpmu_queue_begin(&queue);
		expect(!zenpmu_queue_reserve(&queue, 0));
		expect(!zenpmu_queue_spare_pages(&queue));
		zenpmu_queue_end(&queue);
		expect(zenpmu_queue_is_empty(&queue) && !zenpmu_queue_admit(&queue));
	}
}

int main(void)
{
	static const struct property properties[] = {
		{ "order, payloads and pages survive random calls", random_calls },
		{ "as a FIFO it refuses only when full, and keeps one page", plain_fifo },
		{ "a compaction leaves only the pages that are needed", compaction_frees },
		{ "however long a gap is", long_gaps },
		{ "only an empty queue closes, and then takes nothing", closing },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
