/* SPDX-License-Identifier: GPL-2.0 */
/* Child processes. Those that start here end with their parent. */
#ifndef TESTS_CHILD_H
#define TESTS_CHILD_H

#include <sys/types.h>

#define NOBODY		65534
#define NEIGHBOUR	(NOBODY - 1)

/* A bare fork() that cannot fail. */
pid_t xfork(void);
/* The same, but the child has none of our files and does not outlive us. */
pid_t fork_apart(void);

/* A child that runs @job and exits. */
pid_t start_child(void (*job)(void));
pid_t start_as(uid_t uid, void (*job)(void));
/* The same, waited for. It must succeed. */
void run_child(void (*job)(void));
void run_as(uid_t uid, void (*job)(void));
/* A child that spins on @cpu until stop_child(). */
pid_t start_spinner(int cpu);
/* Give up root for good. */
void become_nobody(void);

/* Returns its exit status, or 128 + the signal. */
int wait_child(pid_t pid);
void stop_child(pid_t pid);
/* Wait for a child that stops itself. */
void wait_stopped(pid_t pid);
/* Let it go on until it has stopped itself again. */
void step_child(pid_t pid);

#endif
