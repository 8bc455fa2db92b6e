// SPDX-License-Identifier: GPL-2.0
/* The files under test/. Write "ID [VALUE]"; read lines of "ID VALUE ACKS". */
#include <linux/slab.h>
#include <linux/string.h>

#include <zenpmu/debugfs.h>
#include <zenpmu/drain.h>
#include <zenpmu/knob_sched.h>
#include <zenpmu/pmu.h>

#define MAX_REQUEST	128

struct knob_file {
	const char *name;
	int max;
	bool for_samplers;
	bool reschedules;	/* it acts when the group is added */
};

static struct knob_file knob_files[ZENPMU_NR_KNOBS] = {
	[ZENPMU_HOLD_RESIDENT]	  = { "hold_resident", 1, false, true },
	[ZENPMU_HOLD_EVICTED]	  = { "hold_evicted", 1, false, true },
	[ZENPMU_FAIL_START_AFTER] = { "fail_start_after", INT_MAX, false, true },
	[ZENPMU_PAUSE_DRAIN]	  = { "pause_drain", 1, true, false },
	/* All are injected at once, with interrupts off. */
	[ZENPMU_INJECT_SAMPLE]	  = { "inject_sample", 1024, true, false },
	[ZENPMU_FAIL_EMIT]	  = { "fail_emit", INT_MAX, true, false },
};

static int zenpmu_knobs_show(struct seq_file *m, void *unused)
{
	const struct knob_file *file = m->private;
	struct zenpmu_parent *parent;
	unsigned long id;

	mutex_lock(&zenpmu_parents_lock);
	xa_for_each(&zenpmu_parents, id, parent) {
		struct zenpmu_knob *knob = &parent->knob[file - knob_files];

		if (parent->event && knob->written)
			seq_printf(m, "%lu %d %u\n", id, knob->value,
				   atomic_read(&knob->acks));
	}
	mutex_unlock(&zenpmu_parents_lock);
	return 0;
}

static int zenpmu_knobs_parse(char *text, unsigned long *id,
			      unsigned int *value)
{
	char *rest = strim(text);
	char *word = strsep(&rest, " \t");

	*value = 1;
	if (kstrtoul(word, 10, id) ||
	    (rest && kstrtouint(skip_spaces(rest), 10, value)))
		return -EINVAL;
	return 0;
}

static void zenpmu_knobs_set(struct zenpmu_parent *parent,
			     enum zenpmu_knob_id id, int value)
{
	struct zenpmu_knob *knob = &parent->knob[id];

	/* Lifted meanwhile, or the old value could act on the new count. */
	WRITE_ONCE(knob->value, 0);
	atomic_set(&knob->acks, id == ZENPMU_PAUSE_DRAIN && value);
	WRITE_ONCE(knob->value, value);
	knob->written = true;
	if (id == ZENPMU_INJECT_SAMPLE)
		zenpmu_knob_sched_inject(parent);
	if (id == ZENPMU_PAUSE_DRAIN && parent->stream)
		zenpmu_stream_pause_changed(parent->stream);
}

static int zenpmu_knobs_apply(const struct knob_file *file, unsigned long id,
			      int value)
{
	struct zenpmu_parent *parent;
	int err = 0, cpu = -1;

	mutex_lock(&zenpmu_parents_lock);
	parent = xa_load(&zenpmu_parents, id);
	if (!parent || !parent->event) {
		err = -ENOENT;
	} else if (file->for_samplers && !parent->sampling) {
		err = -EINVAL;
	} else if (file->reschedules && !zenpmu_parent_is_own(parent)) {
		err = -EOPNOTSUPP;
	} else {
		zenpmu_knobs_set(parent, file - knob_files, value);
		cpu = parent->cpu;
	}
	mutex_unlock(&zenpmu_parents_lock);

	if (err || !file->reschedules)
		return err;
	return zenpmu_knob_sched_reschedule(&zenpmu_pmu, cpu);
}

static ssize_t zenpmu_knobs_write(struct file *filp, const char __user *buf,
				  size_t count, loff_t *pos)
{
	const struct knob_file *file = file_inode(filp)->i_private;
	unsigned int value;
	unsigned long id;
	char *text;
	int err;

	if (count > MAX_REQUEST)
		return -EINVAL;
	text = memdup_user_nul(buf, count);
	if (IS_ERR(text))
		return PTR_ERR(text);

	if (strlen(text) != count || zenpmu_knobs_parse(text, &id, &value) ||
	    value > file->max)
		err = -EINVAL;
	else
		err = zenpmu_knobs_apply(file, id, value);
	kfree(text);
	return err ?: count;
}

static int zenpmu_knobs_open(struct inode *inode, struct file *filp)
{
	return single_open(filp, zenpmu_knobs_show, inode->i_private);
}

static const struct file_operations knob_fops = {
	.owner = THIS_MODULE,
	.open = zenpmu_knobs_open,
	.read = seq_read,
	.write = zenpmu_knobs_write,
	.llseek = seq_lseek,
	.release = single_release,
};

void zenpmu_knobs_create(struct dentry *dir)
{
	unsigned int i;

	for (i = 0; i < ZENPMU_NR_KNOBS; i++)
		debugfs_create_file(knob_files[i].name, 0600, dir,
				    &knob_files[i], &knob_fops);
}
