// SPDX-License-Identifier: GPL-2.0
/*
 * While one vCPU runs, the other's tally of instructions stands still. So each
 * change that this one sees in it was a turn of the other's.
 */
#include "lib/check.h"
#include "lib/child.h"
#include "lib/model.h"
#include "lib/work.h"

#define TURN_US		10
#define WATCH_MS	40
#define SHORT_TURNS	(WATCH_MS * 1000 / TURN_US / 2)

static unsigned int count_turns(unsigned int turn_us)
{
	uint64_t end = now_ns() + WATCH_MS * NSEC_PER_MSEC, last = 0;
	unsigned int turns = 0;

	model_set(MODEL_TURN_US, turn_us);
	while (now_ns() < end) {
		uint64_t tally = model_tally(MODEL_USER, 1);

		turns += tally != last;
		last = tally;
	}
	return turns;
}

int main(void)
{
	pid_t spinner = start_spinner(1);

	pin_to_cpu(0);
	check_range(SHORT_TURNS, INT64_MAX, count_turns(TURN_US),
		    "turn_us keeps turns short");
	check_range(1, SHORT_TURNS / 2, count_turns(0), "with 0 they are long again");
	stop_child(spinner);
	return check_status();
}
