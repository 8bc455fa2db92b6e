// SPDX-License-Identifier: GPL-2.0
/* What the trial says: who has the counters, and whether they work. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/kernel_log.h"
#include "checks.h"

#define CURE_AUTO	"echo auto | sudo tee " MODULE_DIR "/parameters/counters"
#define PERF_FILE	"anon_inode:[perf_event]"
#define USERS_SHOWN	5

static bool has_opened(const struct trial *trial)
{
	return driver_has_pmu() && !trial->count_error;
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

/* It keeps the counters with cpu, though it need have no event open. */
static const char *heir_to_rdpmc(void)
{
	const char *said = kernel_log_last("process ");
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
	const char *cure = cure_adopt(ADOPT_ALL);
	bool all_have_rdpmc = line_is(RDPMC_SETTING, "2");

	if (all_have_rdpmc)
		cure = CURE_RDPMC;
	else if (!watchdog_is_set())
		cure = text("end what uses the cpu PMU, such as a perf or a KVM guest, then: %s",
			    cure);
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
	else if (adoption_setting() == ADOPT_SAMPLES)
		fine("mode",
		     "borrow (adopt=samples): nobody is disturbed; '%s' adds sharing and error bars",
		     cure_adopt(ADOPT_ALL));
	else
		advise_on_borrowing(setting);
}

/* The driver gives its reason for a refusal in the kernel's log. */
static const char *refusal(int error)
{
	return kernel_log_last("the PMU is refused") ?: strerror(error);
}

static const char *cure_hardware(void)
{
	return is_guest() ? CURE_GUEST : CURE_READ_LOG;
}

void check_counting(const struct trial *trial)
{
	int error = trial->count_error;

	if (!driver_has_pmu())
		problem("count", cure_hardware(),
			"this host has no PMU that zenpmu can drive");
	else if (error == EACCES || error == EPERM)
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
