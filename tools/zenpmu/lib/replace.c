// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"
#include "replace.h"

static char *unfinished;

static void remove_unfinished(void)
{
	if (unfinished)
		unlink(unfinished);
}

static void end_by_signal(int number)
{
	remove_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

/* As /dev/stdout is. The link itself would be replaced, for everybody. */
static bool is_link_to_our_output(const char *path, const struct stat *target)
{
	struct stat info;

	if (lstat(path, &info) || !S_ISLNK(info.st_mode))
		return false;
	for (int fd = 0; fd <= 2; fd++)
		if (!fstat(fd, &info) && info.st_dev == target->st_dev &&
		    info.st_ino == target->st_ino)
			return true;
	return false;
}

FILE *replace_begin(const char *path, mode_t mode)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ };
	mode_t mask = umask(0);
	struct stat old;
	int fd;

	umask(mask);
	if (!stat(path, &old) &&
	    (!S_ISREG(old.st_mode) || is_link_to_our_output(path, &old)))
		fail("cannot write %s: it is not a regular file", path);
	atexit(remove_unfinished);
	/* One that is ignored, as under nohup, stays so. */
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		if (signal(signals[i], end_by_signal) == SIG_IGN)
			signal(signals[i], SIG_IGN);

	unfinished = text("%s.XXXXXX", path);
	fd = mkstemp(unfinished);
	if (fd < 0 || fchmod(fd, mode & ~mask))
		fail("cannot write %s: %m", path);
	return must(fdopen(fd, "w"));
}

void replace_finish(FILE *file, const char *path)
{
	if (ferror(file) || fflush(file) || fsync(fileno(file)) ||
	    fclose(file) || rename(unfinished, path))
		fail("cannot write %s: %m", path);
	unfinished = NULL;
}
