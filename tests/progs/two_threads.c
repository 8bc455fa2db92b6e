// SPDX-License-Identifier: GPL-2.0
/* Two threads with a known profile: three parts in hot_a to one in hot_b. */
#include <err.h>
#include <pthread.h>

#include "lib/work.h"

#define PART 200000000

static __profiled void *hot_a(void *unused)
{
	spin(3 * PART);
	return unused;
}

static __profiled void *hot_b(void *unused)
{
	spin(PART);
	return unused;
}

int main(void)
{
	pthread_t a, b;

	if (pthread_create(&a, NULL, hot_a, NULL) ||
	    pthread_create(&b, NULL, hot_b, NULL))
		errx(1, "cannot start the threads");
	return pthread_join(a, NULL) || pthread_join(b, NULL);
}
