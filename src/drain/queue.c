// SPDX-License-Identifier: GPL-2.0
/* The queue of waiting samples. Its header explains who may do what. */
#include <linux/string.h>

#include "queue.h"

/* One removal can empty thousands of pages. Later calls release the rest. */
#define MAX_RELEASE 64

static void *zenpmu_queue_next_page(const void *pos)
{
	/* Pairs with zenpmu_queue_add_page(). */
	struct zenpmu_page *next = smp_load_acquire(&zenpmu_page_of(pos)->next);

	return next ? next->data : NULL;
}

/* Where the entry that follows @pos has its header. NULL past the last page. */
static struct zenpmu_entry *zenpmu_queue_entry_at(void *pos)
{
	if (zenpmu_page_left(pos) >= sizeof(struct zenpmu_entry))
		return pos;
	return zenpmu_queue_next_page(pos);
}

/* Where a payload of @bytes behind @entry ends. NULL past the last page. */
static void *zenpmu_queue_end_of(struct zenpmu_entry *entry, size_t bytes)
{
	void *pos = entry + 1;

	while (pos && bytes > zenpmu_page_left(pos)) {
		bytes -= zenpmu_page_left(pos);
		pos = zenpmu_queue_next_page(pos);
	}
	return pos ? pos + bytes : NULL;
}

void zenpmu_payload_read(void **pos, void *to, size_t bytes)
{
	while (bytes) {
		size_t length = bytes;
		void *piece = zenpmu_payload_next(pos, &length);

		memcpy(to, piece, length);
		to += length;
		bytes -= length;
	}
}

/* @from may overlap the payload from above, as it does in a compaction. */
void zenpmu_payload_write(void **pos, const void *from, size_t bytes)
{
	while (bytes) {
		size_t length = bytes;
		void *piece = zenpmu_payload_next(pos, &length);

		memmove(piece, from, length);
		from += length;
		bytes -= length;
	}
}

/* An NMI that comes between the load and the store leaves @nest as it was. */
void zenpmu_queue_begin(struct zenpmu_queue *q)
{
	WRITE_ONCE(q->nest, READ_ONCE(q->nest) + 1);
	barrier();
}

struct zenpmu_entry *zenpmu_queue_reserve(struct zenpmu_queue *q, u32 bytes)
{
	struct zenpmu_entry *entry;
	void *head, *end;

	/*
	 * The head moves under us if an NMI reserves, or the queue is closed.
	 */
	do {
		head = READ_ONCE(q->head);
		entry = head ? zenpmu_queue_entry_at(head) : NULL;
		end = entry ? zenpmu_queue_end_of(entry, bytes) : NULL;
		if (!end)
			return NULL;
	} while (cmpxchg(&q->head, head, end) != head);

	entry->payload_bytes = bytes;
	return entry;
}

/* If an NMI has put an entry behind this one, the room stays taken. */
void zenpmu_queue_shorten(struct zenpmu_queue *q, struct zenpmu_entry *entry,
			  u32 bytes)
{
	void *end = zenpmu_queue_end_of(entry, entry->payload_bytes);

	if (cmpxchg(&q->head, end, zenpmu_queue_end_of(entry, bytes)) == end)
		entry->payload_bytes = bytes;
}

/*
 * Only the outermost producer publishes, since an NMI's entry lies behind one
 * that is still being written. An NMI that comes after we have read the head,
 * and before @nest is 0, leaves its entry to us; so we look at the head once
 * more. If @nest were cleared before the store, that store could take back
 * what such an NMI had published.
 */
void zenpmu_queue_end(struct zenpmu_queue *q)
{
	unsigned int nest = READ_ONCE(q->nest);
	void *head;

	barrier();
	if (nest > 1) {
		WRITE_ONCE(q->nest, nest - 1);
		return;
	}
	do {
		WRITE_ONCE(q->nest, 1);
		head = READ_ONCE(q->head);
		/* Pairs with zenpmu_queue_admit(). */
		smp_store_release(&q->published, head);
		WRITE_ONCE(q->nest, 0);
	} while (unlikely(READ_ONCE(q->head) != head));
}

/*
 * The head's page cannot be released while we look at it: the consumer gets
 * past it only once an entry beyond it has been published.
 */
unsigned long zenpmu_queue_spare_pages(const struct zenpmu_queue *q)
{
	void *head = READ_ONCE(q->head);

	return head ? READ_ONCE(q->last_index) - zenpmu_page_of(head)->index :
		      0;
}

void zenpmu_queue_init(struct zenpmu_queue *q, struct zenpmu_page *page)
{
	*page = (struct zenpmu_page){};
	*q = (struct zenpmu_queue){
		.head = page->data,
		.published = page->data,
		.admitted = page->data,
		.first = page,
		.last = page,
		.nr_pages = 1,
	};
	INIT_LIST_HEAD(&q->entries);
}

void zenpmu_queue_add_page(struct zenpmu_queue *q, struct zenpmu_page *page)
{
	*page = (struct zenpmu_page){ .index = q->last_index + 1 };
	WRITE_ONCE(q->last_index, page->index);
	/* A producer that follows the link must find the page's own cleared. */
	smp_store_release(&q->last->next, page);
	q->last = page;
	q->nr_pages++;
}

struct zenpmu_page *zenpmu_queue_take_released(struct zenpmu_queue *q)
{
	struct zenpmu_page *page = q->released;

	if (page) {
		q->released = page->next;
		q->nr_released--;
	}
	return page;
}

/*
 * Unchains the pages from *@link up to that of @entry, or of the next to come.
 */
static void zenpmu_queue_release(struct zenpmu_queue *q,
				 struct zenpmu_page **link,
				 struct zenpmu_entry *entry)
{
	struct zenpmu_page *keep = zenpmu_page_of(entry ?: q->admitted);
	unsigned int i;

	for (i = 0; i < MAX_RELEASE && *link != keep; i++) {
		struct zenpmu_page *page = *link;

		*link = page->next;
		page->next = q->released;
		q->released = page;
		q->nr_released++;
		q->nr_pages--;
	}
}

void zenpmu_queue_release_front(struct zenpmu_queue *q)
{
	/* A compaction may yet move entries into those pages. */
	if (!q->compacted)
		zenpmu_queue_release(q, &q->first, zenpmu_queue_oldest(q));
}

struct zenpmu_entry *zenpmu_queue_admit(struct zenpmu_queue *q)
{
	/*
	 * Pairs with zenpmu_queue_end(). NULL if that found the queue closed.
	 */
	void *published = smp_load_acquire(&q->published);
	struct zenpmu_entry *entry;

	if (published == q->admitted || !published)
		return NULL;

	entry = zenpmu_queue_entry_at(q->admitted);
	list_add_tail(&entry->list, &q->entries);
	WRITE_ONCE(q->nr_entries, q->nr_entries + 1);
	/* Or the compaction would take it for part of a gap. */
	if (q->compacted && !q->cursor)
		q->cursor = entry;
	/*
	 * In the other order the queue would look empty for a moment, and a
	 * new sample would go into the ring ahead of this one.
	 */
	smp_store_release(&q->admitted,
			  zenpmu_queue_end_of(entry, entry->payload_bytes));
	return entry;
}

void zenpmu_queue_remove(struct zenpmu_queue *q, struct zenpmu_entry *entry)
{
	if (entry == q->cursor)
		zenpmu_queue_advance(q);
	if (entry != zenpmu_queue_oldest(q))
		q->has_gaps = true;
	list_del(&entry->list);
	WRITE_ONCE(q->nr_entries, q->nr_entries - 1);
	zenpmu_queue_release_front(q);
}

void zenpmu_queue_rewind(struct zenpmu_queue *q)
{
	q->cursor = zenpmu_queue_oldest(q);
	if (q->compacted)
		q->has_gaps = true;
	q->compacted = NULL;
}

void zenpmu_queue_advance(struct zenpmu_queue *q)
{
	q->cursor = list_is_last(&q->cursor->list, &q->entries) ?
			    NULL :
			    list_next_entry(q->cursor, list);
}

void zenpmu_queue_compact_start(struct zenpmu_queue *q)
{
	zenpmu_queue_rewind(q);
	q->compacted = q->first->data;
	q->has_gaps = false;
}

/*
 * Moves the cursor's entry down to @to, which is earlier in the chain. The two
 * may overlap, but each piece is read before a later one is written over it.
 */
static size_t zenpmu_queue_move(struct zenpmu_queue *q, struct zenpmu_entry *to)
{
	struct zenpmu_entry *entry = q->cursor;
	struct list_head *before = entry->list.prev;
	size_t left = entry->payload_bytes;
	void *from = entry + 1;

	zenpmu_queue_advance(q);
	list_del(&entry->list);
	memmove(to, entry, sizeof(*to));
	list_add(&to->list, before);

	q->compacted = to + 1;
	while (left) {
		size_t length = left;
		void *piece = zenpmu_payload_next(&from, &length);

		zenpmu_payload_write(&q->compacted, piece, length);
		left -= length;
	}
	return sizeof(*to) + to->payload_bytes;
}

size_t zenpmu_queue_compact_step(struct zenpmu_queue *q)
{
	struct zenpmu_page *page = zenpmu_page_of(q->compacted);
	struct zenpmu_page *next = zenpmu_page_of(q->cursor ?: q->admitted);
	struct zenpmu_entry *to;

	/* A long gap takes several steps. */
	if (page != next && page->next != next) {
		zenpmu_queue_release(q, &page->next, q->cursor);
		return 0;
	}
	if (!q->cursor) {
		q->compacted = NULL;
		zenpmu_queue_release_front(q);
		return 0;
	}

	to = zenpmu_queue_entry_at(q->compacted);
	if (to != q->cursor)
		return zenpmu_queue_move(q, to);
	zenpmu_queue_advance(q);
	q->compacted = zenpmu_queue_end_of(to, to->payload_bytes);
	return 0;
}

bool zenpmu_queue_close(struct zenpmu_queue *q)
{
	return !q->nr_entries &&
	       cmpxchg(&q->head, q->admitted, NULL) == q->admitted;
}
