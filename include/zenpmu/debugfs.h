/* SPDX-License-Identifier: GPL-2.0 */
/* The files in debugfs; docs/debugfs.md describes them. */
#ifndef ZENPMU_DEBUGFS_H
#define ZENPMU_DEBUGFS_H

#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include <zenpmu/parent.h>

void zenpmu_debugfs_init(void);
void zenpmu_debugfs_exit(void);

/* Ends a line. A user chose the name: keep it one word of printable ASCII. */
static inline void zenpmu_debugfs_show_comm(struct seq_file *m, const char *comm)
{
	seq_puts(m, " comm=");
	seq_escape_str(m, comm, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
	seq_putc(m, '\n');
}

int zenpmu_holders_show(struct seq_file *m, void *unused);

/* Prints a line of `groups`, if @parent is the first of ours in a group. */
void zenpmu_groups_show(struct seq_file *m, struct zenpmu_parent *parent);

void zenpmu_knobs_create(struct dentry *dir);

#endif
