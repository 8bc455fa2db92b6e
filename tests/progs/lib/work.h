/* SPDX-License-Identifier: GPL-2.0 */
/* Work of a known size, where it runs, and waiting with a deadline. */
#ifndef TESTS_WORK_H
#define TESTS_WORK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define SPIN_BLOCK	100
#define OPCODE_NOP	0x90
#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

/* A function that keeps its own symbol and its own code. */
#define __profiled	__attribute__((__noipa__))

/*
 * Retire @instructions, rounded down to whole blocks of SPIN_BLOCK with one
 * branch each, after a few that set the loop up. They count as the caller's,
 * and naming its frame makes even a leaf function keep one for call chains.
 * NOPs cost an emulator next to nothing.
 */
static inline __attribute__((__always_inline__))
void spin(uint64_t instructions)
{
	uint64_t blocks = instructions / SPIN_BLOCK;

	if (!blocks)
		return;
	asm volatile("1: .rept %c[nops]; nop; .endr; dec %[blocks]; jnz 1b"
		     : [blocks] "+r" (blocks)
		     : [nops] "i" (SPIN_BLOCK - 2),
		       "r" (__builtin_frame_address(0))
		     : "cc", "memory");
}

/* How many times the usual instructions the kernel's own work takes here. */
unsigned int kernel_cost(void);
/* The share of a busy CPU that it then needs: nothing, on a usual kernel. */
#define KERNEL_PERCENT	(kernel_cost() / 4)

/* Spin until that much of CLOCK_MONOTONIC has passed. */
void spin_ms(unsigned int ms);
void sleep_ms(unsigned int ms);
/* CLOCK_MONOTONIC */
uint64_t now_ns(void);

/* Keep the calling thread on @cpu. */
void pin_to_cpu(int cpu);
/* From now on no ordinary task takes the calling thread's CPU from it. */
void outrank_other_tasks(void);

/* Sleep a millisecond, unless @deadline, a time of now_ns(), has passed. */
bool nap_before(uint64_t deadline);

/* Poll until @condition holds, for at most @ms. Yields whether it does. */
#define wait_until(ms, condition) ({					\
	uint64_t deadline_ = now_ns() + (ms) * NSEC_PER_MSEC;		\
	bool holds_;							\
									\
	do {								\
		holds_ = (condition);					\
	} while (!holds_ && nap_before(deadline_));			\
	holds_;								\
})

#endif
