/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of the AMD core PMU for QEMU's TCG.
 *
 * Translated code only keeps clocks of retired instructions, one for each mode
 * that a control register can tell apart. Every event is a fixed multiple of
 * those clocks, so counters are brought up to date lazily: when the guest
 * touches the PMU, and when a countdown to the next overflow runs out.
 *
 * A vCPU's state belongs to its thread. Only tallies and settings are shared.
 */
#ifndef AMD_PMU_MODEL_H
#define AMD_PMU_MODEL_H

#include "qemu/osdep.h"
#include "cpu.h"
#include "abi.h"
#include "hooks.h"

#define NR_COUNTERS	6
#define COUNTER_BITS	48
#define COUNTER_MASK	MAKE_64BIT_MASK(0, COUNTER_BITS)
#define MERGE_MASK	0xffff
#define MAX_IN_FLIGHT	32

#define CTL_USR		BIT_ULL(16)
#define CTL_OS		BIT_ULL(17)
#define CTL_EDGE	BIT_ULL(18)
#define CTL_INT		BIT_ULL(20)
#define CTL_EN		BIT_ULL(22)
#define CTL_INV		BIT_ULL(23)
#define CTL_GUEST	BIT_ULL(40)
#define CTL_HOST	BIT_ULL(41)
#define CTL_STORED	0x30fffdfffffULL
#define CTL_DEFINED	0x30fffd7ffffULL
#define CTL_MERGE	0xf004000ffULL

#define EVENT_CYCLES	0x076
#define EVENT_MERGE	0xfff

/* A mode is one of the three worlds, plus MODE_USER outside CPL 0. */
enum {
	MODE_USER = 1,
	MODE_NO_SVM = 0,
	MODE_HOST = 2,
	MODE_GUEST = 4,
	NR_MODES = 6
};

struct counter {
	uint64_t ctl;
	uint64_t value;
	/* Derived from the control registers by pmu_reprogram(). */
	uint32_t rate;
	unsigned int modes;	/* a bit for each mode in which it counts */
	bool paired;
};

/* An interrupt on its way. */
struct flight {
	uint64_t due;		/* on the vCPU's clock of instructions */
	int64_t time_left;	/* in ns, for a vCPU that halts first */
	unsigned int counter;
};

#define NR_EILVTS	4
#define LBR_DEPTH	16
#define LBR_FROZEN	BIT_ULL(58)	/* in GLOBAL_STATUS */

/* IBS's registers, in the order of their addresses. */
enum ibs_register {
	IBS_FETCH_CTL,
	IBS_FETCH_LINEAR,
	IBS_FETCH_PHYSICAL,
	IBS_OP_CTL,
	IBS_OP_RIP,
	IBS_OP_DATA,
	IBS_OP_DATA2,
	IBS_OP_DATA3,
	IBS_OP_LINEAR,
	IBS_OP_PHYSICAL,
	IBS_CTL,
	IBS_BRANCH_TARGET,
	IBS_FETCH_EXTENDED,
	NR_IBS_REGISTERS
};

enum ibs_unit { IBS_FETCH, IBS_OP, NR_IBS_UNITS };

/* The instruction that a sampler has picked. Addresses are linear. */
struct ibs_tag {
	uint64_t rip, next_rip, address;
	enum amd_pmu_branch branch;
	bool loads, stores;
};

struct ibs_sampler {
	enum { IBS_IDLE, IBS_COUNTING, IBS_TAGGED } state;
	uint64_t started;	/* on the vCPU's clock of instructions */
	uint64_t due;		/* there too: the instruction to tag */
	uint32_t rate, first_count;
	struct ibs_tag tag;
};

struct ibs {
	uint64_t regs[NR_IBS_REGISTERS];
	uint32_t eilvt[NR_EILVTS];
	struct ibs_sampler samplers[NR_IBS_UNITS];
	uint64_t position;	/* the clock, within a traced block */
	unsigned int accesses;	/* that have been tagged */
};

struct lbr {
	uint64_t entries[LBR_DEPTH][2];	/* FROM and TO, in a circle */
	unsigned int newest;
	uint64_t select, extension, debugctl;
	/* The branch that has run, and whose target the next block will show. */
	enum amd_pmu_branch branch;
	uint64_t from, next_rip;
};

struct amd_pmu {
	CPUX86State *env;
	QEMUTimer *halt_timer;
	bool polling;		/* the timer, or its work, is pending */
	/* A snapshot holds all that follows. */
	struct counter counters[NR_COUNTERS];
	uint64_t global_ctl;
	uint64_t global_status;
	uint64_t settled[NR_MODES];	/* clocks at the last pmu_settle() */
	struct flight flights[MAX_IN_FLIGHT];
	unsigned int in_flight;
	uint64_t tallies[MODEL_NR_TALLIES];
	uint64_t seed;		/* what @random was started from */
	unsigned short random[3];
	struct ibs ibs;
	struct lbr lbr;
};

static inline unsigned int ctl_event(uint64_t ctl)
{
	return extract64(ctl, 0, 8) | extract64(ctl, 32, 4) << 8;
}

/* @hflags are the vCPU's, or the copy in a translation block's flags. */
static inline unsigned int mode_of(uint32_t hflags)
{
	unsigned int user = hflags & HF_CPL_MASK ? MODE_USER : 0;

	if (hflags & HF_GUEST_MASK)
		return MODE_GUEST + user;
	return (hflags & HF_SVME_MASK ? MODE_HOST : MODE_NO_SVM) + user;
}

static inline struct amd_pmu *pmu_of(CPUState *cs)
{
	return cpu_env(cs)->amd_pmu;
}

/* The instructions that the vCPU has retired, in all modes. */
static inline uint64_t pmu_clock(const struct amd_pmu *pmu)
{
	uint64_t insns = 0;

	for (unsigned int mode = 0; mode < NR_MODES; mode++)
		insns += pmu->env->amd_pmu_retired[mode];
	return insns;
}

static inline void pmu_tally(struct amd_pmu *pmu, enum model_tally tally)
{
	qatomic_set(&pmu->tallies[tally], pmu->tallies[tally] + 1);
}

/* control.c */
extern uint64_t pmu_settings[MODEL_NR_SETTINGS];
bool pmu_control(CPUState *cs, uint32_t request, uint64_t *value);

static inline uint64_t pmu_setting(enum model_setting setting)
{
	return qatomic_read(&pmu_settings[setting]);
}

/* counters.c: settle, then change registers, then arm. */
void pmu_settle(struct amd_pmu *pmu);
void pmu_reprogram(struct amd_pmu *pmu, unsigned int n);
void pmu_arm(struct amd_pmu *pmu);
uint64_t pmu_read_counter(const struct amd_pmu *pmu, unsigned int n);
void pmu_overflow(struct amd_pmu *pmu, unsigned int n);
void pmu_run_unseen(struct amd_pmu *pmu, uint64_t insns);
void pmu_jump(struct amd_pmu *pmu, uint64_t events);
void pmu_stall(struct amd_pmu *pmu, uint64_t cycles);

/* events.c: events per MODEL_RATE_UNIT instructions. */
uint32_t pmu_event_rate(const CPUX86State *env, uint64_t ctl, bool paired);

/* faults.c */
uint64_t pmu_random(struct amd_pmu *pmu, uint64_t bound);
bool pmu_chance(struct amd_pmu *pmu, enum model_setting one_in);
void pmu_take_smi(struct amd_pmu *pmu);
void pmu_dirty(struct amd_pmu *pmu);

/* registers.c: as CPUID reports it. */
unsigned int pmu_nr_counters(const CPUX86State *env);

/* ibs.c */
void ibs_reset(struct amd_pmu *pmu);
bool ibs_has_msr(uint32_t msr);
uint64_t ibs_read(struct amd_pmu *pmu, uint32_t msr);
void ibs_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
uint32_t ibs_capabilities(void);
/* Between two blocks: raise the interrupt of what the last one has tagged. */
bool ibs_retire(struct amd_pmu *pmu);
/* Whether the next block, of so many instructions, has to be traced. */
bool ibs_begin_block(struct amd_pmu *pmu, unsigned int insns);
uint64_t ibs_until_due(const struct amd_pmu *pmu);

/* ibs_data.c: fill in a sample's registers. The second says if it missed L3. */
void ibs_describe_fetch(struct amd_pmu *pmu, const struct ibs_tag *tag);
bool ibs_describe_op(struct amd_pmu *pmu, const struct ibs_tag *tag);

/* lbr.c */
bool lbr_has_msr(uint32_t msr);
uint64_t lbr_read(struct amd_pmu *pmu, uint32_t msr);
void lbr_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
/* Call when GLOBAL_STATUS has changed, and as a counter's interrupt arrives. */
void lbr_update(struct amd_pmu *pmu);
void lbr_freeze(struct amd_pmu *pmu);

/* turns.c: call when MODEL_TURN_US has changed. */
void turns_update(void);

/* interrupt.c */
void pmu_init_interrupts(struct amd_pmu *pmu);
void pmu_send_interrupt(struct amd_pmu *pmu, unsigned int n);
void pmu_cancel_interrupts(struct amd_pmu *pmu, unsigned int n);
void pmu_hasten_interrupts(struct amd_pmu *pmu);
void pmu_deliver_interrupts(struct amd_pmu *pmu);
uint64_t pmu_until_interrupt(const struct amd_pmu *pmu);

#endif /* AMD_PMU_MODEL_H */
