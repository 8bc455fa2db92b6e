// SPDX-License-Identifier: GPL-2.0
/*
 * A fork copies the RDPMC grant with the mm, then stores the child's pidfd, and
 * only then lists the child. A userfaultfd keeps it at that store, while the
 * parent gives up the cpu event that the grant came from.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/ring.h"

struct stalled_fork {
	pthread_t thread;
	int *pidfd;
	int faults;
	int status;
};

static void *fork_and_rdpmc(void *argument)
{
	struct stalled_fork *stalled = argument;
	pid_t child = syscall(SYS_clone, CLONE_PIDFD | CLONE_FILES | SIGCHLD, 0,
			      stalled->pidfd, 0, 0);

	if (child < 0)
		err(1, "clone");
	if (!child) {
		/* A fault ends it with the signal's number, and is not logged. */
		signal(SIGSEGV, _exit);
		asm volatile("rdpmc" : : "c" (0) : "eax", "edx");
		_exit(0);
	}
	stalled->status = wait_child(child);
	close(*stalled->pidfd);
	return NULL;
}

static void stall_fork(struct stalled_fork *stalled)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register missing = {
		.range = { (uintptr_t)page, getpagesize() },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	struct uffd_msg fault;

	stalled->pidfd = page;
	stalled->faults = syscall(SYS_userfaultfd, O_CLOEXEC);
	if (ioctl(stalled->faults, UFFDIO_API, &api) ||
	    ioctl(stalled->faults, UFFDIO_REGISTER, &missing))
		err(1, "userfaultfd");
	if (pthread_create(&stalled->thread, NULL, fork_and_rdpmc, stalled) ||
	    read(stalled->faults, &fault, sizeof(fault)) < 0)
		errx(1, "cannot stall a fork");
}

/* Returns how the child ended. */
static int finish_fork(struct stalled_fork *stalled)
{
	close(stalled->faults);
	pthread_join(stalled->thread, NULL);
	return stalled->status;
}

/* Afterwards only the unlisted child has the grant, and cpu has no event. */
static void stall_heir(struct stalled_fork *stalled)
{
	struct perf_event_attr attr = counting_attr("cpu", EV_INSTRUCTIONS);
	int fd = event_open(&attr, 0, -1, -1);
	struct ring *ring = ring_map(fd, 0);

	stall_fork(stalled);
	ring_unmap(ring);
	close(fd);
}

int main(void)
{
	struct stalled_fork stalled;
	int fd;

	stall_heir(&stalled);
	fd = event_start(user_attr(EV_INSTRUCTIONS), -1, 0);
	check_eq(hardware_counters(), live("reserved"),
		 "zenpmu takes the counters in mid-fork");
	check_eq(SIGSEGV, finish_fork(&stalled), "the child has no RDPMC");
	close(fd);

	stall_heir(&stalled);
	check_eq(0, finish_fork(&stalled),
		 "once zenpmu has let go, a child inherits it as before");
	return check_status();
}
