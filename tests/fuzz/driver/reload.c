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
static void use_briefly(void)
{
	static unsigned int uses;
	struct slot *slot = slots;

	if (slot_open(slot, random_attr(), 0, -1)) {
		slot_map(slot, 1, true);
		spin(random_below(500000));
		slot_unmap(slot);
		slot_close(slot);
	}
	usleep(random_below(++uses * 500));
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
	crew_start(use_briefly, stream);
	sleep_ms(20 + random_below(50));
	check(wait_until(PATIENCE_MS, unload()) &&
	      !syscall(SYS_finit_module, module, "test_knobs=1", 0),
	      "the module reloads between other tasks' events");
	crew_kill();
}
