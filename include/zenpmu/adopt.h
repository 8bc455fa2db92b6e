/* SPDX-License-Identifier: GPL-2.0 */
/* Adoption: serving the events of clients that do not name zenpmu. May sleep. */
#ifndef ZENPMU_ADOPT_H
#define ZENPMU_ADOPT_H

#include <linux/init.h>
#include <linux/seq_file.h>

/*
 * Before our PMU is registered, if it will be: that is while no event of ours
 * can keep the counters from the in-tree driver.
 */
void __init zenpmu_adopt_prepare(void);

/* Last in loading, and before our PMU goes. If no hook can be set, adopt is none. */
void __init zenpmu_adopt_init(void);
void zenpmu_adopt_exit(void);

/* Prints the `hooks` file. */
void zenpmu_adopt_show_hooks(struct seq_file *m);

#endif
