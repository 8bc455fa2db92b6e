// SPDX-License-Identifier: GPL-2.0
#include "known.h"

#define __aligned(bytes) __attribute__((__aligned__(bytes)))

/* Not zero, so that they are in the file, where perf finds their names. */
uint64_t first_array[KNOWN_LOADS] __aligned(64) = { 1 };
uint64_t second_array[KNOWN_LOADS] __aligned(64) = { 1 };

asm(".text\n"
	".macro known_loop name\n"
	".p2align 6; .globl \\name; .type \\name, @function\n"
	"\\name: 2:\n"
	".irp at, 0, 8, 16, 24, 32, 40, 48, 56\n"
	"{disp8} mov \\at(%rdi), %rax\n"
	".endr\n"
	"test $3, %sil; jnz 1f; nop\n"
	"1: dec %rsi; jnz 2b; ret\n"
	".size \\name, . - \\name\n"
	".endm\n"
	"known_loop known_first\n"
	"known_loop known_second\n");
