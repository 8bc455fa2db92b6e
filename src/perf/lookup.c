// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel counter that is never enabled shows three things that the core does
 * not export: its PMU, the bus that all PMUs are on, and the overflow handler
 * that an event gets when it brings none.
 */
#include <linux/device.h>

#include <zenpmu/lookup.h>

static struct pmu *software __ro_after_init;
static perf_overflow_handler_t default_output __ro_after_init;

static struct perf_event *zenpmu_lookup_open(u64 config)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = config,
		.disabled = 1,
	};

	/* A task's event needs no CPU to stay online. */
	return perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
}

int __init zenpmu_lookup_init(void)
{
	struct perf_event *event = zenpmu_lookup_open(PERF_COUNT_SW_DUMMY);

	if (IS_ERR(event))
		return PTR_ERR(event);
	software = event->pmu;
	default_output = event->overflow_handler;
	return perf_event_release_kernel(event);
}

struct pmu *zenpmu_lookup_pmu(const char *name)
{
	struct device *dev;
	struct pmu *pmu;

	dev = bus_find_device_by_name(software->dev->bus, NULL, name);
	if (!dev)
		return NULL;
	pmu = dev_get_drvdata(dev);
	put_device(dev);
	return pmu;
}

struct pmu *zenpmu_lookup_software_pmu(u64 config)
{
	struct perf_event *event = zenpmu_lookup_open(config);
	struct pmu *pmu;

	if (IS_ERR(event))
		return ERR_CAST(event);
	pmu = event->pmu;
	perf_event_release_kernel(event);
	return pmu;
}

bool zenpmu_lookup_has_default_output(const struct perf_event *event)
{
	return event->overflow_handler == default_output;
}

bool zenpmu_lookup_is_built_in(const void *address)
{
	return (unsigned long)address >= __START_KERNEL_map &&
	       (unsigned long)address < MODULES_VADDR;
}
