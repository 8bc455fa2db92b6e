// SPDX-License-Identifier: GPL-2.0
/*
 * Linux patches an instruction by way of an INT3, as it does for the first and
 * the last of many kinds of event. An emulator that still runs the INT3 once it
 * has gone crashes the guest. This does the same where the trap is harmless.
 */
#include <err.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/child.h"
#include "lib/work.h"

#define OPCODE_INT3	0xcc
#define OPCODE_RET	0xc3
#define RUNNERS		3
#define PATCHING_MS	5000

static uint8_t *code;
static sig_atomic_t traps;

static void count_trap(int signal)
{
	traps += signal == SIGTRAP;
}

static void run_code(void)
{
	((void (*)(void))code)();
}

static void keep_running(void)
{
	for (;;)
		run_code();
}

static void patch(uint8_t opcode)
{
	__atomic_store_n(code, opcode, __ATOMIC_SEQ_CST);
}

int main(void)
{
	uint64_t end;

	code = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		err(1, "mmap");
	code[1] = OPCODE_RET;
	signal(SIGTRAP, count_trap);

	patch(OPCODE_INT3);
	run_code();
	check_eq(1, traps, "an INT3 that is there traps");

	for (int i = 0; i < RUNNERS; i++)
		start_child(keep_running);
	traps = 0;
	end = now_ns() + PATCHING_MS * NSEC_PER_MSEC;
	while (now_ns() < end) {
		patch(OPCODE_INT3);
		patch(OPCODE_NOP);
		run_code();
	}
	check_eq(0, traps, "one that has gone does not, whoever else ran it");
	return check_status();
}
