// SPDX-License-Identifier: GPL-2.0
/* A difference between the drivers is a fault unless a rule here accepts it. */
#include <asm/perf_regs.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "../progs/lib/counting.h"
#include "../progs/lib/model.h"
#include "trial.h"

#define EVENT_BITS	0xf000000ffULL
/* The model rounds an event's rate off whenever its counter is switched. */
#define ROUNDING	24

#define OWN		(1 << MODE_OWN)
#define BORROW		(1 << MODE_BORROW)
#define SAMPLES		(1 << MODE_SAMPLES)
#define ALL		(1 << MODE_ALL)
#define ANY		(OWN | BORROW | SAMPLES | ALL)

/*
 * Each is a row of docs/differences.md, and holds only in its modes. It may
 * excuse only so many of a hundred events, or a fault could hide behind it.
 */
static const struct rule {
	const char *name;
	unsigned int modes, percent;
} rules[] = {
	{ "unnamed_bits", OWN | BORROW, 2 },
	{ "features", OWN | BORROW, 5 },
	{ "idle", OWN | BORROW, 2 },
	{ "outstaying", OWN | BORROW, 1 },
	{ "unserved", ALL, 2 },
	{ "shared", OWN | ALL, 2 },
	{ "disabled_members", OWN | ALL, 1 },
	{ "throttled", OWN | ALL, 1 },
	{ "skid", OWN | BORROW | ALL, 2 },
	{ "no_ring", OWN | BORROW | ALL, 4 },
	/* In these, two runs on cpu differ as well. */
	{ "turns", ANY, 20 }, { "hidden_gap", ANY, 2 }, { "hidden_error", ANY, 1 },
	{ "kernel_work", ANY, 15 }, { "children", ANY, 3 }, { "frequency", ANY, 4 },
	/* The drain's, for a ring that stalls. */
	{ "full_ring", ANY, 2 }, { "merged", ANY, 2 }, { "cut_stack", ANY, 2 },
	{ "restamped", ANY, 2 },
};

/* So many uses more are chance, in a short run. */
#define FEW_USES	3

static struct score {
	uint64_t uses[ARRAY_SIZE(rules)];
	uint64_t opens, exact_counts, exact_samples, replayed, signals, owned;
	uint64_t wrong_errnos, wrong_counts, wrong_samples;
} scores[NR_MODES], *score;

/* Whose rules hold for the trial at hand. */
static enum mode ruling_mode;

/* One event of one trial, on cpu and on zenpmu. */
struct pair {
	const struct trial *trial;
	const struct outcome *cpu, *zenpmu;
	unsigned int index;
	const struct perf_event_attr *attr;
	const struct result *theirs, *ours;
};

static bool accept_if(const char *name, bool applies)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (!strcmp(rules[i].name, name)) {
			applies = applies && rules[i].modes & 1 << ruling_mode;
			score->uses[i] += applies;
			return applies;
		}
	}
	errx(1, "no rule is called '%s'", name);
}

static void fault(uint64_t *tally, const struct pair *p, const char *what,
		  uint64_t theirs, uint64_t ours)
{
	++*tally;
	diag("trial %u, event %u, config %#llx: %s is %" PRIu64 " on cpu and %"
	     PRIu64 " with %s", p->trial->number, p->index, p->attr->config,
	     what, theirs, ours, mode_names[p->zenpmu->mode]);
	diag("  target %d, inherit %d, %u forks, ioctl %lu on event %u",
	     p->trial->target, p->attr->inherit, p->trial->forks,
	     _IOC_NR(p->trial->request), p->trial->ioctl_target);
	diag("  read_format %#llx, sample_type %#llx, period %llu",
	     p->attr->read_format, p->attr->sample_type,
	     p->attr->sample_period);
}

static struct pair pair_at(struct pair p, unsigned int index)
{
	p.index = index;
	p.attr = &p.trial->events[index].attr;
	p.theirs = &p.cpu->results[index];
	p.ours = &p.zenpmu->results[index];
	return p;
}

static bool can_share(const struct perf_event_attr *a,
		      const struct perf_event_attr *b)
{
	return a->type == TRIAL_PMU && b->type == TRIAL_PMU &&
	       a->config == b->config && !a->sample_period && !b->sample_period;
}

/* Whether any two of the events from @first to @last can share a counter. */
static bool any_share(const struct trial *trial, int first, int last)
{
	for (int i = first; i <= last; i++)
		for (int j = first; j < i; j++)
			if (can_share(&trial->events[i].attr,
				      &trial->events[j].attr))
				return true;
	return false;
}

/* The counters that the group needs up to this event, if none is shared. */
static unsigned int group_demand(const struct pair *p, int leader)
{
	unsigned int counters = 0;

	for (unsigned int i = leader; i <= p->index; i++) {
		struct pair member = pair_at(*p, i);

		if (member.attr->type == TRIAL_PMU &&
		    (i == p->index || !member.theirs->error))
			counters += (member.attr->config & EVENT_BITS) ==
				    EV_FLOPS ? 2 : 1;
	}
	return counters;
}

static bool outstays_leader(const struct pair *p)
{
	int leader = p->trial->events[p->index].leader;

	return leader >= 0 && !p->attr->remove_on_exec &&
	       p->trial->events[leader].attr.remove_on_exec;
}

static bool needs_cpu(const struct pair *p)
{
	return p->attr->type == TRIAL_PMU &&
	       (p->attr->sample_type & PERF_SAMPLE_BRANCH_STACK ||
		outstays_leader(p));
}

static bool explains_errno(const struct pair *p)
{
	const struct perf_event_attr *attr = p->attr;
	int leader = p->trial->events[p->index].leader;
	int theirs = p->theirs->error, ours = p->ours->error;
	bool too_large;

	if (accept_if("unserved", ours == EOPNOTSUPP && needs_cpu(p)))
		return true;
	if (ours == EOPNOTSUPP &&
	    (accept_if("features", attr->precise_ip ||
				 attr->branch_sample_type ||
				 attr->sample_regs_intr >> PERF_REG_X86_XMM0) ||
	     accept_if("idle", attr->exclude_idle && p->trial->target >= ON_CPU)))
		return true;
	if (accept_if("unnamed_bits", ours == EINVAL &&
		      (attr->config & ~CONFIG_BITS || attr->config2)))
		return true;
	if (leader < 0)
		return false;
	if (accept_if("outstaying", ours == EINVAL && outstays_leader(p)))
		return true;

	too_large = group_demand(p, leader) > hardware_counters();
	if (theirs == EINVAL)
		return accept_if("shared", too_large &&
				 any_share(p->trial, leader, p->index));
	return accept_if("disabled_members", ours == EINVAL && too_large);
}

static bool took_turns(const struct pair *p, const struct result *result)
{
	uint64_t format = p->attr->read_format;

	return !result->error && (!result->read_size ||
		(format & PERF_FORMAT_TOTAL_TIME_ENABLED &&
		 format & PERF_FORMAT_TOTAL_TIME_RUNNING &&
		 result->running != result->enabled));
}

static bool is_contended(const struct pair *p)
{
	for (unsigned int i = 0; i < p->trial->nr_events; i++) {
		struct pair other = pair_at(*p, i);

		if (took_turns(&other, other.theirs))
			return true;
	}
	return false;
}

/* The events that either run may have counted beyond the worker's own. */
static uint64_t leeway(const struct pair *p)
{
	uint64_t instructions = 0;

	if (accept_if("kernel_work", !p->attr->exclude_kernel))
		instructions += MAX(p->cpu->kernel, p->zenpmu->kernel);
	/* Any other process may have run there too. */
	if (p->trial->target == ON_CPU)
		instructions += MAX(p->cpu->user, p->zenpmu->user) -
				trial_work(p->trial);
	return model_events(p->attr->config, instructions) +
	       (p->attr->config == EV_INSTRUCTIONS ? 0 : ROUNDING);
}

static bool differ(uint64_t theirs, uint64_t ours, uint64_t allowed)
{
	return MAX(theirs, ours) - MIN(theirs, ours) > allowed;
}

static bool may_wait(const struct pair *p)
{
	const struct trial_event *event = &p->trial->events[p->index];

	return event->stalls && !event->is_signalled;
}

static bool has_cut_stack(const struct pair *p, enum trait trait)
{
	return may_wait(p) && p->attr->sample_type & PERF_SAMPLE_STACK_USER &&
	       p->zenpmu->replayed && trait == TRAIT_SIZE;
}

static bool has_lost_stamp(const struct pair *p, enum trait trait)
{
	return may_wait(p) && p->zenpmu->restamped &&
	       (trait == TRAIT_TASK || trait == TRAIT_CPU);
}

static bool has_heirs(const struct pair *p)
{
	return p->attr->inherit && p->trial->forks && p->trial->target < ON_CPU;
}

static bool may_have_merged(const struct pair *p)
{
	return may_wait(p) && p->zenpmu->merged &&
	       p->attr->sample_type & PERF_SAMPLE_PERIOD;
}

static void compare_traits(const struct pair *p)
{
	static const char *const names[NR_TRAITS] = {
		"misc", "the size", "the task", "the time", "the CPU", "the id",
		"the period", "the read", "the call chain", "regs_user",
		"the stack", "regs_intr", "a memory field", "the cgroup",
	};
	const struct result *theirs = p->theirs, *ours = p->ours;
	bool period_varies = p->attr->freq || may_have_merged(p) ||
			     p->zenpmu->throttled ||
			     (p->trial->request == PERF_EVENT_IOC_PERIOD &&
			      p->trial->ioctl_target == p->index);

	if (!theirs->traits_seen || !ours->traits_seen)
		return;
	for (enum trait i = 0; i < NR_TRAITS; i++) {
		if (i == TRAIT_PERIOD && period_varies)
			continue;
		if (ours->most[i] > theirs->most[i])
			fault(&score->wrong_samples, p, names[i], theirs->most[i],
			      ours->most[i]);
		else if (ours->least[i] < theirs->least[i] &&
			 !accept_if("cut_stack", has_cut_stack(p, i)) &&
			 !accept_if("restamped", has_lost_stamp(p, i)))
			fault(&score->wrong_samples, p, names[i],
			      theirs->least[i], ours->least[i]);
	}
}

/* IOC_PERIOD makes a period longer, but not twice as long. */
static void compare_weights(const struct pair *p, uint64_t samples)
{
	if (differ(p->theirs->weight, p->ours->weight,
		   2 * samples * p->attr->sample_period))
		fault(&score->wrong_samples, p, "the sum of the periods",
		      p->theirs->weight, p->ours->weight);
}

/* Its ring is as small as cpu's, and must fare the same. */
static void compare_signalled(const struct pair *p)
{
	const struct result *theirs = p->theirs, *ours = p->ours;
	const struct {
		const char *what;
		uint64_t theirs, ours;
	} figures[] = {
		{ "the number of signals", theirs->signals, ours->signals },
		{ "the number of POLL_HUP", theirs->hang_ups, ours->hang_ups },
		{ "the number of samples", theirs->samples, ours->samples },
		{ "lost", theirs->lost, ours->lost },
		{ "replayed", 0, p->zenpmu->replayed },
	};

	score->signals += ours->signals;
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		if (figures[i].theirs != figures[i].ours)
			fault(&score->wrong_samples, p, figures[i].what,
			      figures[i].theirs, figures[i].ours);
}

static void compare_losses_without_ring(const struct pair *p)
{
	const struct result *theirs = p->theirs, *ours = p->ours;
	uint64_t their_loss = theirs->has_ring ? theirs->lost_unmapped : theirs->lost;
	uint64_t our_loss = ours->has_ring ? ours->lost_unmapped : ours->lost;

	if (their_loss != our_loss && !accept_if("no_ring", true))
		fault(&score->wrong_samples, p, "lost with no ring", their_loss,
		      our_loss);
}

static void compare_samples(const struct pair *p, uint64_t events)
{
	const struct result *theirs = p->theirs, *ours = p->ours;
	uint64_t allowed = howmany(events, p->attr->sample_period);

	compare_losses_without_ring(p);
	if (p->trial->events[p->index].is_signalled) {
		compare_signalled(p);
		return;
	}
	if (!ours->has_ring || accept_if("frequency", p->attr->freq) ||
	    accept_if("throttled", p->zenpmu->throttled))
		return;
	if (accept_if("children", has_heirs(p)))
		allowed += p->trial->forks;
	if (accept_if("merged", may_have_merged(p))) {
		compare_weights(p, allowed + ours->lost);
		return;
	}
	score->exact_samples += !allowed && ours->samples;
	if (differ(theirs->samples, ours->samples + ours->lost, allowed))
		fault(&score->wrong_samples, p, "the number of samples",
		      theirs->samples, ours->samples + ours->lost);
	if (ours->lost) {
		if (!accept_if("full_ring", may_wait(p)))
			fault(&score->wrong_samples, p, "lost", 0, ours->lost);
		return;
	}

	/* At each end of each step, one sample may fall on either side. */
	allowed = allowed ? allowed + TRIAL_STINTS * TRIAL_STEPS : 1;
	for (int i = 0; i < PHASES; i++)
		if (differ(theirs->in_phase[i], ours->in_phase[i], allowed))
			fault(&score->wrong_samples, p, "a phase's share",
			      theirs->in_phase[i], ours->in_phase[i]);
	if (ruling_mode == MODE_SAMPLES &&
	    differ(theirs->in_kernel, ours->in_kernel, allowed))
		fault(&score->wrong_samples, p, "the kernel's share",
		      theirs->in_kernel, ours->in_kernel);
}

static void compare_counts(const struct pair *p)
{
	const struct result *theirs = p->theirs, *ours = p->ours;
	uint64_t events = leeway(p);

	score->exact_counts += !events && ours->count;
	if (differ(theirs->count, ours->count, events) ||
	    (p->attr->config == EV_INSTRUCTIONS && !theirs->count != !ours->count))
		fault(&score->wrong_counts, p, "the count", theirs->count,
		      ours->count);
	if (p->attr->sample_period)
		compare_samples(p, events);
}

/* Whatever its turns were, it cannot have counted more than there was. */
static void compare_turns(const struct pair *p)
{
	uint64_t all = p->zenpmu->user +
		       (p->attr->exclude_kernel ? 0 : p->zenpmu->kernel);

	if (!accept_if("turns", is_contended(p)))
		fault(&score->wrong_counts, p, "the time off a counter", 0,
		      p->ours->enabled - p->ours->running);
	else if (p->attr->type == TRIAL_PMU &&
		 p->ours->count > model_events(p->attr->config, all) + ROUNDING)
		fault(&score->wrong_counts, p, "a partial count",
		      p->theirs->count, p->ours->count);
}

/*
 * Linux 7.3 can leave an inherited event's time off the counters out of its
 * time_enabled, on cpu too. Only a neighbour's longer time then shows the gap.
 */
static bool hides_a_gap(const struct pair *p, const struct outcome *outcome)
{
	struct utsname kernel;

	uname(&kernel);
	if (strverscmp(kernel.release, "7.3") < 0 || !has_heirs(p) ||
	    !is_contended(p))
		return false;
	for (unsigned int i = 0; i < p->trial->nr_events; i++)
		if (outcome->results[i].enabled > outcome->results[p->index].enabled)
			return true;
	return false;
}

/*
 * The core swaps a parent's events with its child's at a switch between them.
 * Those that the child holds when it exits leave the error state, on cpu too.
 */
static bool hides_an_error(const struct pair *p)
{
	const struct result *theirs = p->theirs, *ours = p->ours;

	return p->attr->pinned && has_heirs(p) &&
	       !theirs->read_size != !ours->read_size &&
	       !theirs->running && !ours->running &&
	       !theirs->count && !ours->count;
}

static void compare_event(const struct pair *p)
{
	const struct result *theirs = p->theirs, *ours = p->ours;

	if (accept_if("hidden_error", hides_an_error(p)))
		return;
	if (theirs->read_size != ours->read_size &&
	    !accept_if("shared", !(theirs->read_size && ours->read_size) &&
		       any_share(p->trial, 0, p->trial->nr_events - 1)))
		fault(&score->wrong_counts, p, "the size of a read",
		      theirs->read_size, ours->read_size);
	if (took_turns(p, theirs) || took_turns(p, ours) ||
	    accept_if("hidden_gap",
		      hides_a_gap(p, p->cpu) || hides_a_gap(p, p->zenpmu)))
		compare_turns(p);
	else if (p->attr->type == TRIAL_PMU)
		compare_counts(p);

	compare_traits(p);
	/* An adopted sample skids as cpu's does: see compare_samples(). */
	if (ruling_mode != MODE_SAMPLES && p->attr->exclude_kernel &&
	    (theirs->in_kernel || ours->in_kernel) &&
	    !accept_if("skid", !ours->in_kernel))
		fault(&score->wrong_samples, p, "the number in the kernel",
		      theirs->in_kernel, ours->in_kernel);
}

/* The first hardware event that opens decides who gets the counters. */
static void compare_owner(struct pair p)
{
	enum mode mode = p.zenpmu->mode;

	for (unsigned int i = 0; i < p.trial->nr_events; i++) {
		bool should_own;

		p = pair_at(p, i);
		if (p.attr->type != TRIAL_PMU || p.ours->error)
			continue;
		should_own = mode == MODE_OWN ||
			     (mode == MODE_ALL && !needs_cpu(&p));
		if (should_own != p.zenpmu->owned)
			fault(&score->wrong_counts, &p, "zenpmu's hold", 0,
			      p.zenpmu->owned);
		return;
	}
}

void trial_compare(const struct trial *trial, const struct outcome *cpu,
		   const struct outcome *zenpmu)
{
	struct pair p = { .trial = trial, .cpu = cpu, .zenpmu = zenpmu };
	bool same_events = true;

	score = &scores[zenpmu->mode];
	score->owned += zenpmu->owned;
	/* While cpu has the counters, adopt=all acts as adopt=samples. */
	ruling_mode = zenpmu->mode == MODE_ALL && !zenpmu->owned ?
			      MODE_SAMPLES : zenpmu->mode;
	compare_owner(p);
	for (unsigned int i = 0; i < trial->nr_events && same_events; i++) {
		p = pair_at(p, i);
		score->opens++;
		if (p.theirs->error != p.ours->error && !explains_errno(&p))
			fault(&score->wrong_errnos, &p, "errno", p.theirs->error,
			      p.ours->error);
		same_events = !p.theirs->error == !p.ours->error;
	}
	if (!same_events)
		return;

	if (cpu->ioctl_error != zenpmu->ioctl_error)
		fault(&score->wrong_errnos, &p, "an ioctl's errno",
		      cpu->ioctl_error, zenpmu->ioctl_error);
	score->replayed += zenpmu->replayed;
	for (unsigned int i = 0; i < trial->nr_events; i++) {
		p = pair_at(p, i);
		if (!p.ours->error)
			compare_event(&p);
	}
}

void trial_check_agreement(enum mode mode)
{
	const char *name = mode_names[mode];
	unsigned int overused = 0;

	score = &scores[mode];
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		uint64_t most = FEW_USES + score->opens * rules[i].percent / 100;

		if (score->uses[i])
			diag("%s: rule %s: %" PRIu64 ", of at most %" PRIu64, name,
			     rules[i].name, score->uses[i], most);
		overused += score->uses[i] > most;
	}
	check_eq(0, overused, "%s: no rule excuses more than its share", name);
	diag("%" PRIu64 " opens; with no leeway, %" PRIu64 " counts and %" PRIu64
	     " sets of samples; %" PRIu64 " replays", score->opens,
	     score->exact_counts, score->exact_samples, score->replayed);
	diag("%" PRIu64 " signals; %" PRIu64 " trials on zenpmu's counters",
	     score->signals, score->owned);
	check(score->exact_counts && score->exact_samples && score->replayed &&
	      score->signals,
	      "%s: some counts, samples and signals had to agree exactly, and some samples waited",
	      name);
	check_eq(0, score->wrong_errnos, "%s: the errnos agree", name);
	check_eq(0, score->wrong_counts, "%s: the counts agree", name);
	check_eq(0, score->wrong_samples, "%s: the samples agree", name);
}
