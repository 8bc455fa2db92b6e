/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A CPU's counters. Each runs freely and reads as a 64-bit value that never
 * goes back; an event's count is the difference of two readings. Counting
 * events that ask for the same control value share a counter, and a counter
 * that nobody uses stays programmed, so a task that comes back costs no write.
 *
 * Call on the CPU itself, with interrupts off. The NMI may read any counter in
 * use, and may load or halt one that is in @armed.
 */
#ifndef ZENPMU_COUNTER_H
#define ZENPMU_COUNTER_H

#include <linux/percpu.h>

#include <zenpmu/parent.h>
#include <zenpmu/period.h>
#include <zenpmu/regs.h>

struct zenpmu_counter {
	u64 key;	/* the control value asked for; 0 if none */
	u64 ctl;	/* what the hardware holds */
	u64 base;	/* a reading of less than one lap ago, in 64 bits */
	u64 bias;	/* makes up for the values that were loaded */
	u64 reading;	/* the last one that included it, or 0 */
	struct perf_event *sampler;
	unsigned long slots;	/* that it covers, by @key and @idx */
	unsigned int users;
	u8 idx;		/* changes when it has to make room for a pair */
	bool programmed;	/* @ctl is what @key asks for */
	bool recent;	/* in use since the last slow check */
};

struct zenpmu_cpu {
	struct zenpmu_counter *slot[ZENPMU_MAX_COUNTERS];
	/* Masks of slots. */
	unsigned long used;	/* has users, or is the odd half of such a pair */
	unsigned long keyed;	/* has a key */
	unsigned long armed;	/* a running sampler, which the NMI serves */
	/* HostOnly while SVM is off, when it would stop a counter. */
	u64 ctl_strip;
	u64 last_reading;
	u64 first_reusable;	/* U64_MAX between the core's operations */
	struct perf_event *read_together;	/* see zenpmu_pmu_del() */
	struct zenpmu_counter counter[ZENPMU_MAX_COUNTERS];
};

DECLARE_PER_CPU_ALIGNED(struct zenpmu_cpu, zenpmu_cpus);

static __always_inline u64 zenpmu_counter_read(const struct zenpmu_counter *c)
{
	u64 raw = zenpmu_regs_read_ctr(READ_ONCE(c->idx));

	return zenpmu_extend(READ_ONCE(c->base), raw) + READ_ONCE(c->bias);
}

/*
 * Reads a counter and moves its base up to that reading, so that the next wrap
 * of its 48 bits can be told. Not for a running sampler, whose base the NMI
 * writes.
 */
static __always_inline u64 zenpmu_counter_fold(struct zenpmu_counter *c)
{
	u64 base = zenpmu_extend(c->base, zenpmu_regs_read_ctr(c->idx));

	WRITE_ONCE(c->base, base);
	return base + c->bias;
}

/*
 * A reading is one pass over the counters of a group. It has a number, which it
 * leaves in those counters. Within one operation of the perf core, such as a
 * cgroup switch, other groups can stop or start at the same reading. That saves
 * their RDPMCs, and nothing is left uncounted between one group and the next.
 *
 * A counter forgets the number when it gets another key. It keeps the number,
 * like its value, when it moves to another slot. An NMI that reads an event
 * always goes to the hardware.
 */
static __always_inline u64 zenpmu_counter_new_reading(struct zenpmu_cpu *cpu)
{
	return ++cpu->last_reading;
}

/* The value of a counting event's counter in @reading. Reads it if need be. */
static __always_inline u64 zenpmu_counter_value_in(struct zenpmu_counter *c,
						   u64 reading)
{
	if (unlikely(c->reading == reading))
		return READ_ONCE(c->base) + READ_ONCE(c->bias);
	c->reading = reading;
	return zenpmu_counter_fold(c);
}

/* Readings that are taken from now on may be reused, and no earlier one. */
static __always_inline void zenpmu_counter_begin_reuse(void)
{
	__this_cpu_write(zenpmu_cpus.first_reusable,
			 __this_cpu_read(zenpmu_cpus.last_reading) + 1);
}

static __always_inline void zenpmu_counter_end_reuse(void)
{
	__this_cpu_write(zenpmu_cpus.first_reusable, U64_MAX);
}

enum zenpmu_use {
	ZENPMU_COUNTING,
	ZENPMU_SAMPLING,	/* an NMI may reload the counter at any point */
	ZENPMU_SERVING,		/* a sampler, in that NMI or taken from it */
};

/* The only function that adds to a count. */
static __always_inline void zenpmu_counter_credit(struct perf_event *event,
						  u64 events)
{
	local64_add(events, &event->count);
	/*
	 * IOC_RESET clears event->count, and the core may swap it between
	 * tasks. The statistics need every event, so they keep their own sums.
	 */
	local64_add(events, &zenpmu_event(event)->slices.events);
}

/*
 * Brings a count up to date, and returns the counter's value. An NMI that reads
 * the counter meanwhile moves prev_count on, and one that reloads it moves
 * @due, even if nothing was counted since. Either makes us read again.
 */
static __always_inline u64 zenpmu_counter_update(struct perf_event *event,
						 enum zenpmu_use use)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	u64 prev, now, due;

	do {
		due = use == ZENPMU_SAMPLING ? READ_ONCE(ze->due) : 0;
		prev = local64_read(&event->hw.prev_count);
		now = zenpmu_counter_read(ze->counter);
	} while ((use == ZENPMU_SAMPLING && due != READ_ONCE(ze->due)) ||
		 local64_cmpxchg(&event->hw.prev_count, prev, now) != prev);

	zenpmu_counter_credit(event, now - prev);
	/* It would count twice what came after an earlier reading, if it started there. */
	if (use == ZENPMU_COUNTING)
		WRITE_ONCE(ze->counter->reading, 0);
	else
		zenpmu_ledger_add(&ze->ledger, ZENPMU_COUNTED, now - prev);
	return now;
}

/*
 * Brings a counting event up to @value, which its counter had a moment ago. An
 * NMI that samples the group may have taken it further, and then it stays there.
 */
static __always_inline void zenpmu_counter_update_to(struct perf_event *event,
						     u64 value)
{
	u64 prev;

	do {
		prev = local64_read(&event->hw.prev_count);
		if (unlikely((s64)(value - prev) < 0))
			return;
	} while (unlikely(local64_cmpxchg(&event->hw.prev_count, prev, value) != prev));

	zenpmu_counter_credit(event, value - prev);
}

void zenpmu_counter_program(struct zenpmu_cpu *cpu, struct zenpmu_counter *c);

static __always_inline void zenpmu_counter_run(struct zenpmu_cpu *cpu,
					       struct zenpmu_counter *c)
{
	if (unlikely(!c->programmed))
		zenpmu_counter_program(cpu, c);
}

/* Has a sampler's counter, which reads @now, reached the end of its period? */
static inline bool zenpmu_has_overflowed(const struct zenpmu_event *ze, u64 now)
{
	return (s64)(now - READ_ONCE(ze->due)) >= 0;
}

struct zenpmu_counter *zenpmu_counter_find(struct zenpmu_cpu *cpu,
					   struct perf_event *event);
void zenpmu_counter_put_sampler(struct zenpmu_cpu *cpu,
				struct zenpmu_counter *c);

static __always_inline struct zenpmu_counter *
zenpmu_counter_with_key(struct zenpmu_cpu *cpu, u64 key)
{
	unsigned int i;

	/* A rotation asks this for every event, mostly in vain. */
#pragma GCC unroll 6
	for (i = 0; i < ZENPMU_MAX_COUNTERS; i++) {
		if (cpu->counter[i].key == key)
			return &cpu->counter[i];
	}
	return NULL;
}

static __always_inline bool zenpmu_counter_is_of_pair(const struct zenpmu_counter *c)
{
	return c->key == ZENPMU_CTL_MERGE || zenpmu_regs_is_pair(c->key);
}

static __always_inline void zenpmu_counter_change_key(struct zenpmu_counter *c,
						      u64 key)
{
	c->key = key;
	c->programmed = false;
	c->reading = 0;
}

/*
 * A short cut for zenpmu_counter_find(): can @event have @c, its last counter?
 * After a switch it finds that as it left it. After a rotation every counter has
 * another group's key, and one is as good as the next.
 */
static __always_inline bool zenpmu_counter_take_back(struct zenpmu_cpu *cpu,
						     struct zenpmu_counter *c,
						     struct perf_event *event)
{
	u64 key = event->hw.config;

	if (likely(c->key == key))
		return likely(!c->sampler);
	if (c->users || !c->key || zenpmu_counter_is_of_pair(c) ||
	    is_sampling_event(event) || zenpmu_regs_is_pair(key) ||
	    cpu->keyed != zenpmu_regs_usable() || zenpmu_counter_with_key(cpu, key))
		return false;
	zenpmu_counter_change_key(c, key);
	return true;
}

static __always_inline void zenpmu_counter_get(struct zenpmu_cpu *cpu,
					       struct zenpmu_counter *c)
{
	c->users++;
	cpu->used |= c->slots;
}

static __always_inline void zenpmu_counter_put(struct zenpmu_cpu *cpu,
					       struct zenpmu_counter *c)
{
	if (--c->users)
		return;
	cpu->used &= ~c->slots;
	c->recent = true;
}

void zenpmu_counter_load_odd_half(struct zenpmu_cpu *cpu,
				  struct zenpmu_counter *c);

/* Writes @raw to the hardware, such that the counter goes on from @value. */
static __always_inline void zenpmu_counter_load(struct zenpmu_cpu *cpu,
						struct zenpmu_counter *c,
						u64 value, u64 raw)
{
	if (unlikely(zenpmu_regs_is_pair(c->key)))
		zenpmu_counter_load_odd_half(cpu, c);
	WRITE_ONCE(c->base, raw);
	WRITE_ONCE(c->bias, value - raw);
	zenpmu_regs_write_ctr(c->idx, raw & ZENPMU_COUNTER_MASK);
}

void zenpmu_counter_halt(struct zenpmu_cpu *cpu, struct zenpmu_counter *c);
void zenpmu_counter_clear(struct zenpmu_cpu *cpu, struct zenpmu_counter *c);

/* Any context. */
unsigned long zenpmu_counter_total(void);
void zenpmu_counter_init(void);

#endif
