// SPDX-License-Identifier: GPL-2.0
/* A service for perf record -p: many threads, of which a few are busy. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/work.h"

#define STACK_BYTES		(64 << 10)
#define WAKE_INSTRUCTIONS	100000
#define WAKE_INTERVAL_US	400

static const char usage[] =
	"usage: thread_pool THREADS [MIB]\n"
	"Starts threads named thread0, thread1... and fills that much memory.\n"
	"Each line of input is a round, and lists the instructions that the first\n"
	"threads retire in busy_work. Meanwhile the others wake in turn, each at\n"
	"least once. It prints \"ready\" at the start and after each round.\n";

struct thread {
	sem_t wake;
	/* Of this round: 0 for a thread that is not busy. */
	uint64_t instructions;
};

static struct thread *threads;
static int nr_threads;
static atomic_int nr_awake;

static __profiled void busy_work(uint64_t instructions)
{
	spin(instructions);
}

static __profiled void idle_work(void)
{
	spin(WAKE_INSTRUCTIONS);
}

static void *run_thread(void *argument)
{
	struct thread *thread = argument;
	int index = thread - threads;
	char name[24];

	snprintf(name, sizeof(name), "thread%d", index);
	prctl(PR_SET_NAME, name);
	/* So that it has one unfinished period, and not one for each CPU. */
	pin_to_cpu(index % 2);
	for (;;) {
		nr_awake--;
		TEMP_FAILURE_RETRY(sem_wait(&thread->wake));
		if (thread->instructions)
			busy_work(thread->instructions);
		else
			idle_work();
	}
	return NULL;
}

static void start_threads(void)
{
	pthread_attr_t attr;
	pthread_t id;

	threads = calloc(nr_threads, sizeof(*threads));
	if (!threads)
		err(1, "calloc");
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_BYTES);
	nr_awake = nr_threads;
	for (int i = 0; i < nr_threads; i++) {
		sem_init(&threads[i].wake, 0, 0);
		if (pthread_create(&id, &attr, run_thread, &threads[i]))
			errx(1, "cannot start thread %d", i);
	}
}

static void wake_thread(int index)
{
	nr_awake++;
	sem_post(&threads[index].wake);
}

static void run_round(char *line)
{
	int nr_busy = 0, nr_idle;

	for (int i = 0; i < nr_threads; i++) {
		threads[i].instructions = strtoull(line, &line, 10);
		if (threads[i].instructions)
			wake_thread(nr_busy++);
		else if (*line != '\n')
			errx(2, "'%s' is no positive number", line);
	}
	if (*line != '\n')
		errx(2, "more numbers than threads");

	nr_idle = nr_threads - nr_busy;
	for (int turn = 0; nr_idle && (turn < nr_idle || nr_awake); turn++) {
		wake_thread(nr_busy + turn % nr_idle);
		usleep(WAKE_INTERVAL_US);
	}
}

static void fill_memory(size_t bytes)
{
	if (mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
		err(1, "mmap");
}

static void report_ready(void)
{
	while (nr_awake)
		sleep_ms(5);
	puts("ready");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	char *line = NULL;
	size_t size;

	if (argc < 2 || argc > 3 || atoi(argv[1]) < 1) {
		fputs(usage, stderr);
		return 2;
	}
	nr_threads = atoi(argv[1]);
	if (argc == 3)
		fill_memory((size_t)atoi(argv[2]) << 20);
	start_threads();
	for (report_ready(); getline(&line, &size, stdin) > 0; report_ready())
		run_round(line);
	return 0;
}
