// SPDX-License-Identifier: GPL-2.0
/*
 * Validation. EINVAL is for what is malformed or can never fit, EOPNOTSUPP for
 * what this driver cannot honour, ENOENT for an event that this CPU lacks.
 */
#include <asm/perf_regs.h>

#include <zenpmu/catalog.h>
#include <zenpmu/config.h>
#include <zenpmu/generic.h>
#include <zenpmu/params.h>
#include <zenpmu/parent.h>

/* Clients of "cpu" may pass whole control values, and it ignores these bits. */
#define SET_BY_ATTR	(ZENPMU_CTL_USR | ZENPMU_CTL_OS | ZENPMU_CTL_INT | \
			 ZENPMU_CTL_EN | ZENPMU_CTL_SVM_BITS)

/*
 * At exec, many kernels take a remove_on_exec leader out of its context without
 * dissolving its group. The core finds members only through their leader, so
 * one that stays never gets its del, and is freed while its counter still runs
 * and interrupts. Stable kernels have the fix in static functions, where no
 * probe can see it, so such a member is refused on all of them. That goes for
 * a borrowed counter too, whose overflows would reach us after destroy.
 */
static bool zenpmu_config_outstays_leader(const struct perf_event *event)
{
	return event->group_leader->attr.remove_on_exec &&
	       !event->attr.remove_on_exec;
}

bool zenpmu_config_needs_cpu(struct perf_event *event)
{
	return has_branch_stack(event) ||
	       (event->attr.sigtrap && !ZENPMU_REACHES_CORE_OVERFLOW);
}

/* This covers config3, and whatever later kernels add. */
static bool zenpmu_config_has_unknown_fields(const struct perf_event_attr *attr)
{
	size_t known = offsetofend(struct perf_event_attr, sig_data);

	return memchr_inv((const char *)attr + known, 0, sizeof(*attr) - known);
}

/* Event 0xfff would merge the counter with somebody else's. */
static bool zenpmu_config_is_merge(u64 config)
{
	return (config & ZENPMU_CTL_EVENT) == ZENPMU_CTL_EVENT;
}

static int zenpmu_config_check_features(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* A task is never the idle task, but a CPU's counter cannot tell. */
	if (attr->exclude_idle && !(event->attach_state & PERF_ATTACH_TASK))
		return -EOPNOTSUPP;
	if (attr->config2 || zenpmu_config_has_unknown_fields(attr))
		return -EINVAL;
	return zenpmu_config_outstays_leader(event) ? -EINVAL : 0;
}

bool zenpmu_config_has_vector_regs(const struct perf_event_attr *attr)
{
	return (attr->sample_regs_user | attr->sample_regs_intr) &
	       PERF_REG_EXTENDED_MASK;
}

int zenpmu_config_check_taken(struct perf_event *event, u64 config)
{
	if (event->attr.precise_ip || zenpmu_config_needs_cpu(event) ||
	    zenpmu_config_has_unknown_fields(&event->attr) ||
	    zenpmu_config_outstays_leader(event) ||
	    zenpmu_config_is_merge(config))
		return -EOPNOTSUPP;
	return zenpmu_config_has_vector_regs(&event->attr) ? -EINVAL : 0;
}

/* A generic name that came as a format term: one bit, and no code beside it. */
static int zenpmu_config_decode_generic(u64 bits, u64 *config)
{
	const struct zenpmu_generic_event *generic = zenpmu_generic_events;
	const struct zenpmu_named_event *row;

	if (!zenpmu_names_are_formats() || !is_power_of_2(bits) ||
	    *config & (ZENPMU_CTL_EVENT | ZENPMU_CTL_UMASK))
		return -EINVAL;
	for (; generic->name && bits > 1; bits >>= 1)
		generic++;
	if (!generic->name)
		return -EINVAL;

	row = zenpmu_catalog_find(generic->ours);
	if (!row)
		return -ENOENT;
	*config |= zenpmu_catalog_config(row);
	return 0;
}

int zenpmu_config_decode(struct perf_event *event, u64 *config)
{
	u64 generic = event->attr.config1 >> ZENPMU_GENERIC_SHIFT;
	int err = zenpmu_config_check_features(event);

	if (err)
		return err;
	if (zenpmu_generic_serves(&event->attr))
		return generic ? -EINVAL :
				 zenpmu_generic_decode(&event->attr, config);

	*config = event->attr.config;
	if (zenpmu_params.primary)
		*config &= ~SET_BY_ATTR;
	if (*config & ~ZENPMU_CONFIG_BITS || zenpmu_config_is_merge(*config))
		return -EINVAL;
	return generic ? zenpmu_config_decode_generic(generic, config) : 0;
}

u64 zenpmu_config_ctl(struct perf_event *event, u64 config)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 ctl = config | ZENPMU_CTL_EN;

	if (is_sampling_event(event))
		ctl |= ZENPMU_CTL_INT;
	/* Both SVM bits together would mean "always", not "never". */
	if (attr->exclude_host && attr->exclude_guest)
		return ctl;

	if (!attr->exclude_user)
		ctl |= ZENPMU_CTL_USR;
	if (!attr->exclude_kernel)
		ctl |= ZENPMU_CTL_OS;
	if (attr->exclude_host)
		ctl |= ZENPMU_CTL_GUEST_ONLY;
	if (attr->exclude_guest)
		ctl |= ZENPMU_CTL_HOST_ONLY;
	return ctl;
}

struct demand {
	u64 key[ZENPMU_MAX_COUNTERS];
	unsigned int keys, counters;
};

/* Returns whether the counters still suffice. Equal counting events share. */
static bool zenpmu_config_add_demand(struct demand *demand,
				     struct perf_event *event)
{
	u64 key = event->hw.config;
	unsigned int i;

	for (i = 0; !is_sampling_event(event) && i < demand->keys; i++) {
		if (demand->key[i] == key)
			return true;
	}
	demand->counters += zenpmu_regs_is_pair(key) ? 2 : 1;
	if (demand->counters > READ_ONCE(zenpmu_hw.nr_usable))
		return false;
	demand->key[demand->keys++] = key;
	return true;
}

int zenpmu_config_check_group(struct perf_event *event)
{
	struct perf_event *member = event->group_leader;
	struct demand demand = {};

	if (!zenpmu_config_add_demand(&demand, event))
		return -EINVAL;
	if (member == event)
		return 0;

	/* Disabled members count too: they may be enabled at any time. */
	for (; member; member = zenpmu_next_in_group(member)) {
		if (member->pmu == event->pmu ?
			    !zenpmu_config_add_demand(&demand, member) :
			    !is_software_event(member))
			return -EINVAL;
	}
	return 0;
}
