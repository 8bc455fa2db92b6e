/* SPDX-License-Identifier: GPL-2.0 */
/* The files in debugfs; docs/debugfs.md describes them. */
#ifndef ZENPMU_DEBUGFS_H
#define ZENPMU_DEBUGFS_H

#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include <zenpmu/parent.h>

void zenpmu_debugfs_init(void);
void zenpmu_debugfs_exit(void);

/* Prints a line of `groups`, if @parent is the first of ours in a group. */
void zenpmu_groups_show(struct seq_file *m, struct zenpmu_parent *parent);

void zenpmu_knobs_create(struct dentry *dir);

#endif
