// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/utsname.h>

#include "output.h"
#include "packages.h"

/* Whether this host is that distribution, or is derived from it. */
static bool is_like(const char *name)
{
	FILE *file = fopen("/etc/os-release", "re");
	bool found = false;
	char *line = NULL;
	size_t size;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) >= 0)
		found = !strncmp(line, "ID", 2) && strstr(line, name);
	fclose(file);
	return found;
}

const char *kernel_release(void)
{
	static struct utsname system;

	uname(&system);
	return system.release;
}

const char *cure_install_perf(void)
{
	if (is_like("fedora"))
		return "sudo dnf install perf";
	if (is_like("suse"))
		return "sudo zypper install perf";
	if (is_like("ubuntu"))
		return text("sudo apt install linux-tools-%s", kernel_release());
	return "sudo apt install linux-perf";
}

const char *cure_install_headers(void)
{
	if (is_like("fedora"))
		return text("sudo dnf install kernel-devel-%s", kernel_release());
	if (is_like("suse"))
		return text("sudo zypper install kernel%s-devel",
			    strrchr(kernel_release(), '-') ?: "");
	return text("sudo apt install linux-headers-%s", kernel_release());
}
