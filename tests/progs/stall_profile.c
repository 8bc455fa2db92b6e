// SPDX-License-Identifier: GPL-2.0
/* Samples that carry their period give the true profile after any stall. */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/stall.h"
#include "lib/work.h"

/* In hundredths of a point. */
#define TOLERANCE 200
/* The type of the record with which perf ends a round in its file. */
#define FINISHED_ROUND 68

static void check_true_profile(const struct stall *stall)
{
	check_nothing_lost(stall);
	check_range(0, TOLERANCE, stall_profile_error(stall),
		    "%s: each phase is within 2 points", stall->name);
	check_weight_is_whole(stall);
	check_books_match_ring(stall);
	check_eq(0, stall->sampler.seen.out_of_order,
		 "%s: the samples are in time order", stall->name);
}

static struct stall sleep_through(const char *pmu, enum scope scope,
				  uint64_t rings)
{
	struct perf_event_attr attr = stall_attr(pmu, true);
	/* A shorter period saves time, and is still within the rate limits. */
	unsigned int haste = rings > 100 ? 3 : 1;
	struct stall stall;

	attr.sample_period /= haste;
	stall = stall_open(attr, scope);
	stall_through(&stall, run_phases, rings * RINGFUL / haste);
	return stall;
}

static void show_cpu_fails(enum scope scope, uint64_t rings)
{
	struct stall stall = sleep_through("cpu", scope, rings);
	uint64_t lost = stall_lost(&stall);

	stall_read(&stall);
	diag("cpu lost %" PRIu64 " of %" PRIu64, lost,
	     lost + stall.sampler.seen.samples);
	check(stall_profile_error(&stall) > TOLERANCE && lost,
	      "%s: cpu loses samples, and its profile is wrong", stall.name);
	stall_close(&stall);
}

static void stall_for(enum scope scope, uint64_t rings, bool must_merge)
{
	struct stall stall = sleep_through("zenpmu", scope, rings);

	stall_catch_up(&stall);
	check_true_profile(&stall);
	if (must_merge)
		check(sampler_books(&stall.sampler, "merged"),
		      "%s: the merged samples are reported", stall.name);
	stall_close(&stall);
}

static void ten_rings(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++) {
		stall_for(scope, 10, false);
		show_cpu_fails(scope, 10);
	}
}

/* For a backlog_kb that ten rings overfill. */
static void merging(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++)
		stall_for(scope, 10, true);
}

static void thousand_rings(void)
{
	stall_for(SCOPE_CPU, 1000, true);
	stall_for(SCOPE_TASK, 1000, true);
	show_cpu_fails(SCOPE_TASK, 1000);
}

static void thousand_rings_of_families(void)
{
	stall_for(SCOPE_INHERITED, 1000, true);
	stall_for(SCOPE_CGROUP, 1000, true);
}

/* A reader that is told of the hang-up reads one ringful and leaves. */
static void hang_up(void)
{
	for (enum scope scope = SCOPE_TASK; scope <= SCOPE_INHERITED; scope++) {
		struct stall stall = stall_open(stall_attr("zenpmu", true),
						scope);

		stall_run(&stall, run_phases, 10 * RINGFUL);
		stall_end_worker(&stall);
		check(wait_until(PATIENCE_MS, !ledger("queued")),
		      "%s: the backlog moves into the unread ring", stall.name);
		stall_read(&stall);
		check_true_profile(&stall);
		stall_close(&stall);
	}
}

/* Neither a system call nor an overflow prompts the driver here. */
static void silent_reader(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++) {
		struct stall stall = stall_open(stall_attr("zenpmu", false), scope);
		uint64_t steps = 10000, due;

		stall_through(&stall, run_phases, 4 * RINGFUL);
		due = sampler_books(&stall.sampler, "accepted");
		while (stall.sampler.seen.samples < due && steps--) {
			stall_read(&stall);
			spin_periods(4);
		}
		check_eq(due, stall.sampler.seen.samples,
			 "%s: every sample arrives", stall.name);
		stall_close(&stall);
	}
}

/* For a backlog_kb that the stall overfills. */
static void fine_again(void)
{
	struct stall stall = sleep_through("zenpmu", SCOPE_TASK, 10);
	struct sampler *sampler = &stall.sampler;

	stall_catch_up(&stall);
	sampler->seen = (struct ring_totals) {};
	event_enable(sampler->fd);
	stall_through(&stall, run_phases, 100);
	stall_read(&stall);
	check_range(100, 101, sampler->seen.samples,
		    "after the stall, each overflow is a sample again");
	check_eq(sampler->seen.samples * usual_period(), sampler->seen.period,
		 "and weighs one period");
	stall_close(&stall);
}

static void work_and_rename(uint64_t periods)
{
	run_phases(periods);
	/* So that no overflow falls after the renaming. */
	spin_periods(0.5);
	prctl(PR_SET_NAME, "renamed");
}

/* Its COMM record overtakes the backlog. */
static struct stall overtake_after(uint64_t periods)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	struct stall stall;

	attr.comm = 1;
	attr.sample_id_all = 0;
	stall = stall_open(attr, SCOPE_TASK);
	stall_run(&stall, work_and_rename, periods);
	return stall;
}

static void lone_record(void)
{
	struct stall stall = overtake_after(4 * RINGFUL);

	stall_catch_up(&stall);
	event_disable(stall.sampler.fd);
	check_range(1, RINGFUL, sampler_books(&stall.sampler, "replayed"),
		    "the samples of a task that was renamed come in one ringful");
	check_true_profile(&stall);
	stall_close(&stall);
}

static void write_header(uint32_t type)
{
	struct perf_event_header header = { type, 0, sizeof(header) };

	/* The driver sees the call before the kernel refuses it. */
	if (write(-1, &header, sizeof(header)) >= 0)
		errx(1, "wrote to no file");
}

/* The reader ends a round in which it has not been to this ring. */
static void passed_over(void)
{
	struct stall stall = overtake_after(RINGFUL * 3 / 4 + 20);
	uint64_t queued = ledger("queued");

	wait_until(PATIENCE_MS, live("probes"));
	write_header(PERF_RECORD_SAMPLE);
	check_range(queued ?: 1, queued, ledger("queued"),
		    "another write of eight bytes leaves the backlog waiting");
	write_header(FINISHED_ROUND);
	check_eq(0, ledger("queued"), "the end of a round delivers it");

	stall_run(&stall, run_phases, 20);
	check_range(20, 21, ledger("queued"),
		    "later samples leave the last quarter alone");
	stall_close(&stall);
}

static void ignore_signal(int)
{
}

/* perf record --switch-output reads once after its signal, and begins a new file. */
static void signalled(void)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), SCOPE_TASK);

	stall_run(&stall, run_phases, RINGFUL * 7 / 8);
	check(wait_until(PATIENCE_MS, live("probes") && ledger("queued")),
	      "samples that the ring could hold leave its last quarter alone");
	signal(SIGUSR2, ignore_signal);
	raise(SIGUSR2);
	check_eq(0, ledger("queued"), "until the reader has handled a signal");
	stall_close(&stall);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "ten_rings", ten_rings },
		{ "merging", merging },
		{ "thousand_rings", thousand_rings },
		{ "thousand_rings_of_families", thousand_rings_of_families },
		{ "hang_up", hang_up },
		{ "silent_reader", silent_reader },
		{ "fine_again", fine_again },
		{ "signalled", signalled },
		{ "lone_record", lone_record },
		{ "passed_over", passed_over },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
