// SPDX-License-Identifier: GPL-2.0
/*
 * The adopt parameter, and what becomes of an event that reaches a hook. An
 * adopted sampler is still run by its own driver, which has checked it as ever.
 * Only its output goes through the drain.
 */
#include <linux/module.h>

#include <zenpmu/adopt.h>
#include <zenpmu/borrow.h>
#include <zenpmu/claim.h>
#include <zenpmu/drain.h>
#include <zenpmu/lookup.h>
#include <zenpmu/params.h>
#include <zenpmu/wrap.h>

#include "hook.h"
#include "takeover.h"

/* Guards the hooks, and writes to the parameter. */
static DEFINE_MUTEX(adopt_lock);
/* From the end of loading to the start of unloading. */
static bool is_live;
/* The hardware PMUs of a CPU that we do not know may bypass the handler. */
static enum zenpmu_hook_id first_hook __ro_after_init = ZENPMU_HOOK_CPU_CLOCK;

/* The core holds no module for an event of a built-in PMU, so we do. */
static void zenpmu_adopt_destroy(struct perf_event *event)
{
	zenpmu_unwrap_event(event);
	module_put(THIS_MODULE);
}

/*
 * A kernel user brings its own handler, a backward ring never fills, and whoever
 * asks for SIGTRAP wants the sample there with it. This comes after the driver's
 * event_init, because IBS can take its period from attr.config.
 */
static bool zenpmu_adopt_is_wanted(struct perf_event *event)
{
	return READ_ONCE(zenpmu_params.adopt) != ZENPMU_ADOPT_NONE &&
	       is_sampling_event(event) && !event->attr.sigtrap &&
	       zenpmu_lookup_has_default_output(event) && !event->pmu_private;
}

/* If this fails, the event works as it would without us. */
static void zenpmu_adopt_sampler(const struct zenpmu_hook *hook,
				 struct perf_event *event)
{
	const struct zenpmu_origin origin = {
		.mode = ZENPMU_MODE_ADOPT,
		.pmu = hook->name,
		.config = event->attr.config,
	};

	if (!try_module_get(THIS_MODULE))
		return;
	if (zenpmu_wrap_event(event, &origin, zenpmu_drain_overflow,
			      zenpmu_adopt_destroy))
		module_put(THIS_MODULE);
	else
		zenpmu_ledger_add(&zenpmu_event(event)->ledger, ZENPMU_ADOPTED,
				  1);
}

static int zenpmu_adopt_event_init(const struct zenpmu_hook *hook,
				   struct perf_event *event)
{
	int err;

	/*
	 * A child stays with its parent's driver, and inherits its handler. The
	 * core offers it to another only when that one has run out of memory.
	 */
	if (event->parent && event->parent->pmu->module == THIS_MODULE &&
	    hook == &zenpmu_hooks[ZENPMU_HOOK_CPU])
		return -ENOMEM;
	if (event->parent)
		return hook->event_init(event);
	/* It has just come from us, and must not be sent back. */
	if (zenpmu_borrow_is_marked(event))
		return zenpmu_claim_call_cpu(hook->event_init, event);

	err = hook == &zenpmu_hooks[ZENPMU_HOOK_CPU] ?
		      zenpmu_takeover_event_init(event) :
		      hook->event_init(event);
	if (!err && event->pmu == hook->pmu && zenpmu_adopt_is_wanted(event))
		zenpmu_adopt_sampler(hook, event);
	return err;
}

/* The mapper need not be the opener: a daemon may open events for its clients. */
static void zenpmu_adopt_event_mapped(struct perf_event *event,
				      struct mm_struct *mm)
{
	if (event->destroy == zenpmu_adopt_destroy)
		zenpmu_stream_mapped(zenpmu_event(event)->stream, mm);
}

static const struct zenpmu_hook_ops adopt_ops = {
	.event_init = zenpmu_adopt_event_init,
	.event_mapped = zenpmu_adopt_event_mapped,
};

static int zenpmu_adopt_apply(enum zenpmu_adopt setting)
{
	int err = 0;

	lockdep_assert_held(&adopt_lock);
	if (is_live && setting != ZENPMU_ADOPT_NONE)
		err = zenpmu_hook_set_all(&adopt_ops, first_hook);
	if (err) {
		pr_err("adopt: no PMU can be hooked\n");
		return err;
	}
	WRITE_ONCE(zenpmu_params.adopt, setting);

	/*
	 * While we hold the counters, perhaps for the watchdog, only the hook
	 * keeps cpu's clients from EBUSY. It adopts nothing meanwhile.
	 */
	if (is_live && setting == ZENPMU_ADOPT_NONE && !zenpmu_claim_is_held())
		zenpmu_hook_remove_all();
	return 0;
}

static const char * const adopt_words[] = {
	[ZENPMU_ADOPT_NONE] = "none",
	[ZENPMU_ADOPT_SAMPLES] = "samples",
	[ZENPMU_ADOPT_ALL] = "all",
};

static int zenpmu_adopt_param_set(const char *text,
				  const struct kernel_param *kp)
{
	int ret = zenpmu_params_match(text, adopt_words,
				      ARRAY_SIZE(adopt_words));

	if (ret < 0)
		return ret;
	mutex_lock(&adopt_lock);
	ret = zenpmu_adopt_apply(ret);
	mutex_unlock(&adopt_lock);
	return ret;
}

static int zenpmu_adopt_param_get(char *buf, const struct kernel_param *kp)
{
	return sysfs_emit(buf, "%s\n",
			  adopt_words[READ_ONCE(zenpmu_params.adopt)]);
}

static const struct kernel_param_ops adopt_param_ops = {
	.set = zenpmu_adopt_param_set,
	.get = zenpmu_adopt_param_get,
};

module_param_cb(adopt, &adopt_param_ops, NULL, 0644);
MODULE_PARM_DESC(adopt, "none (default); samples: every profiler gets the lossless drain; all: cpu's events also run on zenpmu's counters");

void zenpmu_adopt_show_hooks(struct seq_file *m)
{
	mutex_lock(&adopt_lock);
	zenpmu_hook_show(m);
	mutex_unlock(&adopt_lock);
}

void __init zenpmu_adopt_prepare(void)
{
	mutex_lock(&adopt_lock);
	first_hook = ZENPMU_HOOK_CPU;
	zenpmu_takeover_prepare();
	mutex_unlock(&adopt_lock);
}

void __init zenpmu_adopt_init(void)
{
	mutex_lock(&adopt_lock);
	is_live = true;
	if (zenpmu_adopt_apply(zenpmu_params.adopt))
		zenpmu_adopt_apply(ZENPMU_ADOPT_NONE);
	mutex_unlock(&adopt_lock);
}

/* The parameter's file outlasts this, so a write to it must touch no hook. */
void zenpmu_adopt_exit(void)
{
	mutex_lock(&adopt_lock);
	is_live = false;
	mutex_unlock(&adopt_lock);
	zenpmu_hook_exit();
}
