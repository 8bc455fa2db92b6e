// SPDX-License-Identifier: GPL-2.0
/* An ordinary user counts on a CPU where root counts the same event. */
#include <signal.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/host.h"
#include "lib/ring.h"

#define TURNS		10
#define TURN		100000
/* The calls between the turns, and the first use of each. */
#define OVERHEAD	20000

static struct view {
	uint64_t count, page_count;
	bool offers_rdpmc;
} *view;

static void count_in_turns(void)
{
	int fd = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);
	struct ring *ring = ring_map(fd, 0);

	for (int i = 0; i < TURNS; i++) {
		spin(TURN);
		sleep_ms(1);
	}
	view->offers_rdpmc = ring->control->cap_user_rdpmc ||
			     ring->control->index;
	event_disable(fd);
	view->count = event_count(fd);
	view->page_count = ring->control->offset;
}

static void leave_with_signal(int signal)
{
	_exit(signal);
}

static void try_rdpmc(void)
{
	ring_map(event_start(user_attr(EV_INSTRUCTIONS), 0, -1), 0);
	signal(SIGSEGV, leave_with_signal);
	asm volatile("rdpmc" : : "c" (0) : "eax", "edx");
}

int main(void)
{
	bool owns;
	pid_t stranger;
	int roots;

	pin_to_cpu(1);
	view = shared_memory(sizeof(*view));
	stranger = start_spinner(1);
	roots = event_start(user_attr(EV_INSTRUCTIONS), -1, 1);
	owns = live("reserved");

	run_as(NOBODY, count_in_turns);
	check_range(5 * TURNS * TURN, INT64_MAX, event_count(roots),
		    "root's task ran in between, and root counted it");
	check_range(TURNS * TURN, TURNS * TURN + OVERHEAD, view->count,
		    "the user's count has none of that");
	check_range(0, view->count, view->page_count, "nor has the control page");
	/* A borrowed event is cpu's, which lets whoever maps one use RDPMC. */
	check_eq(!owns, view->offers_rdpmc,
		 "the page offers RDPMC only on cpu's counters");
	check_eq(owns ? SIGSEGV : 0, wait_child(start_as(NOBODY, try_rdpmc)),
		 "and on zenpmu's it faults");
	close(roots);
	stop_child(stranger);
	return check_status();
}
