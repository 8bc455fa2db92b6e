// SPDX-License-Identifier: GPL-2.0
/*
 * relay OUTPUT_PORT ERROR_PORT COMMAND...
 *
 * Run a command, copy what it prints to I/O ports, and return its status.
 * Unlike a serial line, a port raises no interrupts and never waits for the
 * host, so runs are repeatable.
 *
 * The command writes to sockets. On a terminal perf would start a pager, and
 * into a pipe "perf record" would write its data.
 */
#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/io.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct stream {
	unsigned long port;
	int ends[2];		/* ours, and the command's */
};

static struct stream open_stream(const char *port)
{
	struct stream stream = { .port = strtoul(port, NULL, 0) };

	if (ioperm(stream.port, 1, 1) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stream.ends))
		err(125, "port %s", port);
	return stream;
}

static pid_t start(char **command, const struct stream *out,
		   const struct stream *error)
{
	pid_t pid = fork();

	if (pid < 0)
		err(125, "fork");
	if (pid)
		return pid;

	/* The command must not inherit the ports, which slow its switches. */
	ioperm(0, 0x10000, 0);
	setsid();
	dup2(out->ends[1], STDOUT_FILENO);
	/* One socket for one port keeps the two streams in order. */
	dup2((error->port == out->port ? out : error)->ends[1], STDERR_FILENO);
	execvp(command[0], command);
	err(127, "%s", command[0]);
}

/* Returns whether there was anything to copy. */
static int copy(const struct stream *stream)
{
	char buffer[4096];
	ssize_t length;

	length = recv(stream->ends[0], buffer, sizeof(buffer), MSG_DONTWAIT);
	if (length > 0)
		outsb(stream->port, buffer, length);
	return length > 0;
}

/* What the command leaves running may write for ever: shut it out. */
static void drain(const struct stream *stream)
{
	shutdown(stream->ends[0], SHUT_RD);
	while (copy(stream))
		;
}

static int relay(pid_t pid, const struct stream *out,
		 const struct stream *error)
{
	struct pollfd events[] = {
		{ .fd = pidfd_open(pid, 0), .events = POLLIN },
		{ .fd = out->ends[0], .events = POLLIN },
		{ .fd = error->ends[0], .events = POLLIN },
	};
	int status;

	if (events[0].fd < 0)
		err(125, "pidfd_open");
	while (!events[0].revents) {
		poll(events, 3, -1);
		copy(out);
		copy(error);
	}
	drain(out);
	drain(error);
	waitpid(pid, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	struct stream out, error;

	if (argc < 4)
		errx(125, "usage: relay OUTPUT_PORT ERROR_PORT COMMAND...");
	out = open_stream(argv[1]);
	error = open_stream(argv[2]);
	return relay(start(&argv[3], &out, &error), &out, &error);
}
