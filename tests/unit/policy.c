// SPDX-License-Identifier: GPL-2.0
/*
 * The policy against perf record. The reader's steps are interleaved with
 * samples, exits and ticks in every order up to a depth, and in long random
 * ones. Mainline's plain ring gets the same records and the same reads.
 *
 * cflags: -O2
 */
#include "ring_model.h"

#define DEPTH		5
#define SCHEDULES	1000
#define LENGTH		60

enum move {
	SAMPLES,	/* 7/16 of a ring, of the task that lives */
	DOOMED_SAMPLES,	/* 7/8, past the mark but within the ring, of the other */
	EXIT,		/* at worst, its record is in the ring that perf reads last */
	TICK,
	READER,		/* its next step */
	OTHER_WRITE,	/* of another ring's compressed data */
	SWITCH,		/* it disables its events, or enables them again */
	INTERRUPT,	/* it returns from a signal handler */
	HANG_UP,	/* is tried after each of the others, and ends the game */
};

static const char * const move_names[] = {
	"samples", "doomed samples", "exit", "tick", "reader", "other write", "switch",
	"interrupt", "hang-up",
};

/* The reader's next step. */
enum step { LOOK_AND_WRITE, MOVE_TAIL, END_ROUND };

struct game {
	enum step step;
	u64 read_head;
	bool disabled;
	bool stopping, interrupted;	/* after its last read of this ring */
	bool was_waiting, had_room;	/* as it began to write */
	u16 exits_read;		/* by the end of the last round */
	bool deadline_is_fair;	/* the ring had room for a record then */
	u32 mainline_fill, mainline_read;
	bool mainline_lost;
	bool left_behind;	/* a read has taken less than it would from mainline */
	struct model model;
};

static const struct setup setups[] = {
	{ "small records", RING / 2, 128, 128, .memory = 0 },
	{ "mixed sizes, piecemeal", RING / 2, 64, 200, .piecemeal = true },
	{ "little memory", RING / 2, 128, 128, .memory = RING * 3 / 2 },
	{ "less memory than the last quarter", RING / 2, 64, 128, .memory = RING / 5,
	  .piecemeal = true },
	{ "no periods", RING / 2, 128, 128, .memory = 2 * RING, .no_period = true },
	{ "compression", RING / 2, 64, 128, .compresses = true },
	{ "large records", RING / 2, 528, 528, .memory = 0 },
	{ "huge records, a high watermark", RING / 8 * 7, 200, 1600, .memory = 0 },
};

static enum move moves[LENGTH + 1];
static unsigned int nr_moves;

static struct verdict {
	unsigned long applied, broken;
	/* The shortest schedule that broke it. */
	const struct setup *setup;
	enum move moves[LENGTH + 1];
	unsigned int nr_moves;
} verdicts[NR_RULES];

static bool judge(enum rule rule, bool held)
{
	struct verdict *verdict = &verdicts[rule];

	verdict->applied++;
	if (!held && (!verdict->broken++ || nr_moves < verdict->nr_moves)) {
		verdict->setup = setup;
		verdict->nr_moves = nr_moves;
		memcpy(verdict->moves, moves, sizeof(moves));
	}
	return held;
}

static void mainline_write(struct game *g, u32 bytes)
{
	if (g->mainline_fill + bytes < RING)
		g->mainline_fill += bytes;
	else
		g->mainline_lost = true;
}

static void take_samples(struct game *g, u16 task, u32 burst)
{
	struct model *m = &g->model;

	for (u32 total = 0; total < burst && m->nr_entries < MAX_WAITING;) {
		u16 bytes = m->produced % 3 ? setup->smallest : setup->largest;

		mainline_write(g, bytes);
		if (overflow(m, task, bytes))
			run_pass(m, ZENPMU_SIGNAL_NONE, ZENPMU_WRITE_NONE);
		total += bytes;
	}
	/* The poller's next pass, without a check of the tasks. */
	run_pass(m, ZENPMU_SIGNAL_NONE, ZENPMU_WRITE_NONE);
}

/* Whether a sample waits whose task is among the first @exits to have gone. */
static bool any_gone(const struct model *m, u16 exits)
{
	for (u32 i = 0; i < m->nr_entries; i++)
		if (m->entries[i].task < exits)
			return true;
	return false;
}

static void look_and_write(struct game *g)
{
	struct model *m = &g->model;

	/* perf forgets the tasks of the last round's EXIT records after this read. */
	if (g->deadline_is_fair && g->exits_read)
		judge(AT_RISK_BY_NEXT_ROUND, !any_gone(m, g->exits_read));
	g->read_head = m->head;
	g->mainline_read = g->mainline_fill;
	g->left_behind |= m->nr_entries;
	/* A write that does not tell its ring may not take the last eighth. */
	g->had_room = fits(m, setup->largest + setup->compresses * RING / 8);
	g->was_waiting = m->nr_entries;
	if (fill(m))
		run_pass(m, ZENPMU_SIGNAL_NONE,
			 setup->compresses ? ZENPMU_WRITE_COMPRESSED : ZENPMU_WRITE_THIS_RING);
}

/* No system call lies between this and the reader's next look at the head. */
static void move_tail(struct game *g)
{
	struct model *m = &g->model;

	g->stopping &= m->tail == g->read_head;
	g->interrupted &= m->tail == g->read_head;
	m->tail = g->read_head;
	g->mainline_fill -= g->mainline_read;
	if (m->nr_entries && g->was_waiting && g->had_room)
		judge(READER_FINDS_MORE, fill(m));
}

static void end_round(struct game *g)
{
	struct model *m = &g->model;

	/* A reader that is stopping has had the ring filled for it already. */
	g->deadline_is_fair = !setup->no_period && !g->stopping &&
			      fill(m) + setup->largest <= RING / 16 * 15;
	g->exits_read = m->nr_exits;
	run_pass(m, ZENPMU_SIGNAL_ROUND_END, ZENPMU_WRITE_NONE);
}

static void switch_events(struct game *g)
{
	struct model *m = &g->model;
	bool had_room = fits(m, setup->largest);

	g->disabled = !g->disabled;
	g->stopping = g->disabled;
	run_pass(m, g->disabled ? ZENPMU_SIGNAL_DISABLE : ZENPMU_SIGNAL_ENABLE,
		 ZENPMU_WRITE_NONE);
	if (!g->disabled || !had_room || !m->nr_entries || setup->largest >= RING / 4)
		return;
	/* The ring is used up, but for the record that is to follow at the write. */
	judge(READER_FINDS_MORE, fits(m, setup->largest));
	judge(NO_WORSE_THAN_MAINLINE, !fits(m, 2 * setup->largest));
}

/* It may switch files after its next read, which has to get what mainline's would. */
static void interrupt(struct game *g)
{
	struct model *m = &g->model;

	g->interrupted = true;
	run_pass(m, ZENPMU_SIGNAL_INTERRUPT, ZENPMU_WRITE_NONE);
	if (!g->mainline_lost && !g->left_behind && m->state != ZENPMU_LAST_ROUND)
		judge(NO_WORSE_THAN_MAINLINE, !m->nr_entries);
}

static void hang_up(struct game *g)
{
	struct model *m = &g->model;
	bool has_room = fits(m, LOST_RECORD_BYTES + setup->largest);

	run_pass(m, ZENPMU_SIGNAL_HANG_UP, ZENPMU_WRITE_NONE);
	if (has_room && !setup->no_period)
		judge(ALL_IN_AT_HANG_UP, !m->nr_entries);
	if (!g->mainline_lost && !g->left_behind)
		judge(NO_WORSE_THAN_MAINLINE, !m->nr_entries);
}

static void make_move(struct game *g, enum move move)
{
	static void (*const steps[])(struct game *) = { look_and_write, move_tail, end_round };
	struct model *m = &g->model;

	switch (move) {
	case SAMPLES:
		take_samples(g, LIVING, RING / 16 * 7);
		break;
	case DOOMED_SAMPLES:
		take_samples(g, m->nr_exits, RING / 8 * 7);
		break;
	case EXIT:
		m->nr_exits++;
		break;
	case TICK:
		m->check_due |= !setup->no_period && m->waiting > zenpmu_policy_mark(RING);
		run_pass(m, ZENPMU_SIGNAL_NONE, ZENPMU_WRITE_NONE);
		break;
	case READER:
		steps[g->step](g);
		g->step = (g->step + 1) % ARRAY_SIZE(steps);
		break;
	case OTHER_WRITE:
		run_pass(m, ZENPMU_SIGNAL_NONE,
			 setup->compresses ? ZENPMU_WRITE_COMPRESSED : ZENPMU_WRITE_NONE);
		break;
	case SWITCH:
		switch_events(g);
		break;
	case INTERRUPT:
		interrupt(g);
		break;
	case HANG_UP:
		hang_up(g);
	}
}

/* Makes it move number @index, and judges what can be judged after any move. */
static void play(struct game *g, unsigned int index, enum move move)
{
	const u64 mark = zenpmu_policy_mark(RING);
	struct model *m = &g->model;
	u64 head = m->head, merged = m->merged;
	bool is_calm = !setup->memory && move != HANG_UP && !any_gone(m, m->nr_exits);

	moves[index] = move;
	nr_moves = index + 1;
	make_move(g, move);

	if (is_calm)
		judge(MERGES_ONLY_FOR_A_CAUSE, m->merged == merged);
	if (is_calm && !g->disabled && !g->interrupted && move <= TICK &&
	    m->head != head && setup->watermark + setup->largest <= mark)
		judge(LAST_QUARTER_FREE, fill(m) <= mark);
	if (!g->mainline_lost && !g->left_behind)
		judge(NO_WORSE_THAN_MAINLINE, !m->merged && !m->refused);
}

static void try_hang_up(struct game game, unsigned int index)
{
	play(&game, index, HANG_UP);
}

static void play_all(const struct game *from, unsigned int index)
{
	try_hang_up(*from, index);
	for (enum move move = 0; move < HANG_UP && index < DEPTH; move++) {
		struct game game = *from;

		play(&game, index, move);
		play_all(&game, index + 1);
	}
}

static void play_at_random(void)
{
	unsigned int percent_reader = any_below(70);
	struct game game = {};

	for (unsigned int i = 0; i < LENGTH; i++) {
		play(&game, i, any_below(100) < percent_reader ? READER : any_below(HANG_UP));
		try_hang_up(game, i + 1);
	}
}

/* The games are played once, for all rules. Each call reports on the next. */
static void next_rule(void)
{
	static const struct verdict *verdict = verdicts;

	for (size_t i = 0; verdict == verdicts && i < ARRAY_SIZE(setups); i++) {
		setup = &setups[i];
		play_all(&(struct game){}, 0);
		for (int n = 0; n < SCHEDULES; n++)
			play_at_random();
	}

	printf("# applied %lu times\n", verdict->applied);
	if (verdict->broken) {
		printf("# broken %lu times; with %s, by:", verdict->broken, verdict->setup->name);
		for (unsigned int i = 0; i < verdict->nr_moves; i++)
			printf(" %s;", move_names[verdict->moves[i]]);
		printf("\n");
	}
	expect(verdict->applied && !verdict->broken);
	verdict++;
}

int main(void)
{
	static const char * const rules[NR_RULES] = {
		[COMES_TO_WAIT] = "the policy always comes to wait",
		[MERGES_ONLY_WHAT_CANNOT_FIT] = "it never merges what would fit in the ring",
		[MERGES_ONLY_FOR_A_CAUSE] = "nor with memory, live tasks and no hang-up",
		[NO_WORSE_THAN_MAINLINE] = "a stall that mainline's ring holds arrives whole",
		[READER_FINDS_MORE] = "a reader that has written finds more, if more waits",
		[NOTHING_WAITS_BELOW_WATERMARK] = "below the watermark, nothing waits that fits",
		[AT_RISK_BY_NEXT_ROUND] = "samples at risk are in the ring by the next round",
		[ALL_IN_AT_HANG_UP] = "after a hang-up all is in, if one record had room",
		[LAST_QUARTER_FREE] = "a plain stall leaves the last quarter free",
	};
	struct property properties[NR_RULES];

	for (int i = 0; i < NR_RULES; i++)
		properties[i] = (struct property){ rules[i], next_rule };
	return run_properties(properties, NR_RULES);
}
