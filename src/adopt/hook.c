// SPDX-License-Identifier: GPL-2.0
/*
 * A hook is two swapped pointers in another driver's struct pmu. No code is
 * patched and no private symbol is called: each function that we call through a
 * saved pointer, and each that we put in its place, has the type of that field
 * and had its address taken. So IBT and kCFI accept all of these calls.
 */
#include <linux/module.h>
#include <linux/srcu.h>

#include <zenpmu/lookup.h>

#include "hook.h"

struct zenpmu_hook zenpmu_hooks[ZENPMU_NR_HOOKS] = {
	[ZENPMU_HOOK_CPU]	 = { "cpu" },
	[ZENPMU_HOOK_IBS_OP]	 = { "ibs_op" },
	[ZENPMU_HOOK_IBS_FETCH]	 = { "ibs_fetch" },
	[ZENPMU_HOOK_CPU_CLOCK]	 = { "cpu-clock" },
	[ZENPMU_HOOK_TASK_CLOCK] = { "task-clock" },
};

static const struct zenpmu_hook_ops *hook_ops;

/*
 * Covers the callers that are inside a hook, and hold no module reference. It is
 * set up together with @hook_ops. The module loader would do that for a static
 * one, but warns if it finds no memory.
 */
static struct srcu_struct hook_srcu;

/* The core sets event->pmu before it calls one of that PMU's callbacks. */
static const struct zenpmu_hook *zenpmu_hook_of(const struct perf_event *event)
{
	const struct zenpmu_hook *hook;

	for (hook = zenpmu_hooks; hook < zenpmu_hooks + ZENPMU_NR_HOOKS; hook++) {
		if (READ_ONCE(hook->pmu) == event->pmu)
			return hook;
	}
	return NULL;
}

static int zenpmu_hook_event_init(struct perf_event *event)
{
	const struct zenpmu_hook *hook = zenpmu_hook_of(event);
	int idx = srcu_read_lock(&hook_srcu);
	int err = hook ? hook_ops->event_init(hook, event) : -ENOENT;

	srcu_read_unlock(&hook_srcu, idx);
	return err;
}

static void zenpmu_hook_event_mapped(struct perf_event *event,
				     struct mm_struct *mm)
{
	const struct zenpmu_hook *hook = zenpmu_hook_of(event);
	int idx = srcu_read_lock(&hook_srcu);

	if (hook && hook->event_mapped)
		hook->event_mapped(event, mm);
	hook_ops->event_mapped(event, mm);
	srcu_read_unlock(&hook_srcu, idx);
}

/*
 * We keep these pointers with no reference, so they must be to the kernel's own
 * image. A PMU there stays valid even if it is unregistered. A callback that is
 * elsewhere is another module's hook, and that module could put the original
 * back over ours, or leave while we call it.
 */
static bool zenpmu_hook_is_safe(const struct pmu *pmu,
				const struct zenpmu_hook *found)
{
	return zenpmu_lookup_is_built_in(pmu) &&
	       zenpmu_lookup_is_built_in(found->event_init) &&
	       (!found->event_mapped ||
		zenpmu_lookup_is_built_in(found->event_mapped));
}

static struct pmu *zenpmu_hook_look_up(enum zenpmu_hook_id id)
{
	if (id == ZENPMU_HOOK_CPU_CLOCK)
		return zenpmu_lookup_software_pmu(PERF_COUNT_SW_CPU_CLOCK);
	if (id == ZENPMU_HOOK_TASK_CLOCK)
		return zenpmu_lookup_software_pmu(PERF_COUNT_SW_TASK_CLOCK);
	return zenpmu_lookup_pmu(zenpmu_hooks[id].name);
}

bool zenpmu_hook_find(enum zenpmu_hook_id id)
{
	struct zenpmu_hook *hook = &zenpmu_hooks[id];
	struct pmu *pmu = hook->pmu ?: zenpmu_hook_look_up(id);
	struct zenpmu_hook found;

	/* In primary mode, "cpu" is ours. */
	if (IS_ERR_OR_NULL(pmu) || pmu->module == THIS_MODULE)
		return false;

	found.event_init = READ_ONCE(pmu->event_init);
	found.event_mapped = READ_ONCE(pmu->event_mapped);
	hook->refused = !zenpmu_hook_is_safe(pmu, &found);
	if (!hook->refused && !hook->pmu) {
		hook->event_init = found.event_init;
		hook->event_mapped = found.event_mapped;
		WRITE_ONCE(hook->pmu, pmu);
	}
	return !hook->refused;
}

/* The exchanges order the hook's fields before the first call through it. */
static void zenpmu_hook_set(struct zenpmu_hook *hook)
{
	cmpxchg(&hook->pmu->event_mapped, hook->event_mapped,
		zenpmu_hook_event_mapped);
	cmpxchg(&hook->pmu->event_init, hook->event_init,
		zenpmu_hook_event_init);
	hook->set = true;
}

int zenpmu_hook_set_all(const struct zenpmu_hook_ops *ops,
			enum zenpmu_hook_id first)
{
	enum zenpmu_hook_id id;
	int err = -ENODEV;

	if (!hook_ops && init_srcu_struct(&hook_srcu))
		return -ENOMEM;
	WRITE_ONCE(hook_ops, ops);
	for (id = first; id < ZENPMU_NR_HOOKS; id++) {
		struct zenpmu_hook *hook = &zenpmu_hooks[id];

		if (hook->set || zenpmu_hook_find(id))
			zenpmu_hook_set(hook);
		if (hook->set)
			err = 0;
		else if (hook->refused)
			pr_notice("adopt: %s is left alone: its driver is a module, or another module has hooked it\n",
				  hook->name);
	}
	return err;
}

/* Another module has swapped a pointer since, and calls us through its copy. */
static bool zenpmu_hook_is_overlaid(const struct zenpmu_hook *hook)
{
	return READ_ONCE(hook->pmu->event_init) != zenpmu_hook_event_init ||
	       READ_ONCE(hook->pmu->event_mapped) != zenpmu_hook_event_mapped;
}

/* A pointer is restored only if it is ours. Returns whether both are back. */
static bool zenpmu_hook_remove(struct zenpmu_hook *hook)
{
	struct pmu *pmu = hook->pmu;

	cmpxchg(&pmu->event_init, zenpmu_hook_event_init, hook->event_init);
	if (READ_ONCE(pmu->event_init) != hook->event_init)
		return false;
	cmpxchg(&pmu->event_mapped, zenpmu_hook_event_mapped,
		hook->event_mapped);
	return READ_ONCE(pmu->event_mapped) == hook->event_mapped;
}

bool zenpmu_hook_remove_all(void)
{
	struct zenpmu_hook *hook;
	bool all_out = true;

	for (hook = zenpmu_hooks; hook < zenpmu_hooks + ZENPMU_NR_HOOKS; hook++) {
		if (hook->set)
			hook->set = !zenpmu_hook_remove(hook);
		all_out &= !hook->set;
	}
	return all_out;
}

void zenpmu_hook_exit(void)
{
	/*
	 * An exit cannot be refused, and whoever is on top of us would call
	 * freed code. Our hooks pass everything on by now, so it is safe to wait.
	 */
	if (!zenpmu_hook_remove_all())
		pr_warn("adopt: another module has hooked a PMU on top of zenpmu; the unload goes on when that one has left\n");
	while (!zenpmu_hook_remove_all())
		schedule_timeout_idle(HZ / 10);
	if (!hook_ops)
		return;

	/*
	 * A caller may be preempted between reading the pointer and taking the
	 * SRCU lock, may sleep while it holds that, and may be preempted again
	 * on its way out. The last also goes for a destroy that has dropped the
	 * module's last reference.
	 */
	synchronize_rcu_tasks();
	synchronize_srcu(&hook_srcu);
	synchronize_rcu_tasks();
	cleanup_srcu_struct(&hook_srcu);
}

static const char *zenpmu_hook_state(const struct zenpmu_hook *hook)
{
	if (hook->set)
		return zenpmu_hook_is_overlaid(hook) ? "overlaid" : "on";
	if (hook->refused)
		return "refused";
	return hook->pmu || !hook_ops ? "off" : "absent";
}

void zenpmu_hook_show(struct seq_file *m)
{
	const struct zenpmu_hook *hook;

	for (hook = zenpmu_hooks; hook < zenpmu_hooks + ZENPMU_NR_HOOKS; hook++)
		seq_printf(m, "%s %s\n", hook->name, zenpmu_hook_state(hook));
}
