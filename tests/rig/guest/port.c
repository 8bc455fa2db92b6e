// SPDX-License-Identifier: GPL-2.0
/*
 * port ADDRESS: copy standard input to an I/O port. Unlike a serial line, this
 * raises no interrupts and never waits for the host, so runs are repeatable.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/io.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	unsigned long port;
	char buffer[4096];
	ssize_t length;

	if (argc != 2)
		errx(1, "usage: port ADDRESS");
	port = strtoul(argv[1], NULL, 0);
	if (ioperm(port, 1, 1))
		err(1, "ioperm");

	while ((length = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0)
		outsb(port, buffer, length);
	if (length)
		err(1, "read");
	return 0;
}
