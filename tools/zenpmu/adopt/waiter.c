// SPDX-License-Identifier: GPL-2.0
/*
 * The module never changes a sysctl, and the watchdog never closes its events.
 * So nothing but a process can finish a move that had to wait.
 *
 * Two record locks on one file keep order. They end with their process, and
 * tell its pid, so neither can go stale.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "move.h"
#include "waiter.h"

#define LOCK_FILE	"/run/zenpmu-adopt.lock"
#define POLL_S		2
#define RETRY_MAX_S	3600

/* The bytes that are locked: by whoever changes something, and by the waiter. */
enum lock { TURN, PRESENCE };

static int lock_file = -1;

static struct flock range(enum lock which, short type)
{
	return (struct flock){ .l_type = type, .l_start = which, .l_len = 1 };
}

static void set_lock(enum lock which, short type)
{
	struct flock lock = range(which, type);

	if (fcntl(lock_file, F_SETLKW, &lock))
		fail("cannot lock " LOCK_FILE ": %m");
}

pid_t waiter_find(void)
{
	struct flock lock = range(PRESENCE, F_WRLCK);

	if (lock_file < 0)
		lock_file = open(LOCK_FILE, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	if (fcntl(lock_file, F_GETLK, &lock) || lock.l_type == F_UNLCK)
		return 0;
	return MAX(lock.l_pid, 0);
}

/* For root alone: whoever can open the file can hold a lock on it. */
void waiter_take_turn(void)
{
	int fd = open(LOCK_FILE, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);

	/* Above the standard streams, even if the caller has closed those. */
	if (fd >= 0)
		lock_file = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (lock_file < 0)
		fail("cannot open " LOCK_FILE ": %m");
	close(fd);
	set_lock(TURN, F_WRLCK);
}

/* It is not its turn, so it cannot be halfway through a restart. */
void waiter_dismiss(void)
{
	pid_t pid = waiter_find();

	if (!pid || kill(pid, SIGKILL))
		return;
	set_lock(PRESENCE, F_WRLCK);
	set_lock(PRESENCE, F_UNLCK);
}

/*
 * A restart can fail for an event that the driver does not list. Each one
 * leaves the host unwatched for a moment, so they become ever rarer.
 */
struct retry {
	unsigned int after_s, waited_s;
};

/* Returns whether it has to be tried again. */
static bool try_move(struct retry *retry)
{
	struct adoption now;
	bool must_wait;

	retry->waited_s += POLL_S;
	if (retry->waited_s < retry->after_s)
		return true;
	retry->after_s = MIN(2 * retry->after_s, RETRY_MAX_S);
	retry->waited_s = 0;

	adoption_survey(&now);
	move_watchdog(&now);
	must_wait = move_must_wait(&now);
	adoption_forget(&now);
	return must_wait;
}

/* Returns whether there is still something to wait for. */
static bool look(enum adopt setting, struct retry *retry)
{
	bool is_wanted, is_blocked;
	struct adoption now;

	adoption_read(&now);
	is_blocked = move_is_blocked(&now);
	is_wanted = now.events && now.setting == setting &&
		    now.watchdog != WATCHDOG_OFF &&
		    (!is_blocked || move_is_due(&now));
	adoption_forget(&now);
	return is_wanted && (is_blocked || try_move(retry));
}

static _Noreturn void wait_and_move(enum adopt setting)
{
	struct retry retry = { .after_s = POLL_S };

	for (;;) {
		sleep(POLL_S);
		set_lock(TURN, F_WRLCK);
		if (!look(setting, &retry))
			_exit(0);
		set_lock(TURN, F_UNLCK);
	}
}

static void leave_session(void)
{
	sigset_t none;

	setsid();
	prctl(PR_SET_NAME, "zenpmu-waiter");
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGTERM, SIG_DFL);
	if (chdir("/"))
		_exit(STATUS_FAILED);
}

/* An inherited one could be a pipe that someone reads, or a perf event. */
static void close_descriptors(void)
{
	close_range(0, lock_file - 1, 0);
	close_range(lock_file + 1, ~0U, 0);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		open("/dev/null", O_RDWR);
}

/* The pipe closes once the child holds its lock, and nothing else of ours. */
pid_t waiter_start(enum adopt setting)
{
	struct flock presence = range(PRESENCE, F_WRLCK);
	int ready[2];
	pid_t pid;
	char byte;

	if (pipe(ready))
		fail("cannot start the waiter: %m");
	pid = fork();
	if (pid < 0)
		fail("cannot start the waiter: %m");
	if (!pid) {
		leave_session();
		if (fcntl(lock_file, F_SETLK, &presence))
			_exit(STATUS_FAILED);
		close_descriptors();
		wait_and_move(setting);
	}
	close(ready[1]);
	if (read(ready[0], &byte, 1))
		fail("cannot start the waiter: %m");
	close(ready[0]);
	return waiter_find();
}
