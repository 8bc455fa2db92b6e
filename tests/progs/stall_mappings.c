// SPDX-License-Identifier: GPL-2.0
/* A reader that unmaps, moves or scribbles on its ring hurts only itself. */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/random.h"
#include "lib/stall.h"
#include "lib/work.h"

#define SCRIBBLES 40

/* Another event on the same worker, whose reader comes only at the end. */
static struct stall open_bystander(struct stall *stall)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct stall bystander = { .name = "a bystander" };

	attr.sample_period = 4 * event_attr(stall->sampler.fd)->sample_period;
	bystander.sampler = sampler_open(&attr, stall->worker, -1, 1, 2);
	event_enable(bystander.sampler.fd);
	stall_prime(stall);
	sampler_await_ring(&bystander.sampler, bystander.sampler.ring);
	return bystander;
}

static void check_bystander(struct stall *bystander)
{
	event_disable(bystander->sampler.fd);
	stall_catch_up(bystander);
	check_nothing_lost(bystander);
	check_weight_is_whole(bystander);
	sampler_close(&bystander->sampler);
}

static bool has_caught_up(struct stall *stall)
{
	bool none_queued = !sampler_books(&stall->sampler, "queued");

	stall_read(stall);
	return none_queued;
}

/* A stall of three rings has to arrive whole. */
static void check_lossless(struct stall *stall, const char *name)
{
	struct sampler *sampler = &stall->sampler;
	uint64_t count, dropped, weight;

	wait_until(PATIENCE_MS, has_caught_up(stall));
	weight = sampler->seen.period;
	count = event_count(sampler->fd) - weight;
	dropped = sampler_books(sampler, "dropped");
	stall_run(stall, run_phases, 3 * RINGFUL);
	wait_until(PATIENCE_MS, has_caught_up(stall));
	count -= event_count(sampler->fd) - sampler->seen.period;
	check(llabs((int64_t)count) < (int64_t)usual_period() &&
	      sampler->seen.period - weight > 2 * RINGFUL * usual_period() &&
	      sampler_books(sampler, "dropped") == dropped,
	      "%s: %s", stall->name, name);
}

static void unmap_and_map_again(enum scope scope)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), scope);
	struct sampler *sampler = &stall.sampler;
	uint64_t in_ring;

	stall_run(&stall, run_phases, 2 * RINGFUL);
	in_ring = ring_peek(sampler->ring, sampler->id).samples;
	ring_unmap(sampler->ring);
	stall_run(&stall, run_phases, 100);
	wait_until(PATIENCE_MS, !ledger("queued"));
	check_range(100, 101, sampler_books(sampler, "dropped_no_ring"),
		    "%s: samples drop while there is no ring", stall.name);
	check_eq(overflows_of(sampler->fd) - in_ring,
		 sampler_books(sampler, "dropped_unread") +
		 sampler_books(sampler, "dropped_no_ring"),
		 "%s: so do those that were queued", stall.name);

	sampler->ring = ring_map(sampler->fd, STALL_PAGES / 2);
	stall_prime(&stall);
	check_lossless(&stall, "a new, smaller ring loses nothing");
	stall_close(&stall);
}

static void remap(void)
{
	unmap_and_map_again(SCOPE_CPU);
	unmap_and_map_again(SCOPE_TASK);
}

static void move_ring(struct ring *ring)
{
	size_t length = getpagesize() + ring->size;
	void *target = shared_memory(length);

	if (mremap(ring->control, length, length,
		   MREMAP_MAYMOVE | MREMAP_FIXED, target) != target)
		err(1, "moving the ring");
	ring->control = target;
	ring->data = (char *)target + getpagesize();
}

static void move(void)
{
	for (enum scope scope = SCOPE_CPU; scope <= SCOPE_TASK; scope++) {
		struct stall stall = stall_open(stall_attr("zenpmu", true),
						scope);

		stall_run(&stall, run_phases, 2 * RINGFUL);
		move_ring(stall.sampler.ring);
		stall_through(&stall, run_phases, 2 * RINGFUL);
		stall_catch_up(&stall);
		check_nothing_lost(&stall);
		check_weight_is_whole(&stall);
		stall_close(&stall);
	}
}

static uint64_t nonsense_near(uint64_t sense)
{
	const uint64_t choices[] = {
		0, UINT64_MAX, 1ULL << 63, sense + 1, sense - 1,
		sense + (1ULL << 32), sense - (STALL_PAGES << 12),
		random_bits(),
	};

	return choices[random_below(ARRAY_SIZE(choices))];
}

static void scribble(struct perf_event_mmap_page *control)
{
	uint64_t head = control->data_head;

	control->data_tail = nonsense_near(head);
	if (random_one_in(2))
		control->data_head = nonsense_near(head);
	control->data_size = nonsense_near(control->data_size);
	control->data_offset = nonsense_near(control->data_offset);
}

static void nonsense_for(enum scope scope)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), scope);
	struct stall bystander = open_bystander(&stall);
	struct sampler *sampler = &stall.sampler;
	uint64_t lost, missing;

	for (int i = 0; i < SCRIBBLES; i++) {
		scribble(sampler->ring->control);
		stall_run(&stall, run_phases, 50);
	}
	event_disable(sampler->fd);
	ring_unmap(sampler->ring);
	sampler->ring = NULL;
	lost = stall_lost(&stall);
	missing = overflows_of(sampler->fd) - sampler_books(sampler, "emitted") -
		  sampler_books(sampler, "merged");
	/* So do replayed samples that the tail has never passed. */
	check_range(missing, missing + sampler_books(sampler, "replayed"), lost,
		    "%s: each sample is written or counted as lost", stall.name);
	check_bystander(&bystander);
	stall_close(&stall);
}

static void nonsense(void)
{
	nonsense_for(SCOPE_CPU);
	nonsense_for(SCOPE_TASK);
}

static void work_for_ever(uint64_t periods)
{
	for (;;)
		spin_periods(periods);
}

static void disturb(struct stall *stall)
{
	struct sampler *sampler = &stall->sampler;

	switch (random_below(4)) {
	case 0:
		stall_read(stall);
		break;
	case 1:
		move_ring(sampler->ring);
		break;
	case 2:
		event_disable(sampler->fd);
		event_enable(sampler->fd);
		break;
	default:
		scribble(sampler->ring->control);
		sleep_ms(1);
		ring_unmap(sampler->ring);
		sampler->ring = ring_map(sampler->fd, 1);
	}
}

/* All of the above at random, each once the backlog has something in it. */
static void churn(void)
{
	for (enum scope scope = SCOPE_CPU; scope <= SCOPE_TASK; scope++) {
		struct stall stall = stall_open_unthrottled(scope);
		struct stall bystander = open_bystander(&stall);
		struct sampler *sampler = &stall.sampler;
		int rounds = 0;

		stall_start(&stall, work_for_ever, 1000);
		while (rounds < SCRIBBLES &&
		       wait_until(PATIENCE_MS, sampler_books(sampler, "queued"))) {
			disturb(&stall);
			rounds++;
		}
		check_eq(SCRIBBLES, rounds, "%s: each new ring gets a backlog",
			 stall.name);
		sampler_close(sampler);
		sampler->ring = NULL;
		sampler->members = 0;
		check_bystander(&bystander);
		stall_close(&stall);
	}
}

/* As when the worker that looks for a ring is held up until that is full. */
static void found_full(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true), filler = attr;
	struct sampler sampler;
	int owner;

	filler.type = PERF_TYPE_SOFTWARE;
	filler.config = PERF_COUNT_SW_DUMMY;
	filler.comm = 1;
	owner = event_open(&filler, 0, -1, -1);
	sampler = sampler_open(&attr, 0, -1, 1, 0);
	sampler.ring = ring_map(owner, 1);
	event_enable(owner);
	overfill_with_renames();
	event_disable(owner);

	event_ioctl(sampler.fd, PERF_EVENT_IOC_SET_OUTPUT, owner);
	sampler_run(&sampler, 0.1);
	sampler_await_ring(&sampler, sampler.ring);
	sampler_run(&sampler, 1);
	check_eq(1, sampler_books(&sampler, "queued"), "the only sample waits");
	check(wait_until(1000, sampler_collect(&sampler) == 1),
	      "and arrives once the reader has made room");
	sampler_close(&sampler);
	close(owner);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "remap", remap },
		{ "found_full", found_full },
		{ "move", move },
		{ "nonsense", nonsense },
		{ "churn", churn },
	};

	random_start(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
