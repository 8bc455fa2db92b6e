// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target: all of "zenpmu verify" and "zenpmu expand". By its first
 * byte, the input is the recording, its receipt or the saved ledger; the others
 * are the sound files "plain" and "events" in the working directory.
 *
 * The command frees nothing and exits at an error, so compile it with
 * -Dexit=exit_verify, look for no leaks, and keep each process short.
 */
#include <assert.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../tools/zenpmu/lib/command.h"
#include "../../tools/zenpmu/lib/output.h"

static jmp_buf failure;

void exit_verify(int status)
{
	assert(status == STATUS_FAILED);
	longjmp(failure, 1);
}

/* A later option overrides an earlier one. */
static void verify(char *recording, char *option, char *file)
{
	char **argv = (char *[]){
		"verify", "-l", "events", option, file, recording, NULL
	};

	optind = 0;
	if (!setjmp(failure))
		verify_command.run(6, argv);
}

static void expand(char *recording)
{
	char **argv = (char *[]){
		"expand", "-fg2", recording, "/dev/shm/expanded", NULL
	};

	optind = 0;
	if (!setjmp(failure))
		expand_command.run(4, argv);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", 0);
	ssize_t written = write(fd, data, size);
	char input[32];

	assert(written == (ssize_t)size);
	snprintf(input, sizeof(input), "/proc/self/fd/%d", fd);
	output_is_json = size % 2;
	if (size && *data == 'P') {
		verify(input, "-l", "events");
		expand(input);
	} else {
		verify("plain", size && *data == '{' ? "-r" : "-l", input);
	}
	close(fd);
	return 0;
}
