// SPDX-License-Identifier: GPL-2.0
/*
 * What perf reads to parse zenpmu/.../. There is no cpus or cpumask file: perf
 * would take us for a second core PMU, or for an uncore one.
 *
 * Up to 6.12, perf needs an alias for zenpmu/cycles/ and else counts on cpu
 * without a word. Later ones open every PMU with such an alias for a plain
 * "-e cycles", but take a one-bit format of that name instead.
 */
#include <linux/device.h>
#include <linux/slab.h>

#include <zenpmu/attr.h>
#include <zenpmu/catalog.h>
#include <zenpmu/params.h>
#include <zenpmu/precise.h>
#include <zenpmu/sysfs.h>

#define MAX_FILES	128

/* Every file holds one line that is fixed at load. */
struct text_file {
	struct device_attribute attr;
	char text[];
};

static const struct {
	const char *name;
	u64 bits;
} fields[] = {
	{ "event",	ZENPMU_CTL_EVENT },
	{ "umask",	ZENPMU_CTL_UMASK },
	{ "edge",	ZENPMU_CTL_EDGE },
	{ "inv",	ZENPMU_CTL_INV },
	{ "cmask",	ZENPMU_CTL_CMASK },
};

enum folder { FORMAT, EVENTS, CAPS, NR_FOLDERS };

static struct attribute *files[NR_FOLDERS][MAX_FILES + 1];

static const struct attribute_group folders[NR_FOLDERS] = {
	[FORMAT] = { .name = "format", .attrs = files[FORMAT] },
	[EVENTS] = { .name = "events", .attrs = files[EVENTS] },
	[CAPS] = { .name = "caps", .attrs = files[CAPS] },
};

static const struct attribute_group *groups[] = {
	&folders[FORMAT], &folders[EVENTS], &folders[CAPS], NULL
};

static ssize_t zenpmu_sysfs_show(struct device *dev,
				 struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  container_of(attr, struct text_file, attr)->text);
}

static __printf(3, 4) bool zenpmu_sysfs_add(enum folder folder,
					    const char *name,
					    const char *format, ...)
{
	struct attribute **slot = files[folder];
	struct text_file *file;
	char text[40];
	va_list args;
	int length;

	while (*slot)
		slot++;
	if (WARN_ON_ONCE(slot == &files[folder][MAX_FILES]))
		return false;

	va_start(args, format);
	length = vscnprintf(text, sizeof(text), format, args);
	va_end(args);
	file = kzalloc(struct_size(file, text, length + 1), GFP_KERNEL);
	if (!file)
		return false;

	memcpy(file->text, text, length);
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = name;
	file->attr.attr.mode = 0444;
	file->attr.show = zenpmu_sysfs_show;
	*slot = &file->attr.attr;
	return true;
}

static bool zenpmu_sysfs_add_format(const char *name, const char *word,
				    unsigned long bits)
{
	return zenpmu_sysfs_add(FORMAT, name, "%s:%*pbl", word, BITS_PER_LONG,
				&bits);
}

static bool zenpmu_sysfs_add_event(const char *name,
				   const struct zenpmu_named_event *row)
{
	if (!row->umask)
		return zenpmu_sysfs_add(EVENTS, name, "event=0x%02x",
					row->event);
	return zenpmu_sysfs_add(EVENTS, name, "event=0x%02x,umask=0x%02x",
				row->event, row->umask);
}

static bool zenpmu_sysfs_add_generic(unsigned int i)
{
	const struct zenpmu_generic_event *generic = &zenpmu_generic_events[i];
	const struct zenpmu_named_event *row = zenpmu_catalog_find(generic->ours);

	/*
	 * Offer the name even if this CPU lacks the event, so that the open
	 * reaches us and fails with a clear error.
	 */
	if (zenpmu_names_are_formats())
		return zenpmu_sysfs_add_format(generic->name, "config1",
					       BIT(ZENPMU_GENERIC_SHIFT + i));
	return !row || zenpmu_sysfs_add_event(generic->name, row);
}

static bool zenpmu_sysfs_add_caps(void)
{
	enum zenpmu_generation generation = zenpmu_hw.generation;

	return zenpmu_sysfs_add(CAPS, "counters", "%u",
				zenpmu_hw.nr_counters) &&
	       zenpmu_sysfs_add(CAPS, "max_precise", "%u",
				zenpmu_precise_max()) &&
	       (generation == ZENPMU_UNKNOWN ?
			zenpmu_sysfs_add(CAPS, "generation", "unknown") :
			zenpmu_sysfs_add(CAPS, "generation", "zen%d",
					 generation));
}

const struct attribute_group **zenpmu_sysfs_create(void)
{
	const struct zenpmu_named_event *row;
	bool ok = zenpmu_sysfs_add_caps() &&
		  zenpmu_sysfs_add_format("steady", "config1", ZENPMU_STEADY);
	unsigned int i;

	for (i = 0; ok && i < ARRAY_SIZE(fields); i++)
		ok = zenpmu_sysfs_add_format(fields[i].name, "config",
					     fields[i].bits);
	for (i = 0; ok && zenpmu_generic_events[i].name; i++)
		ok = zenpmu_sysfs_add_generic(i);
	for (row = zenpmu_catalog; ok && row->name; row++)
		ok = !zenpmu_catalog_has(row) ||
		     zenpmu_sysfs_add_event(row->name, row);

	if (ok)
		return groups;
	zenpmu_sysfs_free();
	return NULL;
}

void zenpmu_sysfs_free(void)
{
	struct attribute **slot;
	enum folder folder;

	for (folder = 0; folder < NR_FOLDERS; folder++) {
		for (slot = files[folder]; *slot; slot++)
			kfree(container_of(*slot, struct text_file, attr.attr));
	}
}
