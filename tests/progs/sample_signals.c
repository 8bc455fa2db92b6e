// SPDX-License-Identifier: GPL-2.0
/*
 * A profiler that is driven by signals: each thread has an event that stops at
 * its next overflow and signals that thread, whose handler arms it again.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/child.h"
#include "lib/sampler.h"
#include "lib/work.h"

/* Queued, so that a surplus signal cannot hide behind another. */
#define OVERFLOW_SIGNAL	SIGRTMIN
#define THREADS		3
/* Long enough that a signal arrives well before the next overflow is due. */
#define SCALE		8

struct profile {
	struct sampler sampler;
	unsigned int periods;		/* the work to do */
	volatile unsigned int hangups;	/* POLL_HUP, with this thread's fd */
	uint64_t overflows, foreign_samples;
};

static __thread struct profile *own_profile;
static unsigned int stray_signals;
static volatile unsigned int timer_signals;

static void on_overflow(int signal, siginfo_t *info, void *context)
{
	struct profile *profile = own_profile;

	(void)signal;
	(void)context;
	if (!profile || info->si_code != POLL_HUP ||
	    info->si_fd != profile->sampler.fd) {
		__atomic_add_fetch(&stray_signals, 1, __ATOMIC_RELAXED);
		return;
	}
	profile->hangups++;
	ioctl(info->si_fd, PERF_EVENT_IOC_REFRESH, 1);
}

static void work(double periods)
{
	spin_periods(periods * SCALE);
}

static void profile_open(struct profile *profile)
{
	struct f_owner_ex owner = { F_OWNER_TID, gettid() };
	struct perf_event_attr attr = usual_attr();
	int fd;

	attr.sample_period *= SCALE;
	profile->sampler = sampler_on_self(&attr);
	fd = profile->sampler.fd;
	if (fcntl(fd, F_SETFL, O_ASYNC) || fcntl(fd, F_SETOWN_EX, &owner) ||
	    fcntl(fd, F_SETSIG, OVERFLOW_SIGNAL))
		err(1, "asking for signals");
	own_profile = profile;
}

static void profile_arm(struct profile *profile, unsigned int overflows)
{
	event_ioctl(profile->sampler.fd, PERF_EVENT_IOC_REFRESH, overflows);
}

static void profile_close(struct profile *profile)
{
	struct sampler *sampler = &profile->sampler;
	struct record sample;

	profile->overflows = event_count(sampler->fd) /
			     (SCALE * usual_period());
	while (sampler_next(sampler, &sample))
		profile->foreign_samples += sample.tid != (uint32_t)gettid();
	own_profile = NULL;
	sampler_close(sampler);
}

static void *profile_work(void *argument)
{
	struct profile *profile = argument;

	profile_open(profile);
	profile_arm(profile, 1);
	work(profile->periods + 0.3);
	event_disable(profile->sampler.fd);
	profile_close(profile);
	return NULL;
}

static void profile_threads(struct profile *profiles, unsigned int count)
{
	pthread_t threads[THREADS];

	for (unsigned int i = 0; i < count; i++) {
		errno = pthread_create(&threads[i], NULL, profile_work,
				       &profiles[i]);
		if (errno)
			err(1, "starting a thread");
	}
	for (unsigned int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void threads(void)
{
	struct profile profiles[THREADS] = {
		{ .periods = 20 }, { .periods = 50 }, { .periods = 30 },
	};
	uint64_t intruders = 0;

	profile_threads(profiles, THREADS);
	for (int i = 0; i < THREADS; i++) {
		const struct profile *profile = &profiles[i];

		check_within(profile->periods, profile->overflows, 5,
			     "thread %d overflows by its own work", i);
		check_eq(profile->overflows, profile->hangups,
			 "thread %d gets one POLL_HUP for each overflow", i);
		check_eq(profile->overflows, profile->sampler.seen.samples,
			 "thread %d gets one sample for each overflow", i);
		intruders += profile->foreign_samples +
			     profile->sampler.seen.others;
	}
	check_eq(0, stray_signals, "no signal has a wrong thread, code or fd");
	check_eq(0, intruders, "a ring holds only samples of its own thread");
}

/* The signals that ten periods of work bring. */
static unsigned int signals_in_work(const struct profile *profile)
{
	unsigned int before = profile->hangups + stray_signals;

	work(10);
	return profile->hangups + stray_signals - before;
}

static void check_other_tasks(struct profile *profile)
{
	struct profile thread = { .periods = 25 };
	unsigned int before = profile->hangups;
	pid_t child;

	profile_threads(&thread, 1);
	check_eq(25, thread.hangups, "a new thread gets signals of its own");

	child = xfork();
	if (!child)
		_exit(signals_in_work(profile));
	check_eq(0, wait_child(child), "a forked child gets none");
	check_eq(before, profile->hangups, "their work brings the parent none");
}

static void lifetime(void)
{
	struct profile profile = {};

	profile_open(&profile);
	check_eq(0, signals_in_work(&profile), "no signal before a late start");
	profile_arm(&profile, 1);
	work(0.2);
	check_eq(10, signals_in_work(&profile), "one a period after it");
	event_disable(profile.sampler.fd);
	check_eq(0, signals_in_work(&profile), "none while disabled");
	event_enable(profile.sampler.fd);
	check_eq(10, signals_in_work(&profile), "one a period once enabled");
	check_other_tasks(&profile);
	profile_close(&profile);
	check_eq(0, signals_in_work(&profile), "none after the close");
	check_eq(0, stray_signals, "no signal has a wrong thread, code or fd");
}

/* Here nobody arms the event again. */
static void limit_runs_out(void)
{
	struct profile profile = {};

	profile_open(&profile);
	own_profile = NULL;
	profile_arm(&profile, 3);
	check_eq(3, signals_in_work(&profile), "a limit of 3 gives 3 signals");
	profile_close(&profile);
	check_eq(3, profile.sampler.seen.samples, "and 3 samples");
	check_eq(3, profile.overflows, "and then the event stops counting");
	stray_signals = 0;
}

static void on_timer(int signal)
{
	(void)signal;
	timer_signals++;
}

static uint64_t cpu_time_ms(void)
{
	return clock() / (CLOCKS_PER_SEC / 1000);
}

static void beside_timer(void)
{
	const struct itimerval off = {}, on = { { 0, 10000 }, { 0, 10000 } };
	struct profile profile = { .periods = 500 };
	uint64_t start = cpu_time_ms();

	signal(SIGPROF, on_timer);
	setitimer(ITIMER_PROF, &on, NULL);
	profile_work(&profile);
	setitimer(ITIMER_PROF, &off, NULL);

	check_within((cpu_time_ms() - start) / 10, timer_signals, 15,
		     "the timer fires every 10 ms of CPU time");
	check_within(profile.periods, profile.overflows, 1,
		     "the event overflows by the work done");
	check_eq(profile.overflows, profile.hangups, "each overflow signals");
	check_eq(0, stray_signals, "no signal has a wrong thread, code or fd");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "threads", threads },
		{ "lifetime", lifetime },
		{ "limit", limit_runs_out },
		{ "beside_timer", beside_timer },
	};
	const struct sigaction action = {
		.sa_sigaction = on_overflow,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};

	sigaction(OVERFLOW_SIGNAL, &action, NULL);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
