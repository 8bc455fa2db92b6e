// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "kmsg.h"

unsigned int kmsg_count(const char *text)
{
	unsigned int lines = 0;
	static int log = -1;
	char line[8192];
	ssize_t size;

	if (log < 0) {
		log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (log < 0 || lseek(log, 0, SEEK_END) < 0)
			err(1, "/dev/kmsg");
	}
	while ((size = read(log, line, sizeof(line) - 1)) > 0) {
		line[size] = '\0';
		lines += !!strstr(line, text);
	}
	if (errno != EAGAIN)
		err(1, "reading /dev/kmsg");
	return lines;
}
