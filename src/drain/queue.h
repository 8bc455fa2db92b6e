/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The queue in which a ring's samples wait: entries of any size, back to back
 * in a chain of pages. It allocates nothing and knows nothing of perf, so the
 * unit tests can run it on any host.
 *
 * Producers append at @head, into spare pages that the consumer has chained on
 * beforehand. Like the writers of a perf ring they run on one CPU at a time,
 * with interrupts off, and an NMI may interrupt one with another.
 *
 * There is one consumer at a time, on any CPU. It first admits what has been
 * published to a list of its own. From there it may remove entries in any
 * order, and move them down to close the gaps, without a producer's noticing.
 *
 *  first              admitted      published       head         last
 *  | entries, and gaps | new entries | being written | spare pages |
 */
#ifndef ZENPMU_QUEUE_H
#define ZENPMU_QUEUE_H

#include <linux/atomic.h>
#include <linux/compiler.h>
#include <linux/list.h>
#include <linux/minmax.h>
#include <linux/types.h>
#include <asm/page.h>

struct zenpmu_page {
	struct zenpmu_page *next;
	unsigned long index;	/* counts up, as pages are chained on */
	u8 data[];
};

#define ZENPMU_PAGE_DATA	(PAGE_SIZE - sizeof(struct zenpmu_page))

struct zenpmu_merge_key;

/*
 * This header lies in one page. The payload behind it may run on into others.
 */
struct zenpmu_entry {
	struct list_head list;
	u32 payload_bytes;

	/* The queue does not look at the rest. */
	u32 overflows;		/* that it stands for; more than 1 if merged */
	u64 weight;		/* the sum of their periods */
	struct zenpmu_merge_key *key;	/* its event */
	u32 tid;		/* in the initial pid namespace */
	u32 task_hash;		/* see names.h */
	u16 record_bytes;	/* the room that it will take in the ring */
	u16 live_bytes;		/* and would have taken with all of its stack */
	u16 misc;		/* of the record's header */
	u8 spot;		/* a hash of its task and IP */
	bool at_risk;		/* see names.h */
};

struct zenpmu_queue {
	/* The producers'. Positions are addresses within the pages. */
	void *head;		/* NULL once the queue is closed */
	void *published;
	unsigned int nest;

	/* The consumer's. */
	void *admitted;
	struct list_head entries;
	unsigned long nr_entries;
	struct zenpmu_page *first, *last;
	unsigned long last_index, nr_pages;
	struct zenpmu_page *released;	/* out of the chain, to free or reuse */
	unsigned long nr_released;
	bool has_gaps;

	/*
	 * One sweep at a time goes over the entries, in as many steps as it
	 * likes.
	 */
	struct zenpmu_entry *cursor;	/* the next to visit; NULL at the end */
	void *compacted;	/* while compacting: where the cursor's entry goes */
};

/* A position can be the very end of a page, but never its start. */
static inline struct zenpmu_page *zenpmu_page_of(const void *pos)
{
	return (struct zenpmu_page *)(((unsigned long)pos - 1) & PAGE_MASK);
}

static inline size_t zenpmu_page_left(const void *pos)
{
	return -(unsigned long)pos & ~PAGE_MASK;
}

/*
 * Walks a payload. Returns the next piece that lies in one page, cuts *@bytes
 * to its length, and moves *@pos past it.
 */
static inline void *zenpmu_payload_next(void **pos, size_t *bytes)
{
	void *piece = *pos;

	if (unlikely(!zenpmu_page_left(piece)))
		piece = zenpmu_page_of(piece)->next->data;
	*bytes = min(*bytes, zenpmu_page_left(piece));
	*pos = piece + *bytes;
	return piece;
}

/* Payloads are whole words, so no word lies in two pages. */
static inline u64 *zenpmu_payload_word(void **pos)
{
	u64 *word = *pos;

	if (unlikely(!zenpmu_page_left(word)))
		word = (u64 *)zenpmu_page_of(word)->next->data;
	*pos = word + 1;
	return word;
}

void zenpmu_payload_read(void **pos, void *to, size_t bytes);
void zenpmu_payload_write(void **pos, const void *from, size_t bytes);

/* From any context. An entry that is still being written counts. */
static inline bool zenpmu_queue_is_empty(const struct zenpmu_queue *q)
{
	/* Pairs with zenpmu_queue_admit(), which counts the entry first. */
	void *admitted = smp_load_acquire(&q->admitted);
	void *head = READ_ONCE(q->head);

	return (head == admitted || !head) && !READ_ONCE(q->nr_entries);
}

/*
 * A producer. Between begin and end it may reserve an entry, with a payload of
 * a multiple of 8 bytes; NULL means that the spare pages do not hold it. It may
 * then give back the end of that payload.
 */
void zenpmu_queue_begin(struct zenpmu_queue *q);
struct zenpmu_entry *zenpmu_queue_reserve(struct zenpmu_queue *q, u32 bytes);
void zenpmu_queue_shorten(struct zenpmu_queue *q, struct zenpmu_entry *entry,
			  u32 bytes);
void zenpmu_queue_end(struct zenpmu_queue *q);

/* For the consumer, or between begin and end. */
unsigned long zenpmu_queue_spare_pages(const struct zenpmu_queue *q);

/* The rest is the consumer's. */
void zenpmu_queue_init(struct zenpmu_queue *q, struct zenpmu_page *page);
void zenpmu_queue_add_page(struct zenpmu_queue *q, struct zenpmu_page *page);
struct zenpmu_page *zenpmu_queue_take_released(struct zenpmu_queue *q);

/* Returns the next new entry, now the last in the list, or NULL. */
struct zenpmu_entry *zenpmu_queue_admit(struct zenpmu_queue *q);
void zenpmu_queue_remove(struct zenpmu_queue *q, struct zenpmu_entry *entry);
/* Releases some of the pages before the oldest entry. Each removal does too. */
void zenpmu_queue_release_front(struct zenpmu_queue *q);

static inline struct zenpmu_entry *zenpmu_queue_oldest(struct zenpmu_queue *q)
{
	return list_first_entry_or_null(&q->entries, struct zenpmu_entry, list);
}

/* Starts a sweep at the oldest entry, in the place of any other. */
void zenpmu_queue_rewind(struct zenpmu_queue *q);
void zenpmu_queue_advance(struct zenpmu_queue *q);

/*
 * A sweep that closes the gaps, and releases the pages that this empties. It
 * lasts while @compacted is set. A step returns how many bytes it has copied.
 */
void zenpmu_queue_compact_start(struct zenpmu_queue *q);
size_t zenpmu_queue_compact_step(struct zenpmu_queue *q);

/* Fails unless the queue is empty. Afterwards no entry can be reserved. */
bool zenpmu_queue_close(struct zenpmu_queue *q);

#endif
