// SPDX-License-Identifier: GPL-2.0
#include <asm/perf_regs.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../progs/lib/books.h"
#include "../progs/lib/child.h"
#include "../progs/lib/counting.h"
#include "../progs/lib/model.h"
#include "trial.h"

/* Too few pages for most trials' samples, and enough for any. */
#define TIGHT_PAGES	1
#define AMPLE_PAGES	32

static struct run {
	const struct trial *trial;
	struct outcome *outcome;
	pid_t worker;
	uint64_t start;
	int fds[TRIAL_EVENTS];
	uint64_t ids[TRIAL_EVENTS];
	struct ring *rings[TRIAL_EVENTS];
} run;

/* The worker's count of SIGTRAP. */
static uint64_t *traps;

/* So that every sample in a phase has the same caller. */
static __profiled void run_phase(const struct step *step)
{
	phases[step->phase](step->instructions);
}

/* Bare system calls, so that it retires the same instructions every time. */
static void take_step(const struct step *step)
{
	static const struct timespec moment = { .tv_nsec = 100000 };
	long child = step->then == FORK ? syscall(SYS_fork) : -1;

	if (child > 0)
		syscall(SYS_wait4, child, NULL, 0, NULL);
	run_phase(step);
	if (!child)
		syscall(SYS_exit, 0);
	if (step->then == SLEEP)
		syscall(SYS_nanosleep, &moment, NULL);
	for (int i = 0; step->then == CALL_KERNEL && i < 50; i++)
		syscall(SYS_getppid);
}

static void count_trap(int)
{
	++*traps;
}

static void serve(void)
{
	pid_t self = syscall(SYS_getpid);

	signal(SIGTRAP, count_trap);
	pin_to_cpu(WORKER_CPU);
	for (int stint = 0;; stint++) {
		syscall(SYS_kill, self, SIGSTOP);
		for (int i = 0; i < TRIAL_STEPS; i++)
			take_step(&run.trial->steps[stint][i]);
	}
}

static int open_event(const struct perf_event_attr *attr, int leader)
{
	enum target target = run.trial->target;
	int cpu = target == ON_TASK ? -1 : WORKER_CPU, cgroup, fd;

	if (target != ON_CGROUP)
		return event_try_open(attr, target == ON_CPU ? -1 : run.worker,
				      cpu, leader, 0);
	cgroup = open(join_test_cgroup(run.worker), O_RDONLY);
	fd = event_try_open(attr, cgroup, cpu, leader, PERF_FLAG_PID_CGROUP);
	close(cgroup);
	return fd;
}

/* A group read gives the leader, and then the members in their order. */
static unsigned int place_in_group(unsigned int index)
{
	int leader = run.trial->events[index].leader;
	unsigned int place = 0;

	if (leader < 0 || run.fds[leader] < 0)
		return 0;
	while (index-- > (unsigned int)leader)
		place += run.fds[index] >= 0;
	return place;
}

static void read_event(unsigned int index)
{
	uint64_t format = run.trial->events[index].attr.read_format;
	unsigned int at = format & PERF_FORMAT_GROUP ? place_in_group(index) : 0;
	struct result *result = &run.outcome->results[index];
	uint64_t words[3 + 3 * GROUP_MAX];
	struct reading reading;

	result->read_size = read(run.fds[index], words, sizeof(words));
	if (result->read_size <= 0)
		return;
	reading_parse(&reading, format, words);
	if (format & PERF_FORMAT_ID && reading.id[at] != run.ids[index])
		errx(1, "trial %u: a read has the wrong id", run.trial->number);
	result->count = reading.value[at];
	result->lost = reading.lost[at] - result->lost_unmapped;
	result->enabled = reading.enabled;
	result->running = reading.running;
}

/* A CPU's event may overflow before that, and only zenpmu counts the loss. */
static void map_ring(unsigned int index, unsigned int pages)
{
	struct result *result = &run.outcome->results[index];

	run.rings[index] = ring_map(run.fds[index], pages);
	result->has_ring = true;
	read_event(index);
	result->lost_unmapped = result->lost;
}

/* They are real-time signals, so each stays pending until it is collected. */
static sigset_t fasync_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	return set;
}

static void start_signals(int fd, unsigned int refreshes)
{
	sigset_t set = fasync_signal();

	if (sigprocmask(SIG_BLOCK, &set, NULL) ||
	    fcntl(fd, F_SETOWN, getpid()) || fcntl(fd, F_SETSIG, SIGRTMIN) ||
	    fcntl(fd, F_SETFL, O_ASYNC))
		err(1, "asking for signals");
	event_ioctl(fd, PERF_EVENT_IOC_REFRESH, refreshes);
}

/* An event that signals is its trial's only one. */
static void collect_signals(struct result *result)
{
	sigset_t set = fasync_signal();
	siginfo_t info;

	result->signals = *traps;
	*traps = 0;
	while (sigtimedwait(&set, &info, &(struct timespec) {}) > 0) {
		result->signals++;
		result->hang_ups += info.si_code == POLL_HUP;
	}
}

static void open_events(enum mode mode)
{
	uint32_t type = pmu_type(names_zenpmu(mode) ? "zenpmu" : "cpu");

	for (unsigned int i = 0; i < run.trial->nr_events; i++) {
		const struct trial_event *event = &run.trial->events[i];
		struct perf_event_attr attr = event->attr;
		bool stalls = event->stalls &&
			      (mode != MODE_CPU || event->is_signalled);

		if (attr.type == TRIAL_PMU)
			attr.type = type;
		run.fds[i] = open_event(&attr, event->leader < 0 ? -1 :
					       run.fds[event->leader]);
		if (run.fds[i] < 0) {
			run.outcome->results[i].error = errno;
			continue;
		}
		run.ids[i] = event_id(run.fds[i]);
		/* The core maps no ring that many CPUs would write at once. */
		if (attr.sample_period &&
		    !(attr.inherit && run.trial->target == ON_TASK))
			map_ring(i, stalls ? TIGHT_PAGES : AMPLE_PAGES);
		if (event->refreshes)
			start_signals(run.fds[i], event->refreshes);
		else if (event->leader < 0)
			event_enable(run.fds[i]);
	}
}

static void apply_ioctl(void)
{
	const struct trial *trial = run.trial;
	const struct perf_event_attr *attr = &trial->events[trial->ioctl_target].attr;
	uint64_t period = attr->sample_period / 2 * 3;
	bool has_argument = trial->request == PERF_EVENT_IOC_PERIOD;

	if (trial->request && ioctl(run.fds[trial->ioctl_target], trial->request,
				    has_argument ? &period : NULL))
		run.outcome->ioctl_error = errno;
}

/* The ABI, and whether the registers are those of the sample's moment. */
static uint64_t regs_trait(uint64_t abi, const uint64_t *regs, uint64_t mask,
			   uint64_t ip)
{
	int before_ip = __builtin_popcountll(mask & ((1 << PERF_REG_X86_IP) - 1));

	return abi ? abi << 1 | (regs[before_ip] == ip) : 0;
}

static uint64_t digest(const uint64_t *words, size_t count)
{
	uint64_t sum = count;

	while (count--)
		sum = sum * 31 + *words++;
	return sum;
}

/* A chain is a mark, the sample's own address, and then its caller. */
static uint64_t chain_trait(const struct record *sample)
{
	uint64_t length = sample->chain_length;
	const uint64_t facts[] = {
		length,
		length > 0 ? sample->chain[0] : 0,
		length > 1 && sample->chain[1] == sample->ip,
		length > 2 ? sample->chain[2] : 0,
	};

	return digest(facts, ARRAY_SIZE(facts));
}

static void note_traits(const struct record *s, unsigned int index)
{
	const struct perf_event_attr *attr = &run.trial->events[index].attr;
	struct result *result = &run.outcome->results[index];
	const uint64_t memory[] = {
		s->addr, s->weight, s->data_src, s->transaction, s->phys_addr,
		s->data_page_size, !!s->code_page_size,
	};
	const uint64_t traits[NR_TRAITS] = {
		[TRAIT_MISC] = s->misc,
		[TRAIT_SIZE] = s->size,
		[TRAIT_TASK] = s->pid == s->tid && s->pid &&
			       (run.trial->forks || (pid_t)s->pid == run.worker),
		[TRAIT_TIME] = s->time >= run.start,
		[TRAIT_CPU] = s->cpu,
		[TRAIT_ID] = (s->id == run.ids[index]) +
			     2 * (s->stream_id >= run.ids[index]),
		[TRAIT_PERIOD] = s->period,
		[TRAIT_READ] = s->read.nr,
		[TRAIT_CHAIN] = chain_trait(s),
		[TRAIT_USER_REGS] = regs_trait(s->regs_abi, s->regs,
					       attr->sample_regs_user, s->ip),
		[TRAIT_STACK] = s->stack_size,
		[TRAIT_INTR_REGS] = regs_trait(s->intr_abi, s->intr_regs,
					       attr->sample_regs_intr, s->ip),
		[TRAIT_MEMORY] = digest(memory, ARRAY_SIZE(memory)),
		[TRAIT_CGROUP] = s->cgroup,
	};

	for (int i = 0; i < NR_TRAITS; i++) {
		if (!result->traits_seen || traits[i] < result->least[i])
			result->least[i] = traits[i];
		result->most[i] = MAX(result->most[i], traits[i]);
	}
	result->traits_seen++;
}

static void note_sample(const struct record *sample, unsigned int index)
{
	struct result *result = &run.outcome->results[index];
	int phase = phase_at(sample->ip);

	result->samples++;
	result->weight += sample->period;
	result->in_kernel += (int64_t)sample->ip < 0;
	if (phase < 0)
		return;
	result->in_phase[phase]++;
	/* Within the loop, the function has its frame. */
	if (*(const uint8_t *)sample->ip == OPCODE_NOP)
		note_traits(sample, index);
}

static bool read_rings(void)
{
	bool none_queued = !ledger("queued");
	struct record record;

	for (unsigned int i = 0; i < run.trial->nr_events; i++)
		while (run.rings[i] && ring_next(run.rings[i], &record))
			if (record.type == PERF_RECORD_SAMPLE)
				note_sample(&record, i);
	return none_queued;
}

static void close_events(void)
{
	for (unsigned int i = run.trial->nr_events; i--;) {
		if (run.rings[i])
			ring_unmap(run.rings[i]);
		if (run.fds[i] >= 0)
			close(run.fds[i]);
	}
}

/* Called before and after, it leaves the differences. */
static void take_tallies(struct outcome *outcome)
{
	outcome->user = model_tally(MODEL_USER, WORKER_CPU) - outcome->user;
	outcome->kernel = model_tally(MODEL_KERNEL, WORKER_CPU) - outcome->kernel;
	outcome->replayed = ledger("replayed") - outcome->replayed;
	outcome->merged = ledger("merged") - outcome->merged;
	outcome->throttled = ledger("throttled") - outcome->throttled;
	outcome->restamped = ledger("restamped") - outcome->restamped;
}

void trial_run(const struct trial *trial, enum mode mode,
	       struct outcome *outcome)
{
	*outcome = (struct outcome) { .mode = mode };
	traps = traps ?: shared_memory(sizeof(*traps));
	run = (struct run) { trial, outcome, .start = now_ns() };
	run.worker = start_child(serve);
	wait_stopped(run.worker);

	take_tallies(outcome);
	open_events(mode);
	outcome->owned = live("reserved");
	for (int stint = 0; stint < TRIAL_STINTS; stint++) {
		if (stint)
			apply_ioctl();
		step_child(run.worker);
	}
	for (unsigned int i = 0; i < trial->nr_events; i++)
		if (run.fds[i] >= 0 && !place_in_group(i))
			event_disable(run.fds[i]);
	if (!wait_until(PATIENCE_MS, read_rings()))
		errx(1, "trial %u: samples stay queued", trial->number);
	for (unsigned int i = 0; i < trial->nr_events; i++)
		if (run.fds[i] >= 0)
			read_event(i);
	take_tallies(outcome);
	collect_signals(outcome->results);

	close_events();
	stop_child(run.worker);
}
