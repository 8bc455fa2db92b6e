// SPDX-License-Identifier: GPL-2.0
/*
 * What a test sees: settings, from "-device amd-pmu,KEY=VALUE,..." or from the
 * guest, and the other requests of the private CPUID leaf.
 */
#include "model.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/log.h"
#include "qemu/main-loop.h"
#include "hw/qdev-core.h"

uint64_t pmu_settings[MODEL_NR_SETTINGS] = {
	[MODEL_NUM_CORE_PMC] = NR_COUNTERS,
};

static uint64_t read_tally(CPUState *cs, enum model_tally tally)
{
	uint64_t *retired = cpu_env(cs)->amd_pmu_retired;
	bool user = tally == MODEL_USER;
	uint64_t sum = 0;

	if (!user && tally != MODEL_KERNEL)
		return qatomic_read(&pmu_of(cs)->tallies[tally]);

	for (unsigned int mode = 0; mode < NR_MODES; mode++) {
		if (!!(mode & MODE_USER) == user)
			sum += qatomic_read(&retired[mode]);
	}
	return sum;
}

static void jump(CPUState *cs, run_on_cpu_data events)
{
	pmu_jump(pmu_of(cs), events.target_ptr);
}

static void dirty(CPUState *cs, run_on_cpu_data unused)
{
	pmu_dirty(pmu_of(cs));
}

static void raise_nmi(CPUState *cs, run_on_cpu_data unused)
{
	BQL_LOCK_GUARD();
	/* The rig excuses one "unknown NMI" for each of these lines. */
	qemu_log_mask(LOG_GUEST_ERROR, "amd-pmu: foreign NMI\n");
	cpu_interrupt(cs, CPU_INTERRUPT_NMI);
}

/* Another vCPU does the work itself, at the end of its current block. */
static void act_on(CPUState *cs, run_on_cpu_func action, uint64_t argument)
{
	if (cs == current_cpu)
		action(cs, RUN_ON_CPU_TARGET_PTR(argument));
	else
		async_run_on_cpu(cs, action, RUN_ON_CPU_TARGET_PTR(argument));
}

static bool control_cpus(enum model_op op, unsigned int item, unsigned int cpu,
			 uint64_t *value)
{
	static const run_on_cpu_func actions[] = {
		[MODEL_OP_JUMP] = jump,
		[MODEL_OP_NMI] = raise_nmi,
		[MODEL_OP_DIRTY] = dirty,
	};
	uint64_t sum = 0;
	CPUState *cs;

	if (cpu != MODEL_ALL_CPUS && !qemu_get_cpu(cpu))
		return false;

	CPU_FOREACH(cs) {
		if (cpu != MODEL_ALL_CPUS && cpu != cs->cpu_index)
			continue;
		if (op == MODEL_OP_TALLY)
			sum += read_tally(cs, item);
		else
			act_on(cs, actions[op], *value);
	}
	*value = sum;
	return true;
}

static bool change_setting(enum model_setting setting, uint64_t value)
{
	/* Code that has been translated without the branch hooks would stay so. */
	if (value > model_setting_info(setting)->max || setting == MODEL_LBR)
		return false;

	BQL_LOCK_GUARD();
	qatomic_set(&pmu_settings[setting], value);
	if (setting == MODEL_TURN_US)
		turns_update();
	return true;
}

bool pmu_control(CPUState *cs, uint32_t request, uint64_t *value)
{
	enum model_op op = extract32(request, 0, 8);
	unsigned int item = extract32(request, 8, 8);
	unsigned int cpu = extract32(request, 16, 16);

	if (cpu == MODEL_THIS_CPU)
		cpu = cs->cpu_index;

	/* What has happened so far falls under the old settings and tallies. */
	pmu_settle(pmu_of(cs));
	pmu_arm(pmu_of(cs));

	switch (op) {
	case MODEL_OP_TALLY:
	case MODEL_OP_JUMP:
	case MODEL_OP_NMI:
	case MODEL_OP_DIRTY:
		return item < MODEL_NR_TALLIES &&
		       control_cpus(op, item, cpu, value);
	case MODEL_OP_GET:
		if (item >= MODEL_NR_SETTINGS)
			return false;
		*value = pmu_setting(item);
		return true;
	case MODEL_OP_SET:
		return item < MODEL_NR_SETTINGS && change_setting(item, *value);
	case MODEL_OP_RATE:
		*value = pmu_event_rate(cpu_env(cs), *value, true);
		return true;
	}
	return false;
}

static void set_property(Object *obj, Visitor *visitor, const char *name,
			 void *opaque, Error **errp)
{
	enum model_setting setting = (uintptr_t)opaque;
	char *text;

	if (!visit_type_str(visitor, name, &text, errp))
		return;
	if (model_parse_value(setting, text, &pmu_settings[setting]))
		error_setg(errp, "the PMU model's '%s' cannot be '%s'", name,
			   text);
	g_free(text);
}

static void class_init(ObjectClass *klass, void *data)
{
	for (uintptr_t i = 0; i < MODEL_NR_SETTINGS; i++)
		object_class_property_add(klass, model_setting_info(i)->name,
					  "str", NULL, set_property, NULL,
					  (void *)i);
}

static const TypeInfo types[] = {
	{
		.name = "amd-pmu",
		.parent = TYPE_DEVICE,
		.class_init = class_init,
	},
};

DEFINE_TYPES(types)
