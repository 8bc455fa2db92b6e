// SPDX-License-Identifier: GPL-2.0
/* Is the module built, installed, allowed and loaded? */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/packages.h"
#include "checks.h"

#define CURE_LOAD	"sudo modprobe zenpmu"
#define CURE_UNLOAD	"sudo modprobe -r zenpmu"
#define DKMS_DIR	"/var/lib/dkms/zenpmu"
#define SIG_ENFORCE	"/sys/module/module/parameters/sig_enforce"
#define SECURE_BOOT	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define EFI_ATTRIBUTES	4

static bool modprobe_knows_it(void)
{
	char *path = text("/lib/modules/%s/modules.dep", kernel_release());
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) >= 0)
		found = strstr(line, "/zenpmu.ko");
	fclose(file);
	return found;
}

static const char *cure_build(void)
{
	return text("%s && sudo dkms autoinstall", cure_install_headers());
}

/* A watchdog on zenpmu's counters holds the module, and a load forgets all. */
const char *cure_reload(const char *parameters)
{
	enum adopt setting = adoption_setting();

	if (setting == ADOPT_NONE)
		return text(CURE_UNLOAD " && " CURE_LOAD "%s", parameters);
	return text("%s && " CURE_UNLOAD " && " CURE_LOAD "%s adopt=%s && %s",
		    cure_adopt(ADOPT_NONE), parameters, adopt_names[setting],
		    cure_adopt(setting));
}

/* With no PMU of its own, the module loads only to adopt. */
static const char *cure_load(bool supported)
{
	return supported && !access(PMU_DEVICES "/cpu", F_OK) ?
	       CURE_LOAD : cure_adopt(ADOPT_SAMPLES);
}

void check_module(bool supported)
{
	const char *version = read_line(MODULE_DIR "/version") ?: "?";
	const char *load = cure_load(supported);

	if (driver_is_loaded() && driver_has_pmu())
		fine("module", "version %s is loaded, as the PMU \"%s\"",
		     version, driver_pmu());
	else if (driver_is_loaded())
		fine("module", "version %s is loaded, with no PMU of its own",
		     version);
	else if (modprobe_knows_it())
		problem("module", load, "installed, but not loaded");
	else if (!access(DKMS_DIR, F_OK))
		problem("module", text("%s && %s", cure_build(), load),
			"not installed for Linux %s", kernel_release());
	else
		problem("module",
			text("in zenpmu's source tree: sudo scripts/install && %s",
			     load),
			"not installed");
}

/* DKMS links kernel-RELEASE-ARCH to VERSION/RELEASE/ARCH when it installs. */
void check_dkms(void)
{
	const char *loaded = read_line(MODULE_DIR "/version");
	char link[PATH_MAX] = "";

	if (access(DKMS_DIR, F_OK)) {
		fine("dkms", "does not manage zenpmu here");
		return;
	}
	if (readlink(text(DKMS_DIR "/kernel-%s-x86_64", kernel_release()), link,
		     sizeof(link) - 1) < 0) {
		advice("dkms", cure_build(),
		       "has not built zenpmu for Linux %s",
		       kernel_release());
		return;
	}
	*strchrnul(link, '/') = '\0';
	if (loaded && strcmp(loaded, link))
		advice("dkms", cure_reload(""),
		       "has installed version %s, but %s is loaded",
		       link, loaded);
	else
		fine("dkms", "has installed version %s for Linux %s", link,
		     kernel_release());
}

static bool secure_boot_is_on(void)
{
	unsigned char variable[EFI_ATTRIBUTES + 1];
	FILE *file = fopen(SECURE_BOOT, "re");
	bool on;

	if (!file)
		return false;
	on = fread(variable, sizeof(variable), 1, file) &&
	     variable[EFI_ATTRIBUTES];
	fclose(file);
	return on;
}

/* The file reads like "none [integrity] confidentiality". */
static const char *lockdown_level(void)
{
	char *levels = read_line("/sys/kernel/security/lockdown");

	strsep(&levels, "[");
	return strsep(&levels, "]") ?: "unknown: securityfs is not mounted";
}

void check_signing(void)
{
	const char *lockdown = lockdown_level();
	bool secure = secure_boot_is_on();
	bool confidential = !strcmp(lockdown, "confidentiality");
	bool enforced = secure || line_is(SIG_ENFORCE, "Y") || confidential ||
			!strcmp(lockdown, "integrity");
	char *state = text("Secure Boot is %s", secure ? "on" : "off");

	if (enforced && !driver_is_loaded())
		advice("secure_boot", secure ?
		       "sudo mokutil --import /var/lib/dkms/mok.pub && sudo reboot" :
		       "boot without lockdown= and module.sig_enforce=1",
		       "%s; a module loads only if the kernel trusts the key that signed it",
		       state);
	else
		fine("secure_boot", "%s; modules %s a signature", state,
		     enforced ? "need" : "do not need");

	if (confidential)
		advice("lockdown", "boot with lockdown=integrity",
		       "confidentiality: perf may not sample kernel registers or read kernel symbols");
	else
		fine("lockdown", "%s", lockdown);
}
