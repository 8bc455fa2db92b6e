/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core PMU's registers, on the calling CPU. Only src/hw/ touches an MSR or
 * the APIC. Callers hold the reservation and cannot migrate; all is NMI-safe.
 *
 * A guest can be migrated to a host on which a register faults. So no access
 * oopses or warns: the slow check finds that the PMU has failed, and says so.
 */
#ifndef ZENPMU_REGS_H
#define ZENPMU_REGS_H

#include <linux/bits.h>
#include <asm/asm.h>

#include <zenpmu/compat.h>

/* RDPMC indices from 6 on belong to the data fabric. */
#define ZENPMU_MAX_COUNTERS	6

#define ZENPMU_CTL_EVENT	(GENMASK_ULL(7, 0) | GENMASK_ULL(35, 32))
#define ZENPMU_CTL_UMASK	GENMASK_ULL(15, 8)
#define ZENPMU_CTL_USR		BIT_ULL(16)
#define ZENPMU_CTL_OS		BIT_ULL(17)
#define ZENPMU_CTL_EDGE		BIT_ULL(18)
#define ZENPMU_CTL_INT		BIT_ULL(20)
#define ZENPMU_CTL_EN		BIT_ULL(22)
#define ZENPMU_CTL_INV		BIT_ULL(23)
#define ZENPMU_CTL_CMASK	GENMASK_ULL(31, 24)
#define ZENPMU_CTL_GUEST_ONLY	BIT_ULL(40)
#define ZENPMU_CTL_HOST_ONLY	BIT_ULL(41)
#define ZENPMU_CTL_SVM_BITS	(ZENPMU_CTL_GUEST_ONLY | ZENPMU_CTL_HOST_ONLY)

/* The control value of a pair's odd counter. */
#define ZENPMU_CTL_MERGE	(ZENPMU_CTL_EVENT | ZENPMU_CTL_EN)

#define ZENPMU_EVENT_FLOPS	0x003
#define ZENPMU_EVENT_CYCLES	0x076

enum zenpmu_generation {
	ZENPMU_UNKNOWN,		/* gets only what every Zen agrees on */
	ZENPMU_ZEN1,
	ZENPMU_ZEN2,
	ZENPMU_ZEN3,
	ZENPMU_ZEN4,
	ZENPMU_ZEN5,
	ZENPMU_ZEN6,
};

struct zenpmu_hw {
	enum zenpmu_generation generation;
	unsigned int nr_counters;
	unsigned int nr_usable;	/* so many count at once; see selftest.c */
	u32 ctl_msr, ctr_msr;	/* of counter 0 */
	u32 msr_stride;
	bool has_globals;	/* PerfMonV2 */
	bool lacks_svm_bits;	/* a hypervisor drops or sets them, or faults */
	bool masks_lvtpc;	/* on each interrupt, as some hypervisors do */
};

extern struct zenpmu_hw zenpmu_hw;

/* Whether the event can add more than 15 a cycle, and so needs two counters. */
static inline bool zenpmu_regs_is_pair(u64 ctl)
{
	return (ctl & ZENPMU_CTL_EVENT) == ZENPMU_EVENT_FLOPS;
}

static inline u32 zenpmu_regs_ctl_msr(unsigned int idx)
{
	return zenpmu_hw.ctl_msr + idx * zenpmu_hw.msr_stride;
}

static inline u32 zenpmu_regs_ctr_msr(unsigned int idx)
{
	return zenpmu_hw.ctr_msr + idx * zenpmu_hw.msr_stride;
}

static inline unsigned long zenpmu_regs_all(void)
{
	return BIT(zenpmu_hw.nr_counters) - 1;
}

static inline unsigned long zenpmu_regs_usable(void)
{
	return BIT(READ_ONCE(zenpmu_hw.nr_usable)) - 1;
}

/*
 * native_read_pmc() would oops if RDPMC faults, and the call of its tracepoint
 * makes our loops spill registers. Here a fault reads as zero. The NMI handler
 * takes that for an overflow, and so still claims the counter's NMIs.
 */
static __always_inline u64 zenpmu_regs_read_ctr(unsigned int idx)
{
	u64 low, high;

	/* RDMSR's fix-up: zero in EAX and EDX, an errno in register 1, ECX. */
	asm volatile("1: rdpmc\n2:\n"
		     _ASM_EXTABLE_TYPE(1b, 2b, EX_TYPE_RDMSR_SAFE | EX_DATA_REG(1))
		     : "=a" (low), "=d" (high), "+c" (idx));
	return low | high << 32;
}

/* A write returns -EIO if it faults. */
static inline int zenpmu_regs_write_ctr(unsigned int idx, u64 raw)
{
	return wrmsrq_safe(zenpmu_regs_ctr_msr(idx), raw);
}

static inline int zenpmu_regs_write_ctl(unsigned int idx, u64 ctl)
{
	return wrmsrq_safe(zenpmu_regs_ctl_msr(idx), ctl);
}

static inline int zenpmu_regs_write_global(u32 msr, u64 value)
{
	return zenpmu_hw.has_globals ? wrmsrq_safe(msr, value) : 0;
}

bool zenpmu_regs_ctl_holds(unsigned int idx, u64 ctl, u64 ignored);

/* Without PerfMonV2 these act as if every counter were on and overflowed. */
unsigned long zenpmu_regs_read_gates(void);
int zenpmu_regs_write_gates(unsigned long counters);
unsigned long zenpmu_regs_read_overflows(void);

static inline int zenpmu_regs_clear_overflows(unsigned long counters)
{
	return zenpmu_regs_write_global(MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR,
					counters);
}

/* Switches every counter off, and clears its overflow. */
int zenpmu_regs_wipe(void);

void zenpmu_regs_route_nmi(void);
void zenpmu_regs_check_route(void);
/* Not from an NMI, which may have interrupted the sending of another IPI. */
void zenpmu_regs_raise_nmi(void);
bool zenpmu_regs_svm_is_on(void);
/* Has the current process RDPMC? This one needs no reservation. */
bool zenpmu_regs_user_can_read(void);

/*
 * Unmasks LVTPC after an NMI, but only where the hardware has been seen to mask
 * it: in a guest the write costs an exit.
 */
static inline void zenpmu_regs_end_nmi(void)
{
	if (READ_ONCE(zenpmu_hw.masks_lvtpc))
		zenpmu_regs_route_nmi();
}

#endif
