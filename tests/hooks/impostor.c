// SPDX-License-Identifier: GPL-2.0
/* A PMU called ibs_op that can go at any time. For the rig's guests only. */
#include <linux/module.h>
#include <linux/perf_event.h>

static int impostor_event_init(struct perf_event *event)
{
	return -ENOENT;
}

static struct pmu pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.event_init = impostor_event_init,
};

static int __init impostor_init(void)
{
	return perf_pmu_register(&pmu, "ibs_op", -1);
}
module_init(impostor_init);

static void __exit impostor_exit(void)
{
	perf_pmu_unregister(&pmu);
}
module_exit(impostor_exit);

MODULE_DESCRIPTION("Registers a PMU from a module, to test zenpmu's hooks");
MODULE_LICENSE("GPL");
