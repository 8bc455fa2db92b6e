// SPDX-License-Identifier: GPL-2.0
/* Unloading and loading the module while events come and go. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../progs/lib/stall.h"
#include "../../progs/lib/work.h"
#include "fuzz.h"

/* The naps grow, so the unload finds a gap however slow the machine is. */
static void come_and_go(void)
{
	for (uint64_t longest_us = 500;; longest_us += longest_us / 16) {
		slot_open(slots, random_attr(), 0, -1);
		spin(random_below(500000));
		slot_unmap(slots);
		slot_close(slots);
		usleep(random_below(longest_us));
	}
}

static bool unload(void)
{
	return !syscall(SYS_delete_module, "zenpmu", O_NONBLOCK);
}

void reload_under_fire(uint16_t stream)
{
	int module = open(getenv("ZENPMU_KO") ?: "", O_RDONLY | O_CLOEXEC);

	if (module < 0)
		err(1, "opening $ZENPMU_KO");
	crew_start(come_and_go, stream);
	sleep_ms(20 + random_below(50));
	check(wait_until(PATIENCE_MS, unload()) &&
	      !syscall(SYS_finit_module, module, "test_knobs=1", 0),
	      "the module reloads between other tasks' events");
	crew_kill();
}
