/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue, and its memory. Each page is an allocation of its own, which is
 * freed as soon as the queue has released it, so that a stale pointer is caught.
 */
#ifndef UNIT_PAGES_H
#define UNIT_PAGES_H

#include "../../src/drain/queue.c"
#include "property.h"

static struct zenpmu_queue queue;
static unsigned long pages_held;

static inline struct zenpmu_page *alloc_page(void)
{
	pages_held++;
	return memset(aligned_alloc(PAGE_SIZE, PAGE_SIZE), 0xa5, PAGE_SIZE);
}

/* It is wiped for the test that runs without the sanitizers. */
static inline void free_page(struct zenpmu_page *page)
{
	pages_held--;
	explicit_bzero(page, PAGE_SIZE);
	free(page);
}

static inline void add_pages(unsigned long count)
{
	while (count--)
		zenpmu_queue_add_page(&queue, alloc_page());
}

static inline void free_released(void)
{
	while (queue.released)
		free_page(zenpmu_queue_take_released(&queue));
	expect(!queue.nr_released && queue.nr_pages == pages_held);
}

static inline void reset_queue(void)
{
	while (queue.first) {
		struct zenpmu_page *page = queue.first;

		queue.first = page->next;
		free_page(page);
	}
	expect(!pages_held);
	zenpmu_queue_init(&queue, alloc_page());
}

static inline unsigned long pages_in_use(void)
{
	return queue.nr_pages - zenpmu_queue_spare_pages(&queue);
}

static inline void compact(void)
{
	zenpmu_queue_compact_start(&queue);
	while (queue.compacted) {
		zenpmu_queue_compact_step(&queue);
		free_released();
	}
}

/* These walk the list without the queue's cursor. */
static inline struct zenpmu_entry *oldest(void)
{
	return zenpmu_queue_oldest(&queue);
}

static inline struct zenpmu_entry *entry_after(struct zenpmu_entry *entry)
{
	return entry->list.next == &queue.entries ? NULL : list_next_entry(entry, list);
}

/* No two words of any two samples are alike. */
static inline u64 payload_word(u32 serial, u32 offset)
{
	return (u64)serial << 32 | offset;
}

static inline void write_payload(struct zenpmu_entry *entry, u32 serial, u32 bytes)
{
	void *pos = entry + 1;

	for (u32 offset = 0; offset < bytes; offset += sizeof(u64))
		*zenpmu_payload_word(&pos) = payload_word(serial, offset);
}

static inline bool has_payload(struct zenpmu_entry *entry, u32 serial, u32 bytes)
{
	static u64 words[8192];
	void *pos = entry + 1;

	zenpmu_payload_read(&pos, words, bytes);
	for (u32 offset = 0; offset < bytes; offset += sizeof(u64))
		if (words[offset / sizeof(u64)] != payload_word(serial, offset))
			return false;
	return true;
}

#endif
