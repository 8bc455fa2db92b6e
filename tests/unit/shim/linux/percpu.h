/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_PERCPU_H
#define SHIM_LINUX_PERCPU_H

#include <linux/compiler.h>
#include <linux/minmax.h>

/* There is one CPU. */
#define DEFINE_PER_CPU(type, name)	typeof(type)(name)
#define this_cpu_ptr(pointer)		(pointer)
#define per_cpu_ptr(pointer, cpu)	((pointer) + (cpu))
#define for_each_possible_cpu(cpu)	for (int *at_ = &(cpu), n_ = 0; !(*at_ = n_); n_++)

#endif
