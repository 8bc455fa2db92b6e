// SPDX-License-Identifier: GPL-2.0
/* The processor, the hypervisor, and the kernel's rules for perf. */
#include <cpuid.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checks.h"

#define FIRST_ZEN_FAMILY	0x17
#define LEAF_VERSION		0x00000001
#define LEAF_HYPERVISOR		0x40000000
#define LEAF_EXTENDED		0x80000001
#define ECX_HYPERVISOR		(1U << 31)
#define ECX_PERFCTR_CORE	(1U << 23)

struct leaf {
	unsigned int eax, ebx, ecx, edx;
};

static struct leaf cpuid(unsigned int number)
{
	struct leaf leaf;

	__cpuid(number, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
	return leaf;
}

static char *spell(unsigned int first, unsigned int second, unsigned int third)
{
	const unsigned int words[] = { first, second, third, 0 };

	return text("%s", (const char *)words);
}

bool check_cpu(void)
{
	unsigned int id = cpuid(LEAF_VERSION).eax;
	unsigned int family = (id >> 8 & 0xf) + (id >> 20 & 0xff);
	unsigned int model = (id >> 4 & 0xf) | (id >> 12 & 0xf0);
	const char *generation = driver_attribute("caps/generation");
	struct leaf maker = cpuid(0);
	char *vendor = spell(maker.ebx, maker.edx, maker.ecx);
	char *name = text("%s, family %Xh, model %Xh", vendor, family, model);

	if (family < FIRST_ZEN_FAMILY || (strcmp(vendor, "AuthenticAMD") &&
					  strcmp(vendor, "HygonGenuine"))) {
		problem("cpu", adoption_setting() == ADOPT_NONE ?
			cure_adopt(ADOPT_SAMPLES) :
			"count with the kernel's own driver: perf stat -e cycles COMMAND",
			"%s is not an AMD Zen or Hygon CPU: zenpmu cannot count, but can keep cpu-clock's samples",
			name);
		return false;
	}
	if (!generation)
		fine("cpu", "%s", name);
	else if (!strcmp(generation, "unknown"))
		advice("cpu",
		       "give events by number: perf stat -e zenpmu/event=0xc1/ COMMAND",
		       "%s is new to this driver, so most event names are withheld",
		       name);
	else
		fine("cpu", "%s: %s, %u counters", name, generation,
		     driver_number("caps/counters"));
	return true;
}

bool is_guest(void)
{
	return cpuid(LEAF_VERSION).ecx & ECX_HYPERVISOR;
}

void check_hypervisor(const struct trial *trial)
{
	struct leaf leaf = cpuid(LEAF_HYPERVISOR);
	char *name = spell(leaf.ebx, leaf.ecx, leaf.edx);

	if (!is_guest())
		fine("hypervisor", "none");
	else if (trial->can_count || !access(PMU_DEVICES "/cpu", F_OK) ||
		 cpuid(LEAF_EXTENDED).ecx & ECX_PERFCTR_CORE)
		fine("hypervisor", "a guest of %s, which offers a PMU", name);
	else
		advice("hypervisor", CURE_GUEST,
		       "a guest of %s, which announces no PMU", name);
}

void check_paranoid(const struct trial *trial)
{
	const char *cure = "sudo sysctl kernel.perf_event_paranoid=2";
	const char *value = read_line(SYSCTL_DIR "/perf_event_paranoid");
	int level = atoi(value ?: "0");

	if (!value)
		problem("paranoid",
			"boot a kernel that has CONFIG_PERF_EVENTS=y",
			"there is no kernel.perf_event_paranoid");
	else if (level > 2 && trial->count_error == EACCES)
		problem("paranoid", cure,
			"kernel.perf_event_paranoid is %d: only root may count",
			level);
	else if (level > 2 && geteuid() && !trial->can_count)
		advice("paranoid", cure,
		       "kernel.perf_event_paranoid is %d: only root may count",
		       level);
	else
		fine("paranoid", "kernel.perf_event_paranoid is %d: %s", level,
		     level > 2 ? "only root may count" :
		     level == 2 ? "users may count their own user code" :
		     level == 1 ? "users may count their own processes" :
				  "users may count the whole host");
}

void check_rdpmc(void)
{
	const char *value = read_line(RDPMC_SETTING);

	if (!value)
		fine("rdpmc", "cpu/rdpmc is %s",
		     errno == EACCES ? "for root to read" : "absent");
	else if (!strcmp(value, "2"))
		advice("rdpmc", CURE_RDPMC,
		       "cpu/rdpmc is 2: any process can read the counters, and so other tasks' counts");
	else
		fine("rdpmc",
		     "cpu/rdpmc is %s: users cannot read zenpmu's counters",
		     value);
}
