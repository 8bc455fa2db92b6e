// SPDX-License-Identifier: GPL-2.0
/* Hands out a CPU's counters, and keeps their registers in step. */
#include <zenpmu/counter.h>

#define EVEN_SLOTS	0x15UL

DEFINE_PER_CPU_ALIGNED(struct zenpmu_cpu, zenpmu_cpus);

static void zenpmu_counter_set_key(struct zenpmu_counter *c, u64 key)
{
	zenpmu_counter_change_key(c, key);
	c->slots = (zenpmu_regs_is_pair(key) ? 3UL : 1UL) << c->idx;
}

/*
 * c->ctl is set before the register. Once the register is written, a sampler
 * can overflow, and its NMI may halt it. Were the copy set afterwards, that NMI
 * would find 0 there and skip its write, and the counter would run on.
 */
static void zenpmu_counter_write_ctl(struct zenpmu_counter *c, u64 ctl)
{
	if (c->ctl == ctl)
		return;
	WRITE_ONCE(c->ctl, ctl);
	zenpmu_regs_write_ctl(c->idx, ctl);
}

/*
 * An event that can add more than 15 a cycle takes a pair: an even counter, and
 * the odd one above it with the merge event. The odd one is programmed first
 * and cleared last, so that the even one never runs without it. Returns NULL if
 * @c is not a pair.
 */
static struct zenpmu_counter *
zenpmu_counter_odd_half(struct zenpmu_cpu *cpu, const struct zenpmu_counter *c)
{
	return zenpmu_regs_is_pair(c->key) ? cpu->slot[c->idx + 1] : NULL;
}

static __always_inline void zenpmu_counter_write_key(struct zenpmu_cpu *cpu,
						     struct zenpmu_counter *c)
{
	c->programmed = true;
	zenpmu_counter_write_ctl(c, c->key & ~cpu->ctl_strip);
}

/* Out of line, so that a rotation of single counters need not save registers. */
static noinline void zenpmu_counter_program_pair(struct zenpmu_cpu *cpu,
						 struct zenpmu_counter *c)
{
	zenpmu_counter_write_ctl(zenpmu_counter_odd_half(cpu, c),
				 ZENPMU_CTL_MERGE);
	zenpmu_counter_write_key(cpu, c);
}

void zenpmu_counter_program(struct zenpmu_cpu *cpu, struct zenpmu_counter *c)
{
	if (unlikely(zenpmu_regs_is_pair(c->key)))
		zenpmu_counter_program_pair(cpu, c);
	else
		zenpmu_counter_write_key(cpu, c);
}

/* Stops the counter. It keeps its value and its key. */
void zenpmu_counter_halt(struct zenpmu_cpu *cpu, struct zenpmu_counter *c)
{
	struct zenpmu_counter *odd = zenpmu_counter_odd_half(cpu, c);

	c->programmed = false;
	zenpmu_counter_write_ctl(c, 0);
	if (odd)
		zenpmu_counter_write_ctl(odd, 0);
}

/* A pair overflows at 2^64, so this fills the bits that the odd half adds. */
void zenpmu_counter_load_odd_half(struct zenpmu_cpu *cpu,
				  struct zenpmu_counter *c)
{
	struct zenpmu_counter *odd = zenpmu_counter_odd_half(cpu, c);

	zenpmu_counter_write_ctl(odd, ZENPMU_CTL_MERGE);
	zenpmu_regs_write_ctr(odd->idx, U16_MAX);
}

static void zenpmu_counter_drop_key(struct zenpmu_cpu *cpu,
				    struct zenpmu_counter *c)
{
	struct zenpmu_counter *odd = zenpmu_counter_odd_half(cpu, c);

	WRITE_ONCE(cpu->keyed, cpu->keyed & ~c->slots);
	if (odd)
		odd->key = 0;
	zenpmu_counter_set_key(c, 0);
}

/* Switches off an unused counter, and the other half if it is of a pair. */
void zenpmu_counter_clear(struct zenpmu_cpu *cpu, struct zenpmu_counter *c)
{
	lockdep_assert_irqs_disabled();
	if (c->key == ZENPMU_CTL_MERGE)
		c = cpu->slot[c->idx - 1];
	/* Wrapping sets the overflow bit, even with no interrupt. */
	if (c->ctl) {
		zenpmu_counter_halt(cpu, c);
		zenpmu_regs_clear_overflows(c->slots);
	}
	zenpmu_counter_drop_key(cpu, c);
}

/* Moves a counter in use to a free slot, without losing its value. */
static void zenpmu_counter_relocate(struct zenpmu_cpu *cpu, unsigned int from,
				    unsigned int to)
{
	struct zenpmu_counter *c = cpu->slot[from], *spare = cpu->slot[to];
	struct perf_event *sampler = cpu->armed & BIT(from) ? c->sampler : NULL;
	unsigned long both = BIT(from) | BIT(to);
	u64 ctl;

	lockdep_assert_irqs_disabled();
	if (sampler)
		sampler->pmu->stop(sampler, PERF_EF_UPDATE);
	ctl = c->ctl;
	zenpmu_counter_write_ctl(c, 0);
	zenpmu_counter_clear(cpu, spare);

	/*
	 * Copy the value before c->idx changes. An NMI that samples a group can
	 * read this counter at any point, and must find the same value in
	 * either slot.
	 */
	zenpmu_regs_write_ctr(to, zenpmu_regs_read_ctr(from) &
				  ZENPMU_COUNTER_MASK);
	/*
	 * A wrap of the old counter, or the write above, may have set an
	 * overflow bit. While that is set, the next sampler in the slot would
	 * get no NMI.
	 */
	zenpmu_regs_clear_overflows(both);
	WRITE_ONCE(c->idx, to);
	spare->idx = from;
	swap(c->slots, spare->slots);
	swap(cpu->slot[from], cpu->slot[to]);
	cpu->used ^= both;
	WRITE_ONCE(cpu->keyed, cpu->keyed ^ both);

	zenpmu_counter_write_ctl(c, ctl);
	if (sampler)
		sampler->pmu->start(sampler, PERF_EF_RELOAD);
}

/* The even slots of the pairs that lie wholly in @slots. */
static unsigned long zenpmu_counter_pairs_in(unsigned long slots)
{
	return (slots >> 1) & slots & EVEN_SLOTS;
}

static __always_inline struct zenpmu_counter *
zenpmu_counter_assign(struct zenpmu_cpu *cpu, struct zenpmu_counter *c,
		      struct perf_event *event)
{
	zenpmu_counter_set_key(c, event->hw.config);
	WRITE_ONCE(cpu->keyed, cpu->keyed | c->slots);
	event->hw.idx = c->idx;
	return c;
}

static struct zenpmu_counter *
zenpmu_counter_assign_cleared(struct zenpmu_cpu *cpu, struct zenpmu_counter *c,
			      struct perf_event *event)
{
	zenpmu_counter_clear(cpu, c);
	c->sampler = is_sampling_event(event) ? event : NULL;
	return zenpmu_counter_assign(cpu, c, event);
}

/*
 * Any two free slots will do, since a neighbour can move over. So a group fits
 * whenever enough counters are free, and validation need only count.
 */
static struct zenpmu_counter *
zenpmu_counter_assign_pair(struct zenpmu_cpu *cpu, unsigned long free,
			   struct perf_event *event)
{
	unsigned long pairs;
	unsigned int even;

	if (hweight_long(free) < 2)
		return NULL;

	pairs = zenpmu_counter_pairs_in(free & ~cpu->keyed) ?:
		zenpmu_counter_pairs_in(free);
	even = __ffs(pairs ?: free) & ~1;
	if (!pairs)
		zenpmu_counter_relocate(cpu, __ffs(free) ^ 1, __fls(free));

	zenpmu_counter_clear(cpu, cpu->slot[even + 1]);
	zenpmu_counter_assign_cleared(cpu, cpu->slot[even], event);
	zenpmu_counter_set_key(cpu->slot[even + 1], ZENPMU_CTL_MERGE);
	return cpu->slot[even];
}

/* A counter for @event, not yet running if it is new; NULL if none is free. */
struct zenpmu_counter *zenpmu_counter_find(struct zenpmu_cpu *cpu,
					   struct perf_event *event)
{
	unsigned long free = zenpmu_regs_usable() & ~cpu->used;
	bool sampling = is_sampling_event(event);
	struct zenpmu_counter *c;

	lockdep_assert_irqs_disabled();
	c = sampling ? NULL : zenpmu_counter_with_key(cpu, event->hw.config);
	if (c) {
		event->hw.idx = c->idx;
		return c;
	}
	if (!free)
		return NULL;
	if (zenpmu_regs_is_pair(event->hw.config))
		return zenpmu_counter_assign_pair(cpu, free, event);

	/*
	 * Take slots from the top, since pairs are taken from the bottom.
	 * Prefer one with no key: an idle counter that is still programmed may
	 * be wanted again by its task.
	 */
	c = cpu->slot[__fls((free & ~cpu->keyed) ?: free)];
	if (sampling || zenpmu_counter_is_of_pair(c))
		return zenpmu_counter_assign_cleared(cpu, c, event);
	/*
	 * Between counting events the counter need not stop, since each takes
	 * its own baseline. One write of the control register will do.
	 */
	return zenpmu_counter_assign(cpu, c, event);
}

/*
 * From del, once the sampler has stopped. Unlike a counting event's counter,
 * this one is never shared, so its key is not kept.
 */
void zenpmu_counter_put_sampler(struct zenpmu_cpu *cpu,
				struct zenpmu_counter *c)
{
	/* Loading the odd half may have set its overflow bit. */
	if (zenpmu_counter_odd_half(cpu, c))
		zenpmu_regs_clear_overflows(c->slots);
	c->sampler = NULL;
	zenpmu_counter_drop_key(cpu, c);
}

/* The counters that are programmed, on all CPUs. */
unsigned long zenpmu_counter_total(void)
{
	unsigned long total = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		total += hweight_long(READ_ONCE(per_cpu(zenpmu_cpus, cpu).keyed));
	return total;
}

void zenpmu_counter_init(void)
{
	unsigned int idx;
	int nr;

	for_each_possible_cpu(nr) {
		struct zenpmu_cpu *cpu = per_cpu_ptr(&zenpmu_cpus, nr);

		cpu->first_reusable = U64_MAX;
		for (idx = 0; idx < ZENPMU_MAX_COUNTERS; idx++) {
			cpu->slot[idx] = &cpu->counter[idx];
			cpu->counter[idx].idx = idx;
			zenpmu_counter_set_key(&cpu->counter[idx], 0);
		}
	}
}
