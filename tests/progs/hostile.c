// SPDX-License-Identifier: GPL-2.0
/*
 * usage: hostile ROUNDS
 *
 * Each round draws faults for the PMU model, and a reading of each open point.
 * Events then come and go at random, and each is held against the model's own
 * clock when it closes.
 */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/counting.h"
#include "lib/kmsg.h"
#include "lib/model.h"
#include "lib/random.h"
#include "lib/sampler.h"

#define STEPS		60
#define MAX_PROBES	6
#define MAX_SKID	20000
#define MIN_PERIOD	100000
/* The books are added up in doubles, and must stay below 2^53 in a soak. */
#define MAX_JUMP	(1ULL << 43)
#define MAX_JUMPS	3

/* What has happened on the round's CPU. */
struct clock {
	uint64_t user;		/* instructions, of any task */
	uint64_t spun;		/* those that are surely ours */
	uint64_t smm;
	uint64_t jumped;	/* events */
};

/* A pinned event, whose count is known. */
struct probe {
	struct sampler sampler;
	bool open, on_task;
	struct clock before, after;	/* its enabling */
};

static struct round {
	unsigned int number, cpu, free_counters, jumps, foreign_nmis;
	bool loses_nmis, has_gaps;
	uint64_t start, spun, jumped, throttled;
	struct probe probes[MAX_PROBES];
	int noise[MAX_PROBES];		/* flexible events, or 0 */
} now;

static struct {
	unsigned int counts, weights, samples, blocked, unknown;
} wrong;
static unsigned int counts_judged, samples_judged;

static struct clock read_clock(void)
{
	return (struct clock){ model_tally(MODEL_USER, now.cpu), now.spun,
			       model_tally(MODEL_SMM, now.cpu), now.jumped };
}

/* Half of the rounds are without this fault. Returns whether this one has it. */
static bool draw(enum model_setting setting, uint64_t least, uint64_t most)
{
	uint64_t value = least + random_below(most - least + 1);

	model_set(setting, random_one_in(2) ? value : 0);
	return model_get(setting);
}

static bool draw_if(bool allowed, enum model_setting setting, uint64_t least,
		    uint64_t most)
{
	return allowed ? draw(setting, least, most) : draw(setting, 0, 0);
}

static void draw_faults(bool may_mask)
{
	bool lossy = random_one_in(2);

	model_set(MODEL_SEED, (uint32_t)random_bits());
	draw(MODEL_SKID, 1, MAX_SKID / 2);
	draw(MODEL_SKID_JITTER, 1, MAX_SKID / 2);
	draw(MODEL_HASTEN_ONE_IN, 1, 20);
	draw(MODEL_STATUS_JUNK, 1, UINT64_MAX);
	draw(MODEL_OVERCOUNT, 1, 100);
	draw(MODEL_STRICT, 1, 1);
	draw(MODEL_SVM_BITS, MODEL_SVM_BITS_DROPPED, MODEL_SVM_BITS_FAULT);
	draw(MODEL_STATUS_BLOCKS, 1, 1);
	draw(MODEL_WRITE_RAISES, 1, 1);
	draw(MODEL_MERGED_ODD, MODEL_ODD_READS_ZERO, MODEL_ODD_READS_JUNK);
	draw(MODEL_HIDDEN_MSRS, 1, 1);

	now.loses_nmis = draw_if(lossy, MODEL_LOSE_ONE_IN, 2, 50);
	now.loses_nmis |= draw_if(lossy, MODEL_COALESCE, 1, 1);
	now.loses_nmis |= draw_if(lossy, MODEL_STOP_CANCELS, 1, 1);
	now.loses_nmis |= draw_if(lossy && may_mask, MODEL_MASK_LVTPC, 1, 1);
	now.has_gaps = draw_if(random_one_in(2), MODEL_SMI_ONE_IN, 20, 200);
	model_set(MODEL_SMI_LENGTH, random_below(2000000));
}

static struct perf_event_attr draw_event(unsigned int counters)
{
	bool pair = counters >= 2 && random_one_in(3);
	struct perf_event_attr attr = usual_attr();

	attr.config = pair ? EV_ALL_FLOPS :
		distinct_events[random_below(ARRAY_SIZE(distinct_events))];
	attr.exclude_guest = random_one_in(2);
	attr.sample_period = random_one_in(2) ? 0 :
		model_events(attr.config,
			     MIN_PERIOD + random_below(4 * MIN_PERIOD));
	return attr;
}

static unsigned int counters_of(const struct perf_event_attr *attr)
{
	return attr->config == EV_ALL_FLOPS ? 2 : 1;
}

static void open_probe(struct probe *probe)
{
	struct perf_event_attr attr = draw_event(now.free_counters);

	attr.pinned = 1;
	now.free_counters -= counters_of(&attr);
	probe->open = true;
	probe->on_task = random_one_in(2);
	probe->sampler = sampler_open(&attr, probe->on_task ? 0 : -1, now.cpu, 1,
				      attr.sample_period ? 16 : 0);
	probe->before = read_clock();
	event_enable(probe->sampler.fd);
	probe->after = read_clock();
}

static void show_faults(void)
{
	for (enum model_setting i = 0; i < MODEL_NR_SETTINGS; i++)
		if (model_get(i))
			diag("  %s=%" PRIu64, model_setting_info(i)->name,
			     model_get(i));
	diag("  %llu ms into the round", (now_ns() - now.start) / NSEC_PER_MSEC);
}

/* Says what is wrong, and returns 1 if anything is. */
static bool is_outside(uint64_t low, uint64_t high, uint64_t value,
		       const char *what, uint64_t config)
{
	if (value >= low && value <= high)
		return false;
	diag("round %u, event %#" PRIx64 ": %s %" PRIu64 ", not %" PRIu64
	     " to %" PRIu64, now.number, config, what, value, low, high);
	show_faults();
	return true;
}

static uint64_t stop_and_judge_count(const struct probe *probe, uint64_t config)
{
	struct clock inner = read_clock(), outer;
	uint64_t least, most, count;

	event_disable(probe->sampler.fd);
	outer = read_clock();
	count = event_count(probe->sampler.fd);

	least = probe->on_task ? inner.spun - probe->after.spun :
				 inner.user - probe->after.user;
	most = outer.user - probe->before.user + outer.smm - probe->before.smm;
	least = model_events(config, least) + inner.jumped - probe->after.jumped;
	most = model_events(config, most) + inner.jumped - probe->after.jumped;
	counts_judged++;
	wrong.counts += is_outside(least, most + 1, count, "count", config);
	return count;
}

static void judge_samples(struct sampler *sampler, uint64_t count,
			  const struct perf_event_attr *attr)
{
	uint64_t periods = count / attr->sample_period, weight;
	/* The total first, since the file of events is long. */
	bool throttled = ledger("throttled") > now.throttled &&
			 sampler_books(sampler, "throttled");

	weight = throttled ? count - sampler_books(sampler, "period_unfinished") :
			     periods * attr->sample_period;
	wrong.weights += is_outside(weight, weight, sampler->seen.period,
				    "weight", attr->config);
	if (throttled || now.loses_nmis || now.has_gaps || now.jumps)
		return;
	samples_judged += periods;
	wrong.samples += is_outside(periods, periods, sampler->seen.samples,
				    "samples", attr->config);
}

/* SMIs that cause overflows, whose NMIs meet SMIs, can fill the ring. */
static bool has_all_samples(struct sampler *sampler)
{
	bool none_queued = !event_read(sampler->fd).lost[0];

	sampler_collect(sampler);
	return none_queued;
}

static void close_probe(struct probe *probe)
{
	struct perf_event_attr attr = *event_attr(probe->sampler.fd);
	uint64_t count = stop_and_judge_count(probe, attr.config);

	if (attr.sample_period) {
		wait_until(5000, has_all_samples(&probe->sampler));
		judge_samples(&probe->sampler, count, &attr);
	}
	sampler_close(&probe->sampler);
	now.free_counters += counters_of(&attr);
	probe->open = false;
}

static void toggle_probe(struct probe *probe)
{
	if (probe->open)
		close_probe(probe);
	else if (now.free_counters)
		open_probe(probe);
}

/* They rotate, and those that count the kernel overflow inside the NMI. */
static void toggle_noise(int *fd)
{
	struct perf_event_attr attr = draw_event(2);

	if (*fd) {
		close(*fd);
		*fd = 0;
		return;
	}
	attr.exclude_kernel = random_one_in(2);
	attr.sample_period /= random_one_in(4) ? 20 : 1;
	*fd = event_start(attr, random_one_in(2) ? 0 : -1, now.cpu);
}

static void run_for(uint64_t blocks)
{
	spin(blocks * SPIN_BLOCK);
	now.spun += blocks * SPIN_BLOCK;
}

static void jump(uint64_t events)
{
	now.jumps++;
	now.jumped += events;
	model_jump(events, MODEL_THIS_CPU);
}

static void take_step(void)
{
	unsigned int kind = random_below(100), slot = random_below(MAX_PROBES);

	if (kind < 35) {
		toggle_probe(&now.probes[slot]);
	} else if (kind < 45) {
		toggle_noise(&now.noise[slot]);
	} else if (kind < 60) {
		usleep(random_below(2000));
	} else if (kind < 70 && now.probes[slot].open) {
		event_count(now.probes[slot].sampler.fd);
	} else if (kind == 98 && now.jumps < MAX_JUMPS) {
		jump(random_below(MAX_JUMP));
	} else if (kind == 99 && random_one_in(4)) {
		now.foreign_nmis++;
		model_foreign_nmi(MODEL_THIS_CPU);
	}
	run_for(random_below(4 * MIN_PERIOD / SPIN_BLOCK));
}

static void close_all(void)
{
	for (int slot = 0; slot < MAX_PROBES; slot++) {
		if (now.probes[slot].open)
			close_probe(&now.probes[slot]);
		if (now.noise[slot])
			toggle_noise(&now.noise[slot]);
	}
	/* The NMIs that are still on their way belong to this round. */
	spin(2 * MAX_SKID);
}

/* The first open tries, and so cleans, the opener's CPU: make that another. */
static int claim_from_afar(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int fd;

	pin_to_cpu(!now.cpu);
	fd = event_open(&attr, -1, !now.cpu, -1);
	pin_to_cpu(now.cpu);
	return fd;
}

static void run_round(unsigned int number, unsigned int rounds)
{
	uint64_t lost = model_tally(MODEL_LOST, MODEL_ALL_CPUS);
	int keeper = -1;

	now = (struct round){ .number = number, .cpu = random_below(2),
			      .free_counters = hardware_counters(),
			      .start = now_ns(),
			      .throttled = ledger("throttled") };
	/* Once the driver has seen LVTPC masked, it unmasks it for good. */
	draw_faults(number >= rounds / 2);
	pin_to_cpu(now.cpu);
	if (random_one_in(2))
		model_dirty(MODEL_THIS_CPU);
	if (number % 2)
		keeper = claim_from_afar();

	for (int step = 0; step < STEPS; step++)
		take_step();
	close_all();
	if (keeper >= 0)
		close(keeper);

	lost = model_tally(MODEL_LOST, MODEL_ALL_CPUS) - lost;
	if (!now.loses_nmis)
		wrong.blocked += is_outside(0, 0, lost, "NMIs held back", 0);
	wrong.unknown += is_outside(0, now.foreign_nmis, kmsg_count(UNKNOWN_NMI),
				    "unknown NMIs", 0);
}

int main(int argc, char **argv)
{
	int rounds = argc == 2 ? atoi(argv[1]) : 0;

	if (rounds <= 0)
		errx(2, "usage: hostile ROUNDS");
	random_start(0);
	kmsg_count(UNKNOWN_NMI);
	for (int number = 0; number < rounds; number++)
		run_round(number, rounds);

	diag("%d rounds, %u events, %u punctual samples, %" PRIu64 " NMIs, %"
	     PRIu64 " lost", rounds, counts_judged, samples_judged,
	     model_tally(MODEL_NMIS, MODEL_ALL_CPUS),
	     model_tally(MODEL_LOST, MODEL_ALL_CPUS));
	check(counts_judged && !wrong.counts, "every count is the model's");
	check_eq(0, wrong.weights, "the samples' weights add up to the count");
	check(samples_judged && !wrong.samples,
	      "while no NMI is lost, each period has its sample");
	check_eq(0, wrong.blocked, "the driver causes no NMI to be held back");
	check_eq(0, wrong.unknown, "no NMI of the driver's is unknown");
	check_eq(0, ledger("repaired"), "and it raises no false alarm");
	return check_status();
}
