/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stepping in front of other PMUs' callbacks. Setting and removing the hooks
 * may sleep, and the caller keeps those calls apart.
 */
#ifndef ZENPMU_HOOK_H
#define ZENPMU_HOOK_H

#include <linux/perf_event.h>
#include <linux/seq_file.h>

enum zenpmu_hook_id {
	ZENPMU_HOOK_CPU,
	ZENPMU_HOOK_IBS_OP,
	ZENPMU_HOOK_IBS_FETCH,
	ZENPMU_HOOK_CPU_CLOCK,
	ZENPMU_HOOK_TASK_CLOCK,
	ZENPMU_NR_HOOKS
};

/* A PMU, and the callbacks that it had. They never change once @pmu is set. */
struct zenpmu_hook {
	const char *name;
	struct pmu *pmu;
	int (*event_init)(struct perf_event *event);
	void (*event_mapped)(struct perf_event *event, struct mm_struct *mm);
	bool refused;		/* at the last try */
	bool set;		/* the PMU's pointers lead to us */
};

struct zenpmu_hook_ops {
	/* In the place of the PMU's, which it should call. */
	int (*event_init)(const struct zenpmu_hook *hook,
			  struct perf_event *event);
	/* After the PMU's. */
	void (*event_mapped)(struct perf_event *event, struct mm_struct *mm);
};

extern struct zenpmu_hook zenpmu_hooks[ZENPMU_NR_HOOKS];

/* Fills in the hook if its PMU may be hooked, and returns whether it may. */
bool zenpmu_hook_find(enum zenpmu_hook_id id);

/* Hooks the PMUs from @first on. Fails if no hook is set then. */
int zenpmu_hook_set_all(const struct zenpmu_hook_ops *ops,
			enum zenpmu_hook_id first);

/* Returns whether all are out. Callers may still be inside them. */
bool zenpmu_hook_remove_all(void);

/* Returns once all are out, and nobody is inside one. */
void zenpmu_hook_exit(void);

void zenpmu_hook_show(struct seq_file *m);

#endif
