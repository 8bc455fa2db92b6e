// SPDX-License-Identifier: GPL-2.0
/* What may be merged with what, that nothing is lost by it, and what it costs. */
#include "merging.h"

#define QUEUES		150
#define STEPS		3000
#define EVENTS		12

struct sum {
	u64 overflows, weight;
};

/* What each event's entries have to add up to, and each sample's own weight. */
static struct sum sums[MAX_EVENTS];
static struct sum standing_for[STEPS];
static unsigned long nr_merges, nr_across;
static bool at_risk_only;

/* A sample's serial rides in task_hash, which merging ignores. */
static struct zenpmu_entry *push_any(struct zenpmu_merge_key *key, u32 serial)
{
	struct zenpmu_entry *entry = push((struct zenpmu_entry){
		.key = key,
		.weight = any_below(10) ? any_magnitude(47) : 0,
		.payload_bytes = 8 * any_below(41),
		.tid = any_below(8) == 0,
		.task_hash = serial,
		.spot = any_u64(),
		.at_risk = any_below(2),
	});

	write_payload(entry, serial, entry->payload_bytes);
	standing_for[serial] = (struct sum){ 1, entry->weight };
	sums[key - keys].overflows++;
	sums[key - keys].weight += entry->weight;
	return entry;
}

static bool is_intact(struct zenpmu_entry *entry)
{
	return entry->overflows == standing_for[entry->task_hash].overflows &&
	       entry->weight == standing_for[entry->task_hash].weight &&
	       has_payload(entry, entry->task_hash, entry->payload_bytes);
}

static void move_sum(const struct zenpmu_entry *entry, struct sum *to)
{
	to->overflows += entry->overflows;
	to->weight += entry->weight;
}

static void take_sum(const struct zenpmu_entry *entry)
{
	sums[entry->key - keys].overflows -= entry->overflows;
	sums[entry->key - keys].weight -= entry->weight;
}

static void check_merge(struct zenpmu_merged merged)
{
	const struct zenpmu_entry *kept = merged.kept, *removed = merged.removed;

	nr_merges++;
	move_sum(removed, &standing_for[kept->task_hash]);
	expect(kept != removed && is_intact(merged.kept) && is_intact(merged.removed));
	expect(kept->overflows <= 2U << grain.shift);
	expect(kept->key->allowed && removed->key->allowed);
	expect(!at_risk_only || (kept->at_risk && removed->at_risk));
	expect(!kept->key->cumulative || kept->task_hash > removed->task_hash);
	expect(!kept->key->per_task || kept->tid == removed->tid);
	if (kept->key == removed->key)
		return;

	nr_across++;
	expect(grain.across && kept->key->attr_hash == removed->key->attr_hash);
	expect(kept->key->ring == &queue && removed->key->ring == &queue);
	expect(!kept->key->cumulative && !removed->key->cumulative);
	take_sum(removed);
	move_sum(removed, &sums[kept->key - keys]);
}

static void start(unsigned int events)
{
	reset_merging(events);
	memset(sums, 0, sizeof(sums));
	on_merge = check_merge;
	at_risk_only = false;
	nr_merges = 0;
	nr_across = 0;
}

static void take_oldest(void)
{
	struct zenpmu_entry *entry = oldest();

	expect(is_intact(entry));
	take_sum(entry);
	drop(entry);
}

static void take_all(void)
{
	while (queue.nr_entries)
		take_oldest();
	for (int i = 0; i < MAX_EVENTS; i++)
		expect(!sums[i].overflows && !sums[i].weight);
}

/* Ids and hashes are drawn so that they often share a slot of the sweep's table. */
static void any_keys(void)
{
	for (int i = 0; i < EVENTS; i++) {
		keys[i].id = ZENPMU_MERGE_SLOTS * i + any_below(EVENTS);
		keys[i].attr_hash = ZENPMU_MERGE_SLOTS * any_below(2) + any_below(2);
		keys[i].allowed = any_below(5);
		keys[i].cumulative = !any_below(4);
		keys[i].per_task = keys[i].cumulative && any_below(2);
		keys[i].ring = any_below(5) ? &queue : NULL;
	}
}

static void random_step(u32 serial, unsigned int percent_produced)
{
	if (any_below(100) < percent_produced) {
		push_any(&keys[any_below(EVENTS)], serial);
	} else if (!any_below(200)) {
		compact();
		grain = (struct zenpmu_grain){};
		at_risk_only = any_below(2);
		zenpmu_merge_start(&merge, &queue);
	} else if (!any_below(100)) {
		keys[any_below(EVENTS)].ring = any_below(2) ? &queue : NULL;
	} else if (queue.nr_entries && !any_below(6)) {
		take_oldest();
	} else {
		merge_step(at_risk_only);
	}
}

static void random_calls(void)
{
	unsigned long merges = 0, across = 0;

	for (int i = 0; i < QUEUES && !property_failed; i++) {
		unsigned int percent_produced = 15 + any_below(50);

		start(EVENTS);
		any_keys();
		for (u32 step = 0; step < STEPS; step++)
			random_step(step, percent_produced);
		/* However little can be merged, it has to find that out. */
		at_risk_only = false;
		grain.exhausted = false;
		merge_down(&queue.nr_entries, 0);
		take_all();
		merges += nr_merges;
		across += nr_across;
	}
	printf("# %lu merges, %lu of them across events\n", merges, across);
	expect(across > QUEUES && merges > 2 * across);
}

/* So no weight moves further in time than to a neighbour. */
static void neighbours_only(void)
{
	static u64 weight_before[STEPS + 1];

	for (int i = 0; i < QUEUES / 5; i++) {
		unsigned long pages = 4 + any_below(20);
		u32 first = 0;

		start(1);
		for (u32 n = 0; n < STEPS; n++) {
			weight_before[n + 1] = weight_before[n] + push_any(keys, n)->weight;
			make_room(pages);
		}
		for (struct zenpmu_entry *entry = oldest(); entry; entry = entry_after(entry)) {
			u32 end = first + entry->overflows;

			if (!expect(first <= entry->task_hash && entry->task_hash < end &&
				    end <= STEPS))
				return;
			expect(entry->weight == weight_before[end] - weight_before[first]);
			first = end;
		}
		take_all();
	}
}

static void sweeps_halve(void)
{
	for (int i = 0; i < QUEUES / 5; i++) {
		u32 entries = 2 + any_below(STEPS - 1);

		start(1);
		for (u32 n = 0; n < entries; n++)
			push_any(keys, n);
		zenpmu_merge_start(&merge, &queue);
		while (queue.cursor)
			merge_step(false);
		expect(queue.nr_entries == (entries + 1) / 2);
		merge_down(&queue.nr_entries, 0);
		expect(queue.nr_entries == 1 && grain.exhausted);
		take_all();
	}
}

/* Each event has at least one sample, and a few have most. Returns how many. */
static unsigned int push_events(unsigned int most)
{
	unsigned int events = 1 + any_below(most);

	start(events);
	for (u32 n = 0; n < STEPS; n++)
		push_any(&keys[n < events ? n : any_magnitude(10) % events], n);
	return events;
}

static void across_comes_last(void)
{
	for (int i = 0; i < QUEUES / 3; i++) {
		unsigned int events = push_events(MAX_EVENTS);

		merge_down(&queue.nr_entries, 3 * events);
		expect(queue.nr_entries <= 3 * events && !nr_across);
		merge_down(&queue.nr_entries, 1);
		expect(queue.nr_entries == 1);
		take_all();
	}
}

/* Sweeps that halve the queue would take two steps for each entry. */
static void cost_is_linear(void)
{
	unsigned long most = 0;

	for (int i = 0; i < QUEUES / 3; i++) {
		push_events(MAX_EVENTS);
		merge_down(&queue.nr_entries, 0);
		expect(queue.nr_entries == 1);
		most = max(most, nr_steps);
	}
	printf("# at most %.1f steps for each entry\n", (double)most / STEPS);
	expect(most <= 5 * STEPS);
}

/* Entries as heavy as a stall of days leaves them. */
static void counts_do_not_wrap(void)
{
	u64 overflows = 0;

	start(1);
	on_merge = NULL;
	for (u32 n = 0; n < 64; n++)
		push_any(keys, n)->overflows = 1 << 28;
	/* New entries make the backlog try again. */
	for (int tries = 0; tries < 2; tries++) {
		grain.exhausted = false;
		merge_down(&queue.nr_entries, 0);
	}
	for (struct zenpmu_entry *entry = oldest(); entry; entry = entry_after(entry))
		overflows += entry->overflows;
	expect(overflows == 64ULL << 28 && queue.nr_entries < 64);
}

int main(void)
{
	static const struct property properties[] = {
		{ "random calls keep each event's sums, and merge only what they may",
		  random_calls },
		{ "an entry stands for the overflows around it", neighbours_only },
		{ "a sweep halves the queue, and sweeps can leave one entry", sweeps_halve },
		{ "events are kept apart while there is room for three entries each",
		  across_comes_last },
		{ "merging all takes a few steps for each entry", cost_is_linear },
		{ "it ends before a count would wrap", counts_do_not_wrap },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
