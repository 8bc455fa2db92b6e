// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading the drain. */
#include <zenpmu/drain.h>

#include "active.h"
#include "poll.h"
#include "standin.h"

int zenpmu_drain_init(void)
{
	int err = zenpmu_standin_init();

	if (err)
		return err;
	/*
	 * High priority: until a worker has found it, a full ring drops
	 * samples.
	 */
	zenpmu_drain_wq = alloc_workqueue("zenpmu", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!zenpmu_drain_wq) {
		zenpmu_standin_exit();
		return -ENOMEM;
	}
	zenpmu_poll_init();
	return 0;
}

/* Every stream is closed, so every ring is on its way to being freed. */
void zenpmu_drain_exit(void)
{
	/* Freeing a ring waits for its irq_work, which may start the poller. */
	rcu_barrier();
	flush_workqueue(zenpmu_drain_wq);
	zenpmu_poll_exit();
	/*
	 * Either of those may have sent a backlog to the workqueue, through
	 * RCU.
	 */
	rcu_barrier();
	destroy_workqueue(zenpmu_drain_wq);
	zenpmu_standin_exit();
}
