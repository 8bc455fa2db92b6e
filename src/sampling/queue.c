// SPDX-License-Identifier: GPL-2.0
/* The backlog's queue and its merge. The header explains the protocol. */
#include <linux/atomic.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include <zenpmu/queue.h>

#define MAX_STRIDE	0x40000000U

struct entry {
	struct zenpmu_sum total;	/* all that was offered, up to and with this */
	u32 bytes;
	u16 words;		/* this header and the payload behind it */
	u16 key;
};

#define HEADER_WORDS	((u32)(sizeof(struct entry) / sizeof(u64)))

/* A xorshift generator: the kernel's own is not for the NMI. */
static u32 draw(u32 *seed)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 17;
	*seed ^= *seed << 5;
	return *seed;
}

static u64 draw_below(u32 *seed, u64 limit)
{
	u64 high = draw(seed);

	return (high << 32 | draw(seed)) % limit;
}

static void copy_in(struct zenpmu_queue *q, u64 pos, const void *from, u32 n)
{
	u32 at = pos % q->capacity;
	u32 first = min(n, q->capacity - at);

	memcpy(q->words + at, from, first * sizeof(u64));
	memcpy(q->words, (const u64 *)from + first, (n - first) * sizeof(u64));
}

static void copy_out(const struct zenpmu_queue *q, u64 pos, void *to, u32 n)
{
	u32 at = pos % q->capacity;
	u32 first = min(n, q->capacity - at);

	memcpy(to, q->words + at, first * sizeof(u64));
	memcpy((u64 *)to + first, q->words, (n - first) * sizeof(u64));
}

static struct entry entry_at(const struct zenpmu_queue *q, u64 pos)
{
	struct entry entry;

	copy_out(q, pos, &entry, HEADER_WORDS);
	return entry;
}

static u64 words_used(const struct zenpmu_queue *q)
{
	return READ_ONCE(q->head) - READ_ONCE(q->tail);
}

/* @capacity is in words, and at least 8. */
void zenpmu_queue_init(struct zenpmu_queue *q, u64 *words, u32 capacity,
		       bool may_merge, u32 seed)
{
	memset(q, 0, sizeof(*q));
	q->words = words;
	q->capacity = capacity;
	q->may_merge = may_merge;
	q->stride = 1;
	q->producer_seed = seed * 0x9e3779b1U | 1;
	q->consumer_seed = ~seed * 0x85ebca6bU | 1;
}

static void count_offer(struct zenpmu_queue *q, u64 weight)
{
	WRITE_ONCE(q->offered.weight, q->offered.weight + weight);
	WRITE_ONCE(q->offered.overflows, q->offered.overflows + 1);
}

/* Weight without an entry needs an entry that will still carry it out. */
static bool absorb(struct zenpmu_queue *q, u64 weight)
{
	if (!q->may_merge || !zenpmu_queue_entries(q) || READ_ONCE(q->sealed))
		return false;
	count_offer(q, weight);
	return true;
}

/* By weight, or a light sample would be as likely to be kept as a heavy one. */
bool zenpmu_queue_skip(struct zenpmu_queue *q, u64 weight)
{
	return q->offered.weight + weight < q->next_capture &&
	       zenpmu_queue_is_thinning(q) && absorb(q, weight);
}

/* Gaps vary around the stride, so that they cannot lock onto a rhythm. */
static void plan_next_capture(struct zenpmu_queue *q)
{
	u64 overflows = q->offered.overflows - READ_ONCE(q->taken.overflows);
	u64 weight = q->offered.weight - READ_ONCE(q->taken.weight);
	u64 gap = min(weight / overflows * READ_ONCE(q->stride), weight);
	u64 next = q->next_capture + gap / 2 +
		   draw_below(&q->producer_seed, gap + 1);

	q->next_capture = clamp(next, q->offered.weight,
				q->offered.weight + gap + gap / 2);
}

bool zenpmu_queue_push(struct zenpmu_queue *q, const struct zenpmu_offer *offer)
{
	struct entry entry = {
		.bytes = offer->bytes,
		.words = HEADER_WORDS,
		.key = offer->key % ZENPMU_QUEUE_KEYS,
	};
	u64 pos = q->head + HEADER_WORDS;
	unsigned int i;

	for (i = 0; i < offer->nr_parts; i++)
		entry.words += offer->parts[i].words;
	if (words_used(q) + entry.words > q->capacity)
		return absorb(q, offer->weight);

	count_offer(q, offer->weight);
	entry.total = q->offered;
	copy_in(q, q->head, &entry, HEADER_WORDS);
	for (i = 0; i < offer->nr_parts; i++) {
		copy_in(q, pos, offer->parts[i].data, offer->parts[i].words);
		pos += offer->parts[i].words;
	}

	WRITE_ONCE(q->head, pos);
	WRITE_ONCE(q->bytes_in, q->bytes_in + entry.bytes);
	WRITE_ONCE(q->entries_in, q->entries_in + 1);
	plan_next_capture(q);
	return true;
}

u32 zenpmu_queue_oldest_bytes(const struct zenpmu_queue *q)
{
	return entry_at(q, READ_ONCE(q->tail)).bytes;
}

/*
 * The last entry also takes what has been skipped since. Once it is sealed the
 * totals move only with a new entry, so they are good if none came meanwhile.
 */
static struct zenpmu_sum seal(struct zenpmu_queue *q, struct zenpmu_sum total)
{
	struct zenpmu_sum offered;

	WRITE_ONCE(q->sealed, true);
	offered.overflows = READ_ONCE(q->offered.overflows);
	offered.weight = READ_ONCE(q->offered.weight);
	if (zenpmu_queue_entries(q) == 1)
		return offered;
	WRITE_ONCE(q->sealed, false);
	return total;
}

struct zenpmu_sum zenpmu_queue_peek(struct zenpmu_queue *q, u64 *payload)
{
	struct entry entry = entry_at(q, q->tail);
	struct zenpmu_sum sum = entry.total;

	copy_out(q, q->tail + HEADER_WORDS, payload,
		 entry.words - HEADER_WORDS);
	if (zenpmu_queue_entries(q) == 1)
		sum = seal(q, sum);
	sum.overflows -= q->taken.overflows;
	sum.weight -= q->taken.weight;
	return sum;
}

static void count_removal(struct zenpmu_queue *q, const struct entry *entry)
{
	WRITE_ONCE(q->bytes_out, q->bytes_out + entry->bytes);
	WRITE_ONCE(q->entries_out, q->entries_out + 1);
}

void zenpmu_queue_pop(struct zenpmu_queue *q, struct zenpmu_sum sum)
{
	struct entry entry = entry_at(q, q->tail);
	u64 tail = q->tail + entry.words;

	WRITE_ONCE(q->taken.overflows, q->taken.overflows + sum.overflows);
	WRITE_ONCE(q->taken.weight, q->taken.weight + sum.weight);
	if (q->sweeping && tail == q->write) {
		tail = q->read;
		q->sweeping = false;
	}

	/* The header has been read before the producer may overwrite it. */
	barrier();
	WRITE_ONCE(q->tail, tail);
	count_removal(q, &entry);
	if (!zenpmu_queue_entries(q)) {
		zenpmu_queue_stop_thinning(q);
		memset(q->owed, 0, sizeof(q->owed));
	}
	WRITE_ONCE(q->sealed, false);
}

bool zenpmu_queue_is_crowded(const struct zenpmu_queue *q)
{
	return q->may_merge && words_used(q) > q->capacity / 4 * 3 &&
	       zenpmu_queue_entries(q) > 1;
}

void zenpmu_queue_stop_thinning(struct zenpmu_queue *q)
{
	WRITE_ONCE(q->stride, 1);
}

/*
 * Whether the first of two neighbours stands for both. Odds in proportion to
 * their weights are unbiased, but leave the noise of a small sample. So the
 * odds lean to the key that earlier merges have short-changed, which keeps each
 * key's total within a few entries of the truth.
 */
static bool first_survives(struct zenpmu_queue *q, const struct entry *first,
			   const struct entry *second)
{
	s64 first_weight = first->total.weight - q->swept_weight;
	s64 second_weight = second->total.weight - first->total.weight;
	s64 both = first_weight + second_weight;
	s64 lean = q->owed[first->key] - q->owed[second->key];
	bool survives;
	s64 moved;

	if (!both)
		return true;
	survives = (s64)draw_below(&q->consumer_seed, both) <
		   first_weight + lean / 2;
	moved = survives ? second_weight : -first_weight;
	q->owed[first->key] -= moved;
	q->owed[second->key] += moved;
	return survives;
}

/* Moves the entry at @pos down to the sweep's front, with a new header. */
static void keep(struct zenpmu_queue *q, u64 pos, const struct entry *entry)
{
	u32 from = (pos + HEADER_WORDS) % q->capacity;
	u32 to = (q->write + HEADER_WORDS) % q->capacity;
	u32 n;

	copy_in(q, q->write, entry, HEADER_WORDS);
	for (n = HEADER_WORDS; n < entry->words; n++) {
		q->words[to] = q->words[from];
		if (++from == q->capacity)
			from = 0;
		if (++to == q->capacity)
			to = 0;
	}
	q->write += entry->words;
	q->swept_weight = entry->total.weight;
}

static void begin_sweep(struct zenpmu_queue *q, bool thin)
{
	q->sweeping = true;
	q->write = q->tail;
	q->read = q->tail;
	q->swept_weight = q->taken.weight;
	if (thin && q->stride < MAX_STRIDE)
		WRITE_ONCE(q->stride, q->stride * 2);
}

static void merge_pair(struct zenpmu_queue *q, struct entry *first)
{
	u64 second_pos = q->read + first->words;
	struct entry second = entry_at(q, second_pos);

	if (first_survives(q, first, &second)) {
		first->total = second.total;
		keep(q, q->read, first);
		count_removal(q, &second);
	} else {
		keep(q, second_pos, &second);
		count_removal(q, first);
	}
	q->read = second_pos + second.words;
}

void zenpmu_queue_merge(struct zenpmu_queue *q, bool thin)
{
	struct entry first;

	if (!q->sweeping)
		begin_sweep(q, thin);

	first = entry_at(q, q->read);
	if (q->read + first.words == READ_ONCE(q->head)) {
		keep(q, q->read, &first);
		q->read += first.words;
	} else {
		/* The second entry is read only after @head has shown it. */
		barrier();
		merge_pair(q, &first);
	}

	/* Hand the gap back, unless the producer has pushed another entry. */
	if (cmpxchg_local(&q->head, q->read, q->write) == q->read)
		q->sweeping = false;
}
