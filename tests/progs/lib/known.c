// SPDX-License-Identifier: GPL-2.0
#include "known.h"

#define __aligned(bytes) __attribute__((__aligned__(bytes)))

/* Not zero, so that they are in the file, where perf finds their names. */
uint64_t first_array[KNOWN_LOADS] __aligned(64) = { 1 };
uint64_t second_array[KNOWN_LOADS] __aligned(64) = { 1 };

#define KNOWN_LOOP(name)						\
	asm(".text; .p2align 6; .globl " name "; .type " name ", @function;" \
	    name ": 1: .irp at, 0, 8, 16, 24, 32, 40, 48, 56;"		\
	    "{disp8} mov \\at(%rdi), %rax; .endr;"			\
	    "test $3, %sil; jnz 2f; nop;"				\
	    "2: dec %rsi; jnz 1b; ret;"					\
	    ".size " name ", . - " name)

KNOWN_LOOP("known_first");
KNOWN_LOOP("known_second");
