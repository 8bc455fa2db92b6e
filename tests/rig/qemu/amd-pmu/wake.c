// SPDX-License-Identifier: GPL-2.0
/*
 * A machine that enters S3 wakes again at once. No alarm could wake it: guest
 * time, which the RTC follows, stands still while it sleeps.
 */
#include "qemu/osdep.h"
#include "block/aio.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "qemu/module.h"
#include "system/runstate.h"

static void wake(void *unused)
{
	qemu_system_wakeup_request(QEMU_WAKEUP_REASON_OTHER, &error_fatal);
}

/* The machine counts as suspended only once the notifiers have returned. */
static void on_suspend(Notifier *notifier, void *unused)
{
	aio_bh_schedule_oneshot(qemu_get_aio_context(), wake, NULL);
}

static void register_wake(void)
{
	static Notifier waker = { .notify = on_suspend };

	qemu_register_suspend_notifier(&waker);
}

type_init(register_wake)
