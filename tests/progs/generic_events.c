// SPDX-License-Identifier: GPL-2.0
/* perf's generic hardware and cache events on a Zen 4, in primary mode. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/counting.h"
#include "lib/model.h"

#define INSTRUCTIONS	20000000
#define MISSES		(PERF_COUNT_HW_CACHE_RESULT_MISS << 16)
#define CACHE(cache, op, result) \
	(PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 | \
	 PERF_COUNT_HW_CACHE_RESULT_##result << 16)

static const struct {
	uint32_t type;
	uint64_t id, config;
} served[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, EV_CYCLES },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, EV_INSTRUCTIONS },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, 0xff60 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 0x964 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, EV_BRANCHES },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, EV_BRANCH_MISSES },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, 0xa9 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, 0x100000120 },
	{ PERF_TYPE_HW_CACHE, CACHE(L1D, READ, ACCESS), 0x729 },
	{ PERF_TYPE_HW_CACHE, CACHE(L1D, READ, MISS), 0xe860 },
	{ PERF_TYPE_HW_CACHE, CACHE(L1D, PREFETCH, ACCESS), 0xdf5a },
	{ PERF_TYPE_HW_CACHE, CACHE(L1I, READ, ACCESS), 0x100001f8e },
	{ PERF_TYPE_HW_CACHE, CACHE(L1I, READ, MISS), 0x1060 },
	{ PERF_TYPE_HW_CACHE, CACHE(DTLB, READ, ACCESS), 0xff45 },
	{ PERF_TYPE_HW_CACHE, CACHE(DTLB, READ, MISS), 0xf045 },
	{ PERF_TYPE_HW_CACHE, CACHE(ITLB, READ, ACCESS), 0x84 },
	{ PERF_TYPE_HW_CACHE, CACHE(ITLB, READ, MISS), 0xf85 },
	{ PERF_TYPE_HW_CACHE, CACHE(BPU, READ, ACCESS), EV_BRANCHES },
	{ PERF_TYPE_HW_CACHE, CACHE(BPU, READ, MISS), EV_BRANCH_MISSES },
};

/* The raw config that the event must count as, or 0. */
static uint64_t expected_config(uint32_t type, uint64_t id)
{
	for (size_t i = 0; i < ARRAY_SIZE(served); i++)
		if (served[i].type == type && served[i].id == id)
			return served[i].config;
	return 0;
}

static int try_generic(uint32_t type, uint64_t id)
{
	struct perf_event_attr attr = counting_attr("cpu", id);

	attr.type = type;
	attr.exclude_kernel = 1;
	return sibling_try_open(attr, 0, -1, -1);
}

/* An id within perf's lists counts at its event's rate, or gives ENOENT. */
static bool is_right(uint32_t type, uint64_t id)
{
	uint64_t config = expected_config(type, id);
	int64_t expected, count;
	int fd = try_generic(type, id);

	if (fd < 0 && errno == ENOENT && !config)
		return true;
	if (fd < 0 || !config) {
		diag("id %#lx: %s", id, fd < 0 ? strerror(errno) : "opens");
		return false;
	}
	expected = model_events(config, INSTRUCTIONS);
	count = gain_over(fd, INSTRUCTIONS).value[0];
	close(fd);
	if (expected && llabs(count - expected) <= 1 + expected / 1000)
		return true;
	diag("id %#lx: %ld, not %ld", id, count, expected);
	return false;
}

static void try_hardware(void)
{
	unsigned int wrong = 0;

	for (int id = 0; id < PERF_COUNT_HW_MAX; id++)
		wrong += !is_right(PERF_TYPE_HARDWARE, id);
	check_eq(0, wrong, "each hardware event counts, or gives ENOENT");
	check_errno(EINVAL, try_generic(PERF_TYPE_HARDWARE, PERF_COUNT_HW_MAX),
		    "an id beyond the list gives EINVAL");
}

static int try_cache(uint64_t id)
{
	return try_generic(PERF_TYPE_HW_CACHE, id);
}

static void try_caches(void)
{
	unsigned int wrong = 0;

	for (int cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; cache++) {
		for (int op = 0; op < PERF_COUNT_HW_CACHE_OP_MAX; op++) {
			uint64_t access = cache | op << 8;

			wrong += !is_right(PERF_TYPE_HW_CACHE, access);
			wrong += !is_right(PERF_TYPE_HW_CACHE, access | MISSES);
		}
	}
	check_eq(0, wrong, "each cache event counts, or gives ENOENT");
	check_errno(EINVAL, try_cache(CACHE(MAX, READ, MISS)),
		    "a cache beyond the list gives EINVAL");
	check_errno(EINVAL, try_cache(CACHE(L1D, MAX, MISS)),
		    "so does an operation");
	check_errno(EINVAL, try_cache(CACHE(L1D, READ, MAX)),
		    "so does a result");
}

int main(void)
{
	try_hardware();
	try_caches();
	return check_status();
}
