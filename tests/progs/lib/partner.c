// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <unistd.h>

#include "partner.h"

static int ping[2], pong[2];

pid_t start_partner(pid_t (*do_fork)(void))
{
	pid_t pid;
	char byte;

	if (pipe(ping) || pipe(pong))
		err(1, "pipe");
	pid = do_fork();
	if (pid)
		return pid;
	close(ping[1]);
	while (read(ping[0], &byte, 1) == 1 && write(pong[1], &byte, 1) == 1)
		;
	_exit(0);
}

void round_trip(void)
{
	char byte = 0;

	if (write(ping[1], &byte, 1) != 1 || read(pong[0], &byte, 1) != 1)
		err(1, "the partner is gone");
}
