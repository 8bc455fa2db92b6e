// SPDX-License-Identifier: GPL-2.0
/*
 * The vCPUs take turns on one clock, and QEMU ends a turn only as a timer comes
 * due. While none is set, one vCPU can run for milliseconds in which the others
 * cannot even take an interrupt. A timer that does nothing keeps the turns short,
 * for a guest that wants to measure how long something waits.
 */
#include "model.h"
#include "qemu/module.h"
#include "qemu/timer.h"
#include "system/runstate.h"

static void on_timer(void *unused)
{
	turns_update();
}

void turns_update(void)
{
	static QEMUTimer *timer;
	uint64_t ns = pmu_setting(MODEL_TURN_US) * SCALE_US;

	if (!ns)
		return;
	if (!timer)
		timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, on_timer, NULL);
	timer_mod(timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + ns);
}

/* For a setting from the command line: the timer is in no snapshot. */
static void on_run_state(void *unused, bool running, RunState state)
{
	if (running)
		turns_update();
}

static void register_turns(void)
{
	qemu_add_vm_change_state_handler(on_run_state, NULL);
}

type_init(register_turns)
