// SPDX-License-Identifier: GPL-2.0
/* The statistics. With mode 0400 and no ioctl or mmap, lockdown allows them. */
#include <zenpmu/adopt.h>
#include <zenpmu/compat.h>
#include <zenpmu/counter.h>
#include <zenpmu/debugfs.h>
#include <zenpmu/params.h>
#include <zenpmu/watch.h>

static struct dentry *root;

static int zenpmu_debugfs_ledger_show(struct seq_file *m, void *unused)
{
	struct zenpmu_ledger total = {};
	enum zenpmu_line line;

	zenpmu_parent_sum_all(&total);
	for (line = 0; line < ZENPMU_NR_LINES; line++)
		seq_printf(m, "%s %llu\n", zenpmu_line_names[line],
			   zenpmu_ledger_read(&total, line));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(zenpmu_debugfs_ledger);

static int zenpmu_debugfs_live_show(struct seq_file *m, void *unused)
{
	enum zenpmu_live_id what;

	for (what = 0; what < ZENPMU_NR_LIVE; what++)
		seq_printf(m, "%s %ld\n", zenpmu_live_names[what],
			   atomic_long_read(&zenpmu_live[what]));
	seq_printf(m, "counters %lu\n", zenpmu_counter_total());
	seq_printf(m, "watches %lu\n", zenpmu_watch_total());
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(zenpmu_debugfs_live);

/* The position is a perf id, so no line is missed or repeated between reads. */
static void *zenpmu_debugfs_parent_at(loff_t *pos)
{
	unsigned long id = *pos;
	void *parent = xa_find(&zenpmu_parents, &id, ULONG_MAX, XA_PRESENT);

	if (parent)
		*pos = id;
	return parent;
}

static void *zenpmu_debugfs_seq_start(struct seq_file *m, loff_t *pos)
{
	mutex_lock(&zenpmu_parents_lock);
	return zenpmu_debugfs_parent_at(pos);
}

static void *zenpmu_debugfs_seq_next(struct seq_file *m, void *parent,
				     loff_t *pos)
{
	++*pos;
	return zenpmu_debugfs_parent_at(pos);
}

static void zenpmu_debugfs_seq_stop(struct seq_file *m, void *parent)
{
	mutex_unlock(&zenpmu_parents_lock);
}

/* A borrowed event gets its count at close, and may give some away before. */
static u64 zenpmu_debugfs_figure(const struct zenpmu_ledger *ledger,
				 enum zenpmu_line line)
{
	s64 figure = zenpmu_ledger_read(ledger, line);

	return line == ZENPMU_COUNTED ? max(figure, 0LL) : figure;
}

static void zenpmu_debugfs_show_wide(struct seq_file *m, __uint128_t number)
{
	if (number >> 64)
		seq_printf(m, ",%llx%016llx", (u64)(number >> 64), (u64)number);
	else
		seq_printf(m, ",%llx", (u64)number);
}

static void zenpmu_debugfs_show_slices(struct seq_file *m,
				       struct zenpmu_parent *parent)
{
	struct zenpmu_slice_sums total = {};

	zenpmu_parent_sum_slices(parent, &total);
	seq_printf(m, " slices=%llu rate_variance_ppb=%llu longest_gap_ns=%llu",
		   total.slices, zenpmu_slice_sums_variance(&total),
		   total.longest_gap);
	seq_printf(m, " slice_sums=%llx,%llx", total.events, total.time);
	zenpmu_debugfs_show_wide(m, total.events_squared);
	zenpmu_debugfs_show_wide(m, total.events_by_time);
	zenpmu_debugfs_show_wide(m, total.time_squared);
}

static void zenpmu_debugfs_show_timeline(struct seq_file *m, const char *name,
					 struct zenpmu_timeline line)
{
	if (line.bits && line.shift < 64)
		seq_printf(m, " %s=%llu,%llu,0x%llx", name, line.first << line.shift,
			   1ULL << line.shift, line.bits);
}

static void zenpmu_debugfs_show_stream(struct seq_file *m,
				       const struct zenpmu_stream_stats *stats)
{
	seq_printf(m, " ring_bytes=%llu stall_bytes=%llu stall_memory=%llu merge_causes=%u",
		   READ_ONCE(stats->ring_bytes), READ_ONCE(stats->stall_bytes),
		   READ_ONCE(stats->stall_memory), READ_ONCE(stats->merge_causes));
	seq_printf(m, " first_sample_time=%llu last_sample_time=%llu",
		   READ_ONCE(stats->first_sample_time),
		   READ_ONCE(stats->last_sample_time));
	zenpmu_debugfs_show_timeline(m, "replayed_at", stats->replayed_at);
	zenpmu_debugfs_show_timeline(m, "merged_at", stats->merged_at);
	zenpmu_debugfs_show_timeline(m, "lost_at", stats->lost_at);
}

static int zenpmu_debugfs_events_show(struct seq_file *m, void *entry)
{
	static const char * const modes[] = {
		[ZENPMU_MODE_OWN] = "own",
		[ZENPMU_MODE_BORROW] = "borrow",
		[ZENPMU_MODE_ADOPT] = "adopt",
	};
	struct zenpmu_parent *parent = entry;
	struct zenpmu_ledger total = {};
	enum zenpmu_line line;

	seq_printf(m, "id=%llu state=%s mode=%s cpu=%d pid=%d config=0x%llx sampling=%d",
		   parent->id, parent->event ? "open" : "closed",
		   modes[parent->origin.mode], parent->cpu, parent->pid,
		   parent->origin.config, parent->sampling);
	zenpmu_parent_sum(parent, &total);
	for (line = 0; line < ZENPMU_NR_LINES; line++)
		seq_printf(m, " %s=%llu", zenpmu_line_names[line],
			   zenpmu_debugfs_figure(&total, line));
	zenpmu_debugfs_show_slices(m, parent);
	zenpmu_debugfs_show_stream(m, &parent->stream_stats);
	seq_printf(m, " pmu=%s kernel=%d\n", parent->origin.pmu,
		   parent->event && zenpmu_is_kernel_event(parent->event));
	return 0;
}

static const struct seq_operations zenpmu_debugfs_events_sops = {
	.start = zenpmu_debugfs_seq_start,
	.next = zenpmu_debugfs_seq_next,
	.stop = zenpmu_debugfs_seq_stop,
	.show = zenpmu_debugfs_events_show,
};
DEFINE_SEQ_ATTRIBUTE(zenpmu_debugfs_events);

static int zenpmu_debugfs_groups_show(struct seq_file *m, void *parent)
{
	zenpmu_groups_show(m, parent);
	return 0;
}

static const struct seq_operations zenpmu_debugfs_groups_sops = {
	.start = zenpmu_debugfs_seq_start,
	.next = zenpmu_debugfs_seq_next,
	.stop = zenpmu_debugfs_seq_stop,
	.show = zenpmu_debugfs_groups_show,
};
DEFINE_SEQ_ATTRIBUTE(zenpmu_debugfs_groups);

static int zenpmu_debugfs_hooks_show(struct seq_file *m, void *unused)
{
	zenpmu_adopt_show_hooks(m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(zenpmu_debugfs_hooks);

DEFINE_SHOW_ATTRIBUTE(zenpmu_holders);

void zenpmu_debugfs_init(void)
{
	root = debugfs_create_dir("zenpmu", NULL);
	debugfs_create_file("ledger", 0400, root, NULL,
			    &zenpmu_debugfs_ledger_fops);
	debugfs_create_file("live", 0400, root, NULL,
			    &zenpmu_debugfs_live_fops);
	debugfs_create_file("events", 0400, root, NULL,
			    &zenpmu_debugfs_events_fops);
	debugfs_create_file("groups", 0400, root, NULL,
			    &zenpmu_debugfs_groups_fops);
	debugfs_create_file("hooks", 0400, root, NULL,
			    &zenpmu_debugfs_hooks_fops);
	debugfs_create_file("holders", 0400, root, NULL, &zenpmu_holders_fops);
	if (zenpmu_params.test_knobs)
		zenpmu_knobs_create(debugfs_create_dir("test", root));
}

void zenpmu_debugfs_exit(void)
{
	debugfs_remove(root);
}
