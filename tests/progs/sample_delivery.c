// SPDX-License-Identifier: GPL-2.0
/* Every accepted overflow reaches its ring, or the books say why not. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define MAX_CPUS	4
/* Seconds of samples, for a reader whose vCPU the host does not run. */
#define VAST_PAGES	512

static void without_ring(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler group = sampler_open(&attr, -1, 0, 2, 0);
	uint64_t missed;

	sampler_run(&group, 50.5);
	missed = overflows_of(group.fd);
	check_eq(missed ?: 1, sampler_books(&group, "dropped_no_ring"),
		 "without a ring, each overflow is dropped as no_ring");
	check_eq(0, live("backlog_bytes"), "and no backlog is allocated");

	event_enable(group.fd);
	group.ring = ring_map(group.fd, ROOMY_PAGES);
	missed = sampler_books(&group, "dropped");
	spin_periods(100);
	event_disable(group.fd);
	check_eq(overflows_of(group.fd) - missed,
		 sampler_collect(&group), "with one, the same group samples");
	check_eq(missed, sampler_books(&group, "dropped_no_ring"),
		 "and nothing more is dropped");
	sampler_close(&group);
}

static void failed_emit(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler group = sampler_open(&attr, -1, 0, 2, ROOMY_PAGES);
	struct reading reading;

	sampler_run(&group, 20);
	knob_set("fail_emit", group.id, 1);
	sampler_run(&group, 20);
	reading = event_read(group.fd);

	check_eq(1, knob_acks("fail_emit", group.id), "one emit fails");
	check_eq(1, sampler_books(&group, "dropped"), "there is one drop");
	check_eq(1, sampler_books(&group, "dropped_emit_failed"),
		 "it has its reason");
	check_eq(1, reading.lost[0], "read() reports it");
	check_eq(reading.value[0] / usual_period() - 1, sampler_collect(&group),
		 "every other overflow is in the ring");
	check_eq(group.seen.samples, sampler_books(&group, "emitted"),
		 "emitted is what the ring held");
	sampler_close(&group);
}

struct injector {
	uint64_t id;
	uint32_t tid;
};

static void *inject(void *argument)
{
	struct injector *injector = argument;

	injector->tid = gettid();
	knob_set("inject_sample", injector->id, 1);
	return NULL;
}

/* One sample, from a thread that is gone by now. Returns its tid. */
static uint32_t queue_one_sample(struct sampler *group)
{
	struct injector injector = { .id = group->id };
	pthread_t thread;

	event_enable(group->fd);
	sampler_pause_drain(group);
	errno = pthread_create(&thread, NULL, inject, &injector);
	if (errno)
		err(1, "starting a thread");
	pthread_join(thread, NULL);

	check(knob_wait("inject_sample", group->id, 1) &&
	      knob_wait("pause_drain", group->id, 1), "both knobs take effect");
	sleep_ms(50);
	check(sampler_books(group, "queued") == 1 && !ring_used(group->ring),
	      "the sample waits while the drain is paused");
	return injector.tid;
}

static void check_first_sample(struct sampler *group, uint32_t tid)
{
	struct record sample = {};

	sampler_next(group, &sample);
	check(sample.id == group->id && sample.pid == (uint32_t)getpid() &&
	      sample.tid == tid && sample.cpu == 0,
	      "the eviction emits it first, with its own pid and tid");
	check_eq(0, sampler_books(group, "queued") +
		    sampler_books(group, "dropped"), "none is left or dropped");
}

static void eviction_by_knob(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler group;
	uint32_t tid;

	attr.sample_period = ENDLESS_PERIOD;
	group = sampler_fill_cpu(&attr, 0);
	tid = queue_one_sample(&group);
	knob_set("hold_evicted", group.id, 1);
	check(knob_wait("hold_evicted", group.id, 1), "the group is evicted");
	check_first_sample(&group, tid);
	sampler_close(&group);
	check(live_settles(), "the group is released");
}

/* The counter's next user writes to the same ring, which shows the order. */
static void eviction_by_rival(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler group, rival;
	uint32_t tid;

	attr.sample_period = ENDLESS_PERIOD;
	group = sampler_fill_cpu(&attr, 0);
	attr = usual_attr();
	attr.pinned = 1;
	rival = sampler_open(&attr, -1, 0, group.members, 0);
	event_ioctl(rival.fd, PERF_EVENT_IOC_SET_OUTPUT, group.fd);

	tid = queue_one_sample(&group);
	event_enable(rival.fd);
	spin_periods(10);
	check_first_sample(&group, tid);
	check(sampler_collect(&group) > 1, "the rival's samples follow it");
	sampler_close(&rival);
	sampler_close(&group);
}

struct rotation_faults {
	unsigned int starved, unsettled, miscounted, short_of_weight;
};

static void audit(struct sampler *group, struct rotation_faults *faults)
{
	uint64_t period = event_attr(group->fd)->sample_period;
	struct reading reading = event_read(group->fd);
	uint64_t samples = sampler_collect(group);

	faults->starved += !samples || reading.running == reading.enabled;
	faults->unsettled += sampler_books(group, "queued") ||
			     sampler_books(group, "dropped");
	faults->miscounted += sampler_books(group, "emitted") != samples;
	faults->short_of_weight += reading.value[0] / period * period !=
				   group->seen.period + sampler_held_back(group);
}

/* Two groups and a load on each CPU. */
static void rotation(void)
{
	int cpus = sysconf(_SC_NPROCESSORS_ONLN);
	struct perf_event_attr attr = usual_attr();
	struct rotation_faults faults = {};
	struct sampler groups[2 * MAX_CPUS];
	pid_t loads[MAX_CPUS];
	int i;

	cpus = cpus < MAX_CPUS ? cpus : MAX_CPUS;
	attr.sample_period *= 16;
	for (i = 0; i < 2 * cpus; i++)
		groups[i] = sampler_open(&attr, -1, i / 2, free_counters(),
					 VAST_PAGES);
	for (i = 0; i < 2 * cpus; i++)
		event_enable(groups[i].fd);
	for (i = 0; i < cpus; i++)
		loads[i] = start_spinner(i);
	for (i = 0; i < 2 * cpus; i++)
		wait_until(30000, sampler_collect(&groups[i]) >= 50);
	for (i = 0; i < 2 * cpus; i++)
		event_disable(groups[i].fd);
	for (i = 0; i < cpus; i++)
		stop_child(loads[i]);
	for (i = 0; i < 2 * cpus; i++) {
		audit(&groups[i], &faults);
		sampler_close(&groups[i]);
	}

	check_eq(0, faults.starved, "the groups take turns");
	check_eq(0, faults.unsettled, "nothing is queued or dropped");
	check_eq(0, faults.miscounted, "emitted is what each ring held");
	check_eq(0, faults.short_of_weight, "the periods add up to each count");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "no_ring", without_ring },
		{ "failed_emit", failed_emit },
		{ "eviction_by_knob", eviction_by_knob },
		{ "eviction_by_rival", eviction_by_rival },
		{ "rotation", rotation },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
