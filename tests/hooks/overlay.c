// SPDX-License-Identifier: GPL-2.0
/* Hooks cpu-clock as a careless third party would. For the rig's guests only. */
#include <linux/module.h>
#include <linux/perf_event.h>

static struct pmu *pmu;
static int (*original)(struct perf_event *event);

static int overlay_event_init(struct perf_event *event)
{
	return original(event);
}

static int __init overlay_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.disabled = 1,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	pmu = event->pmu;
	original = pmu->event_init;
	WRITE_ONCE(pmu->event_init, overlay_event_init);
	return perf_event_release_kernel(event);
}
module_init(overlay_init);

static void __exit overlay_exit(void)
{
	WRITE_ONCE(pmu->event_init, original);
}
module_exit(overlay_exit);

MODULE_DESCRIPTION("Swaps cpu-clock's event_init, to test zenpmu's hooks");
MODULE_LICENSE("GPL");
