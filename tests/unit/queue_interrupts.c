// SPDX-License-Identifier: GPL-2.0
/*
 * An NMI produces at each instruction of another producer, and of the consumer.
 * The trap flag single-steps them, and SIGTRAP stands for the NMI. Its handler
 * also plays the consumer on another CPU, when that is not the one interrupted.
 * The sanitizers would multiply the instructions, and the time by their square.
 *
 * cflags: -O2 -fno-sanitize=all -mno-red-zone -Wl,-z,now
 */
#include <signal.h>
#include <ucontext.h>

#include "pages.h"

#define TRAP_FLAG	0x100
#define HEADER		sizeof(struct zenpmu_entry)
/* A sample reserves ROOM, and gives back all but PAYLOAD. */
#define ROOM		32
#define PAYLOAD		16
/* More than the two pages hold. */
#define FLOOD		128

/* Times are by a clock that ticks when it is read. 0 is not yet. */
struct sample {
	unsigned int started, reserved;
	bool written, gone;
};

struct situation {
	void (*arrange)(void);
	void (*stepped)(void);
	bool is_producer;	/* so the consumer may run meanwhile */
	unsigned int least;	/* instructions, or the stepping has not worked */
};

static volatile struct sample samples[2 * FLOOD + 16];
static unsigned int nr_samples, ticks, latest_start;
static const struct situation *situation;
static volatile unsigned int steps, first_nmi, second_nmi, burst;
static volatile bool closed, refused;

static unsigned int next(unsigned int *counter)
{
	return __atomic_add_fetch(counter, 1, __ATOMIC_SEQ_CST);
}

/* All but the end, for a sample that has been given @serial. */
static void write_sample(unsigned int serial)
{
	struct zenpmu_entry *entry;

	samples[serial].started = next(&ticks);
	zenpmu_queue_begin(&queue);
	entry = zenpmu_queue_reserve(&queue, ROOM);
	if (!entry) {
		refused = true;
		return;
	}
	samples[serial].reserved = next(&ticks);
	write_payload(entry, serial, PAYLOAD);
	zenpmu_queue_shorten(&queue, entry, PAYLOAD);
	entry->tid = serial;
	samples[serial].written = true;
}

static void end(void)
{
	zenpmu_queue_end(&queue);
}

static void produce(void)
{
	write_sample(next(&nr_samples));
	end();
}

static bool any_waits(void)
{
	for (unsigned int i = 1; i <= nr_samples; i++)
		if (samples[i].reserved && !samples[i].gone)
			return true;
	return false;
}

static void admit(void)
{
	zenpmu_queue_admit(&queue);
}

/* The oldest has been written to the ring by now, and so waits no more. */
static void remove_oldest(void)
{
	struct zenpmu_entry *entry = oldest();

	samples[entry->tid].gone = true;
	zenpmu_queue_remove(&queue, entry);
}

/* A sample that had its room before another began must come out before it. */
static void consume_all(void)
{
	struct zenpmu_entry *entry;

	while (admit(), (entry = oldest())) {
		volatile struct sample *sample;

		if (!expect(entry->tid <= nr_samples))
			return;
		sample = &samples[entry->tid];
		if (!expect(sample->written && !sample->gone))
			return;
		expect(entry->payload_bytes == PAYLOAD || entry->payload_bytes == ROOM);
		expect(has_payload(entry, entry->tid, PAYLOAD));
		expect(sample->reserved > latest_start);
		latest_start = max(latest_start, sample->started);
		remove_oldest();
		free_released();
	}
}

static void nmi(void)
{
	/* Otherwise its sample would go into the ring, ahead of those that wait. */
	expect(!any_waits() || !zenpmu_queue_is_empty(&queue));
	for (unsigned int i = 0; i < burst; i++)
		produce();
	if (situation->is_producer)
		consume_all();
}

static void on_step(int signal, siginfo_t *info, void *context)
{
	if (signal != SIGTRAP || info->si_code != TRAP_TRACE)
		return;
	steps++;
	if (steps == first_nmi || steps == second_nmi)
		nmi();
	/* Whatever has been published must stay so, at every later instruction. */
	if (steps > second_nmi)
		consume_all();
	if (steps == first_nmi && first_nmi == second_nmi)
		((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

static void single_step(bool on)
{
	barrier();
	__builtin_ia32_writeeflags_u64(on * TRAP_FLAG);
	barrier();
}

/* An empty queue, with @left bytes in its page and one page to spare. */
static void start(size_t left)
{
	reset_queue();
	add_pages(1);
	zenpmu_queue_begin(&queue);
	zenpmu_queue_reserve(&queue, ZENPMU_PAGE_DATA - HEADER - left);
	end();
	zenpmu_queue_remove(&queue, zenpmu_queue_admit(&queue));

	memset((void *)samples, 0, sizeof(samples));
	nr_samples = 0;
	latest_start = 0;
	closed = false;
	refused = false;
}

/* Returns false if it was done before the second NMI, which may be the first. */
static bool interrupt_at(size_t left, unsigned int first, unsigned int second)
{
	start(left);
	if (situation->arrange)
		situation->arrange();
	steps = 0;
	first_nmi = first;
	second_nmi = second;
	single_step(true);
	situation->stepped();
	single_step(false);

	expect(!closed || !any_waits());
	expect(!refused || closed || burst == FLOOD);
	while (queue.compacted)
		zenpmu_queue_compact_step(&queue);
	free_released();
	/* No later producer may be needed to publish what is there. */
	consume_all();
	expect(!any_waits() && zenpmu_queue_is_empty(&queue));

	/* What it leaves has to be fit for more of both. */
	add_pages(1);
	refused = false;
	produce();
	consume_all();
	expect(refused == closed && !any_waits());
	return steps >= second && !property_failed;
}

static void interrupt_everywhere(struct situation what)
{
	/* The page ends: later, with a sample, in one, or too soon for a header. */
	static const size_t lefts[] = { 1024, HEADER + PAYLOAD, HEADER + 8, 8 };
	/* Without a sample, it is only a look from the other CPU. */
	static const unsigned int bursts[] = { 1, FLOOD, 0 };
	unsigned int at = 0;

	situation = &what;
	for (size_t i = 0; i < ARRAY_SIZE(lefts); i++) {
		for (unsigned int j = 0; j < 2U + what.is_producer; j++) {
			burst = bursts[j];
			for (at = 1; interrupt_at(lefts[i], at, at); at++)
				;
			expect(at > what.least);
		}
	}
	printf("# at each of %u instructions\n", at);
}

static void in_a_producer(void)
{
	interrupt_everywhere((struct situation){ NULL, produce, true, 50 });
}

static void write_one(void)
{
	write_sample(next(&nr_samples));
}

/* The second NMI finds it publishing again, for the first one's sake. */
static void twice_in_the_end(void)
{
	const struct situation what = { write_one, end, true, 10 };
	unsigned int first = 0, second;

	situation = &what;
	burst = 1;
	do {
		for (second = ++first; interrupt_at(HEADER + 8, first, second); second++)
			;
	} while (second > first);
	expect(first > what.least);
}

static void in_admitting(void)
{
	interrupt_everywhere((struct situation){ produce, admit, false, 20 });
}

static void admit_one(void)
{
	produce();
	admit();
}

static void admit_two(void)
{
	admit_one();
	admit_one();
}

static void in_removing(void)
{
	interrupt_everywhere((struct situation){ admit_one, remove_oldest, false, 20 });
	interrupt_everywhere((struct situation){ admit_two, remove_oldest, false, 20 });
}

static void begin_compaction(void)
{
	admit_two();
	remove_oldest();
	free_released();
	zenpmu_queue_compact_start(&queue);
}

static void compact_step(void)
{
	zenpmu_queue_compact_step(&queue);
}

static void in_compacting(void)
{
	interrupt_everywhere((struct situation){ begin_compaction, compact_step, false, 50 });
}

static void try_to_close(void)
{
	closed = zenpmu_queue_close(&queue);
}

static void in_closing(void)
{
	interrupt_everywhere((struct situation){ NULL, try_to_close, false, 5 });
}

int main(void)
{
	static const struct property properties[] = {
		{ "an NMI anywhere in another producer", in_a_producer },
		{ "two of them anywhere in its publishing", twice_in_the_end },
		{ "in admitting an entry", in_admitting },
		{ "in removing the last entry, or another", in_removing },
		{ "in a step of a compaction", in_compacting },
		{ "in closing the queue", in_closing },
	};

	sigaction(SIGTRAP, &(struct sigaction) {
		.sa_sigaction = on_step,
		.sa_flags = SA_SIGINFO,
	}, NULL);
	return run_properties(properties, ARRAY_SIZE(properties));
}
