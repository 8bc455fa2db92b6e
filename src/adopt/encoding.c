// SPDX-License-Identifier: GPL-2.0
/*
 * An event that names cpu has to count what cpu would count. Its tables differ
 * from ours and from one kernel to the next, and are private. But its event_init
 * leaves the code in hw.config, so we have it initialise each generic event
 * once. The core never hears of those events, and no register is touched.
 */
#include <linux/nospec.h>
#include <linux/slab.h>

#include <zenpmu/attr.h>

#include "encoding.h"

#define NR_OPS		PERF_COUNT_HW_CACHE_OP_MAX
#define NR_RESULTS	PERF_COUNT_HW_CACHE_RESULT_MAX
#define NR_CACHE_EVENTS	(PERF_COUNT_HW_CACHE_MAX * NR_OPS * NR_RESULTS)

/* Each is a code, or a negative errno. */
static s64 hardware_codes[PERF_COUNT_HW_MAX] __ro_after_init;
static s64 cache_codes[NR_CACHE_EVENTS] __ro_after_init;

/* Fails only if the answer is not about the event. */
static int __init zenpmu_encoding_ask(const struct zenpmu_hook *cpu, u32 type,
				      u64 config, s64 *code)
{
	struct perf_event *event = kzalloc(sizeof(*event), GFP_KERNEL);
	int err;

	if (!event)
		return -ENOMEM;
	event->attr.type = type;
	event->attr.config = config;
	event->pmu = cpu->pmu;
	event->group_leader = event;
	event->cpu = -1;
	INIT_LIST_HEAD(&event->sibling_list);

	err = cpu->event_init(event);
	*code = err ?: event->hw.config & ZENPMU_CONFIG_BITS;
	if (!err && event->destroy)
		event->destroy(event);
	kfree(event);
	return err == -ENOENT || err == -EINVAL ? 0 : err;
}

/* The attr.config of cache_codes[@index]. */
static u64 __init zenpmu_encoding_cache_config(unsigned int index)
{
	unsigned int cache = index / NR_RESULTS / NR_OPS;
	unsigned int op = index / NR_RESULTS % NR_OPS;
	unsigned int result = index % NR_RESULTS;

	return cache | op << 8 | result << 16;
}

int __init zenpmu_encoding_learn(const struct zenpmu_hook *cpu)
{
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < PERF_COUNT_HW_MAX; i++)
		err = zenpmu_encoding_ask(cpu, PERF_TYPE_HARDWARE, i,
					  &hardware_codes[i]);
	for (i = 0; !err && i < NR_CACHE_EVENTS; i++)
		err = zenpmu_encoding_ask(cpu, PERF_TYPE_HW_CACHE,
					  zenpmu_encoding_cache_config(i),
					  &cache_codes[i]);
	return err;
}

static s64 zenpmu_encoding_of_hardware(u64 config)
{
	if (config >= PERF_COUNT_HW_MAX)
		return -EINVAL;
	return hardware_codes[array_index_nospec(config, PERF_COUNT_HW_MAX)];
}

static s64 zenpmu_encoding_of_cache(u64 config)
{
	u8 cache = config, op = config >> 8, result = config >> 16;
	unsigned int index = (cache * NR_OPS + op) * NR_RESULTS + result;

	if (cache >= PERF_COUNT_HW_CACHE_MAX || op >= NR_OPS ||
	    result >= NR_RESULTS)
		return -EINVAL;
	return cache_codes[array_index_nospec(index, NR_CACHE_EVENTS)];
}

int zenpmu_encoding_find(const struct perf_event_attr *attr, u64 *config)
{
	s64 code = attr->config & ZENPMU_CONFIG_BITS;

	if (attr->type == PERF_TYPE_HARDWARE)
		code = zenpmu_encoding_of_hardware(attr->config);
	else if (attr->type == PERF_TYPE_HW_CACHE)
		code = zenpmu_encoding_of_cache(attr->config);
	*config = code;
	return min(code, 0LL);
}
