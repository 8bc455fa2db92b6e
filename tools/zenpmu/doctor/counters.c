// SPDX-License-Identifier: GPL-2.0
/* What the trial says: who has the counters, and whether they work. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <unistd.h>

#include "checks.h"

#define CURE_WATCHDOG_OFF	"sudo sysctl kernel.nmi_watchdog=0"
#define CURE_AUTO	"echo auto | sudo tee " MODULE_DIR "/parameters/counters"
#define CURE_READ_LOG	"sudo dmesg | grep zenpmu"
#define PERF_FILE	"anon_inode:[perf_event]"
#define USERS_SHOWN	5
#define KLOG_PREFIX	"zenpmu: "
#define KLOG_READ_ALL	3
#define KLOG_TAIL	16384

static bool watchdog_is_set(void)
{
	return line_is(SYSCTL_DIR "/nmi_watchdog", "1");
}

static bool has_opened(const struct trial *trial)
{
	return driver_is_loaded() && !trial->count_error;
}

/* A living watchdog has an event of "cpu", which keeps zenpmu from owning. */
void check_watchdog(const struct trial *trial)
{
	if (!watchdog_is_set())
		fine("watchdog", "kernel.nmi_watchdog is 0");
	else if (has_opened(trial) && !trial->borrowed)
		advice("watchdog",
		       "once no zenpmu event is open: " CURE_WATCHDOG_OFF " kernel.nmi_watchdog=1",
		       "kernel.nmi_watchdog reads 1, but the watchdog has no counter: it is dead");
	else
		fine("watchdog",
		     "kernel.nmi_watchdog is 1: the watchdog takes a counter");
}

static bool is_perf_file(const char *path)
{
	char target[sizeof(PERF_FILE) + 1] = "";

	return readlink(path, target, sizeof(target) - 1) > 0 &&
	       !strcmp(target, PERF_FILE);
}

/* /proc does not tell an event's PMU, so these are only suspects. */
static const char *perf_users(void)
{
	const char *list = "";
	int pid, last = 0, users = 0;
	glob_t files;

	if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &files))
		return list;
	for (char **path = files.gl_pathv; *path; path++) {
		pid = atoi(*path + strlen("/proc/"));
		if (pid == last || !is_perf_file(*path))
			continue;
		last = pid;
		if (users++ == USERS_SHOWN)
			return text("%s and more", list);
		list = text("%s%s%s (%d)", list,
			    *list ? ", " : "; perf events are open in ",
			    read_line(text("/proc/%d/comm", pid)) ?: "?", pid);
	}
	return list;
}

/* The driver's last line that begins so, as far as its semicolon; or NULL. */
static const char *last_logged(const char *start)
{
	char *log = must(calloc(1, KLOG_TAIL + 1)), *at = log;
	const char *wanted = text(KLOG_PREFIX "%s", start), *last = NULL;

	klogctl(KLOG_READ_ALL, log, KLOG_TAIL);
	while (at && (at = strstr(at, wanted)))
		last = strsep(&at, ";\n") + strlen(KLOG_PREFIX);
	return last;
}

/* It keeps the counters with cpu, though it need have no event open. */
static const char *heir_to_rdpmc(void)
{
	const char *said = last_logged("process ");
	int pid;

	if (!said || sscanf(said, "process %d", &pid) != 1 ||
	    access(text("/proc/%d", pid), F_OK))
		return "";
	return text("; dmesg last said that %s", said);
}

static const char *holder(void)
{
	const char *hint = "";

	if (watchdog_is_set())
		hint = " (kernel.nmi_watchdog is 1)";
	else if (access(RDPMC_SETTING, R_OK))
		hint = " (or a process has RDPMC, which only root can tell)";
	return text("cpu holds the counters%s%s%s", hint, perf_users(),
		    heir_to_rdpmc());
}

static void advise_on_borrowing(const char *setting)
{
	const char *cure = "end what uses the cpu PMU, such as a perf or a KVM guest";
	bool all_have_rdpmc = line_is(RDPMC_SETTING, "2");

	if (all_have_rdpmc)
		cure = CURE_RDPMC;
	else if (watchdog_is_set())
		cure = CURE_WATCHDOG_OFF;
	advice("mode", cure,
	       "borrow (counters=%s), with no sharing or error bars: %s",
	       setting, all_have_rdpmc ? "cpu/rdpmc is 2" : holder());
}

void check_mode(const struct trial *trial)
{
	const char *setting = driver_parameter("counters") ?: "?";

	if (trial->count_error == EBUSY && !strcmp(setting, "borrow"))
		problem("mode", CURE_AUTO,
			"counters=borrow, but there is no cpu driver to borrow from");
	else if (trial->count_error == EBUSY)
		problem("mode", CURE_AUTO,
			"counters=%s forbids borrowing, and %s",
			setting, holder());
	else if (!has_opened(trial))
		return;
	else if (!trial->borrowed)
		fine("mode",
		     "own (counters=%s): zenpmu gets all the counters%s",
		     setting, perf_users());
	else if (!strcmp(setting, "borrow"))
		fine("mode",
		     "borrow (counters=borrow): zenpmu leaves the counters to cpu");
	else
		advise_on_borrowing(setting);
}

/* The driver gives its reason for a refusal in the kernel's log. */
static const char *refusal(int error)
{
	return last_logged("the PMU is refused") ?: strerror(error);
}

static const char *cure_hardware(void)
{
	return is_guest() ? CURE_GUEST : CURE_READ_LOG;
}

void check_counting(const struct trial *trial)
{
	int error = trial->count_error;

	if (error == EACCES || error == EPERM)
		problem("count",
			"sudo zenpmu doctor; in a container, add --cap-add PERFMON",
			"this user may not open an event: %s", strerror(error));
	else if (error == EBUSY)
		problem("count", CURE_AUTO, "the counters are busy");
	else if (error)
		problem("count", cure_hardware(), "no event opens: %s",
			refusal(error));
	else if (!trial->got_counter)
		problem("count",
			"end one of the users that 'sudo zenpmu status' lists",
			"pinned or exclusive events leave no counter free");
	else if (!trial->can_count)
		problem("count", cure_hardware(),
			"a loop of %d instructions is counted as %ju",
			LOOP_INSTRUCTIONS, trial->counted);
	else
		fine("count", "a loop of %d instructions is counted as %ju",
		     LOOP_INSTRUCTIONS, trial->counted);
}

void check_sampling(const struct trial *trial)
{
	char *outcome = text("that loop gives %ju samples, of %d due",
			     trial->samples, LOOP_INSTRUCTIONS / LOOP_PERIOD);
	int error = trial->sample_error;

	if (error == EPERM)
		advice("sample", "sudo sysctl kernel.perf_event_mlock_kb=8192",
		       "this user may map no more rings");
	else if (error)
		advice("sample", cure_hardware(), "no sampler opens: %s",
		       refusal(error));
	else if (!trial->can_sample)
		advice("sample",
		       "see 'throttled' and 'dropped' in: sudo zenpmu status",
		       "%s", outcome);
	else
		fine("sample", "%s", outcome);
}
