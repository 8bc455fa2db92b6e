// SPDX-License-Identifier: GPL-2.0
/*
 * With a mediated PMU, KVM loads a guest's values into the real registers at
 * each entry, and zeroes them at each exit. It takes no reservation, and we
 * would go on trusting our copies of them. The setting is exported to KVM
 * alone, but it is also a parameter of kvm_amd, which cannot change once that
 * has loaded.
 */
#include <linux/module.h>

#include <zenpmu/kvm.h>

static bool zenpmu_kvm_has_flag(const struct module *mod, const char *name)
{
	unsigned int i;

	for (i = 0; i < mod->num_kp; i++) {
		if (!strcmp(mod->kp[i].name, name))
			return mod->kp[i].ops == &param_ops_bool &&
			       *(bool *)mod->kp[i].arg;
	}
	return false;
}

bool zenpmu_kvm_mediates_pmu(void)
{
	struct kobject *kobj = kset_find_obj(THIS_MODULE->mkobj.kobj.kset,
					     "kvm_amd");
	struct module *kvm;
	bool mediates;

	if (!kobj)
		return false;
	/* An unload waits for this reference before it frees the module. */
	kvm = container_of(kobj, struct module_kobject, kobj)->mod;
	mediates = kvm && zenpmu_kvm_has_flag(kvm, "enable_mediated_pmu");
	kobject_put(kobj);
	return mediates;
}
