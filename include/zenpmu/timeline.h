/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When something has happened, in 64 buckets that grow as wide as they must.
 * Bit n stands for the times whose value, shifted right by @shift, is @first + n.
 * Pure, so that the unit tests can walk it on any host.
 */
#ifndef ZENPMU_TIMELINE_H
#define ZENPMU_TIMELINE_H

#include <linux/minmax.h>
#include <linux/types.h>

#define ZENPMU_TIMELINE_BUCKETS		64
#define ZENPMU_TIMELINE_MIN_SHIFT	16

struct zenpmu_timeline {
	u64 first, bits;
	unsigned int shift;
};

/* Makes each bucket twice as wide. */
static inline void zenpmu_timeline_fold(struct zenpmu_timeline *line)
{
	u64 bits = line->bits;

	for (line->bits = 0; bits; bits &= bits - 1)
		line->bits |= 1ULL << (__builtin_ctzll(bits) + line->first % 2) / 2;
	line->first /= 2;
	line->shift++;
}

static inline bool zenpmu_timeline_fits(const struct zenpmu_timeline *line, u64 time)
{
	u64 last = line->first + 63 - __builtin_clzll(line->bits);
	u64 bucket = time >> line->shift;

	return max(bucket, last) - min(bucket, line->first) < ZENPMU_TIMELINE_BUCKETS;
}

/*
 * Times may come in any order. A line that racing writers have torn gives wrong
 * buckets and nothing worse, since this works on a copy and starts afresh if no
 * width will do.
 */
static inline struct zenpmu_timeline zenpmu_timeline_with(struct zenpmu_timeline line,
							  u64 time)
{
	u64 bucket;

	while (line.bits && line.shift < 64 && !zenpmu_timeline_fits(&line, time))
		zenpmu_timeline_fold(&line);
	if (!line.bits || line.shift >= 64)
		return (struct zenpmu_timeline){ time >> ZENPMU_TIMELINE_MIN_SHIFT, 1,
						 ZENPMU_TIMELINE_MIN_SHIFT };
	bucket = time >> line.shift;
	if (bucket < line.first) {
		line.bits <<= (line.first - bucket) % ZENPMU_TIMELINE_BUCKETS;
		line.first = bucket;
	}
	line.bits |= 1ULL << (bucket - line.first);
	return line;
}

/* The same for every time from @from to @to, which is no earlier. */
static inline struct zenpmu_timeline
zenpmu_timeline_with_span(struct zenpmu_timeline line, u64 from, u64 to)
{
	u64 first, last;

	line = zenpmu_timeline_with(zenpmu_timeline_with(line, from), to);
	first = (from >> line.shift) - line.first;
	last = (to >> line.shift) - line.first;
	if (first < last && last < ZENPMU_TIMELINE_BUCKETS)
		line.bits |= (1ULL << last) - (1ULL << first);
	return line;
}

#endif
