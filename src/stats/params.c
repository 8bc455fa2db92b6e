// SPDX-License-Identifier: GPL-2.0
/* The module's parameters, and the checks on what is written to them. */
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include <zenpmu/compat.h>
#include <zenpmu/knobs.h>
#include <zenpmu/params.h>

struct zenpmu_params zenpmu_params __read_mostly = {
	.backlog_kb = 16384,
	.max_sample_rate = 100000,
	.counters = ZENPMU_COUNTERS_AUTO,
	.names = ZENPMU_PERF_MATCHES_ALIASES ? ZENPMU_NAMES_FORMAT :
					       ZENPMU_NAMES_ALIAS,
};

DEFINE_STATIC_KEY_FALSE(zenpmu_knobs_key);
DEFINE_STATIC_KEY_FALSE(zenpmu_debug_key);

static int zenpmu_params_debug_set(const char *text,
				   const struct kernel_param *kp)
{
	int err = param_set_bool(text, kp);

	if (zenpmu_params.debug_enable)
		static_branch_enable(&zenpmu_debug_key);
	else
		static_branch_disable(&zenpmu_debug_key);
	return err;
}

static const struct kernel_param_ops debug_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = zenpmu_params_debug_set,
	.get = param_get_bool,
};

int zenpmu_params_match(const char *text, const char * const *words, size_t n)
{
	char copy[24];

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	return match_string(words, n, strim(copy));
}

/* A number with bounds or, if it has @words, an index into them. */
struct bounded {
	unsigned int *value;
	unsigned int min, max;
	const char * const *words;
};

static int zenpmu_params_bounded_set(const char *text,
				     const struct kernel_param *kp)
{
	const struct bounded *param = kp->arg;
	unsigned int value;
	char copy[24];
	int ret;

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	if (param->words) {
		ret = zenpmu_params_match(text, param->words, param->max + 1);
		value = ret;
	} else {
		ret = kstrtouint(strim(copy), 10, &value);
	}
	if (ret < 0 || value < param->min || value > param->max)
		return -EINVAL;

	WRITE_ONCE(*param->value, value);
	return 0;
}

static int zenpmu_params_bounded_get(char *buf, const struct kernel_param *kp)
{
	const struct bounded *param = kp->arg;

	if (param->words)
		return sysfs_emit(buf, "%s\n", param->words[*param->value]);
	return sysfs_emit(buf, "%u\n", *param->value);
}

static const struct kernel_param_ops bounded_ops = {
	.set = zenpmu_params_bounded_set,
	.get = zenpmu_params_bounded_get,
};

static struct bounded backlog_kb = {
	.value = &zenpmu_params.backlog_kb,
	.max = 64 * 1024,
};

static struct bounded max_sample_rate = {
	.value = &zenpmu_params.max_sample_rate,
	.min = 1,
	.max = INT_MAX,
};

static const char * const counters_words[] = {
	[ZENPMU_COUNTERS_AUTO] = "auto",
	[ZENPMU_COUNTERS_OWN] = "own",
	[ZENPMU_COUNTERS_BORROW] = "borrow",
};

static struct bounded counters = {
	.value = &zenpmu_params.counters,
	.max = ARRAY_SIZE(counters_words) - 1,
	.words = counters_words,
};

static const char * const names_words[] = {
	[ZENPMU_NAMES_ALIAS] = "alias",
	[ZENPMU_NAMES_FORMAT] = "format",
};

static struct bounded names = {
	.value = &zenpmu_params.names,
	.max = ARRAY_SIZE(names_words) - 1,
	.words = names_words,
};

module_param_cb(debug_enable, &debug_ops, &zenpmu_params.debug_enable, 0644);
MODULE_PARM_DESC(debug_enable, "Log each open, allocate, start, stop, release and close");

module_param_cb(backlog_kb, &bounded_ops, &backlog_kb, 0644);
MODULE_PARM_DESC(backlog_kb, "The most KiB that one ring's backlog takes during a stall (0 to 65536; default 16384)");

module_param_cb(max_sample_rate, &bounded_ops, &max_sample_rate, 0644);
MODULE_PARM_DESC(max_sample_rate, "Samples a second for one event, past which its period is lengthened (default 100000)");

module_param_cb(counters, &bounded_ops, &counters, 0644);
MODULE_PARM_DESC(counters, "own: take the counters or fail; borrow: always use the cpu driver's; auto (default): own them when they are free");

module_param_cb(names, &bounded_ops, &names, 0444);
MODULE_PARM_DESC(names, "How perf learns generic names: alias (perf 6.1, 6.12) or format (perf 7); the default suits this kernel's perf");

module_param_named(primary, zenpmu_params.primary, bool, 0444);
MODULE_PARM_DESC(primary, "Register as cpu, on a kernel booted with initcall_blacklist=init_hw_perf_events");

module_param_named(test_knobs, zenpmu_params.test_knobs, bool, 0444);
MODULE_PARM_DESC(test_knobs, "Offer the fault-injection knobs in debugfs");
