// SPDX-License-Identifier: GPL-2.0
/* The books as files. Mode 0400 and no ioctl or mmap, so lockdown allows them. */
#include <zenpmu/counter.h>
#include <zenpmu/debugfs.h>
#include <zenpmu/params.h>
#include <zenpmu/watch.h>

static struct dentry *root;

static int ledger_show(struct seq_file *m, void *unused)
{
	struct zenpmu_ledger total = {};
	enum zenpmu_line line;

	zenpmu_family_sum_all(&total);
	for (line = 0; line < ZENPMU_NR_LINES; line++)
		seq_printf(m, "%s %llu\n", zenpmu_line_names[line],
			   zenpmu_booked(&total, line));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(ledger);

static int live_show(struct seq_file *m, void *unused)
{
	enum zenpmu_held what;

	for (what = 0; what < ZENPMU_NR_HELD; what++)
		seq_printf(m, "%s %ld\n", zenpmu_held_names[what],
			   atomic_long_read(&zenpmu_live[what]));
	seq_printf(m, "counters %lu\n", zenpmu_counter_total());
	seq_printf(m, "watches %lu\n", zenpmu_watch_total());
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(live);

/* The position is a perf id, so no line is missed or repeated between reads. */
static void *family_at(loff_t *pos)
{
	unsigned long id = *pos;
	void *family = xa_find(&zenpmu_families, &id, ULONG_MAX, XA_PRESENT);

	if (family)
		*pos = id;
	return family;
}

static void *families_start(struct seq_file *m, loff_t *pos)
{
	mutex_lock(&zenpmu_families_lock);
	return family_at(pos);
}

static void *families_next(struct seq_file *m, void *family, loff_t *pos)
{
	++*pos;
	return family_at(pos);
}

static void families_stop(struct seq_file *m, void *family)
{
	mutex_unlock(&zenpmu_families_lock);
}

static void show_slices(struct seq_file *m, struct zenpmu_family *family)
{
	struct zenpmu_moments total = {};

	zenpmu_family_sum_slices(family, &total);
	seq_printf(m, " slices=%llu rate_variance_ppb=%llu longest_gap_ns=%llu",
		   total.slices, zenpmu_moments_variance(&total),
		   total.longest_gap);
}

static int events_show(struct seq_file *m, void *entry)
{
	struct zenpmu_family *family = entry;
	struct zenpmu_ledger total = {};
	enum zenpmu_line line;

	seq_printf(m, "id=%llu state=%s mode=%s cpu=%d pid=%d config=0x%llx sampling=%d",
		   family->id, family->parent ? "open" : "closed",
		   family->borrowed ? "borrow" : "own", family->cpu,
		   family->pid, family->config, family->sampling);
	zenpmu_family_sum(family, &total);
	for (line = 0; line < ZENPMU_NR_LINES; line++)
		seq_printf(m, " %s=%llu", zenpmu_line_names[line],
			   zenpmu_booked(&total, line));
	show_slices(m, family);
	seq_putc(m, '\n');
	return 0;
}

static const struct seq_operations events_sops = {
	.start = families_start,
	.next = families_next,
	.stop = families_stop,
	.show = events_show,
};
DEFINE_SEQ_ATTRIBUTE(events);

static int groups_show(struct seq_file *m, void *family)
{
	zenpmu_groups_show(m, family);
	return 0;
}

static const struct seq_operations groups_sops = {
	.start = families_start,
	.next = families_next,
	.stop = families_stop,
	.show = groups_show,
};
DEFINE_SEQ_ATTRIBUTE(groups);

void zenpmu_debugfs_init(void)
{
	root = debugfs_create_dir("zenpmu", NULL);
	debugfs_create_file("ledger", 0400, root, NULL, &ledger_fops);
	debugfs_create_file("live", 0400, root, NULL, &live_fops);
	debugfs_create_file("events", 0400, root, NULL, &events_fops);
	debugfs_create_file("groups", 0400, root, NULL, &groups_fops);
	if (zenpmu_params.test_knobs)
		zenpmu_knobs_create(debugfs_create_dir("test", root));
}

void zenpmu_debugfs_exit(void)
{
	debugfs_remove(root);
}
