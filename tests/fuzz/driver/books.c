// SPDX-License-Identifier: GPL-2.0
/* debugfs: the test knobs, and the books. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../../progs/lib/books.h"
#include "fuzz.h"

#define KNOBS		BOOKS "test/"
#define ON_EVENT	(NEEDS_ROOT | NEEDS_EVENT)
#define ON_SAMPLER	(NEEDS_ROOT | NEEDS_SAMPLER)

/* Now and then for a neighbour, which may be half opened or half closed. */
static bool turn(const char *knob, const struct slot *slot, uint64_t most)
{
	uint64_t id;

	if (ioctl(slot->fd, PERF_EVENT_IOC_ID, &id))
		return false;
	if (random_one_in(4))
		id += random_below(32);
	return try_write(knob, "%" PRIu64 " %" PRIu64, id,
			 random_below(most + 1));
}

static bool hold_resident(struct slot *slot)
{
	return turn(KNOBS "hold_resident", slot, 1);
}

static bool hold_evicted(struct slot *slot)
{
	return turn(KNOBS "hold_evicted", slot, 1);
}

static bool fail_start_after(struct slot *slot)
{
	return turn(KNOBS "fail_start_after", slot, 3);
}

static bool pause_drain(struct slot *slot)
{
	return turn(KNOBS "pause_drain", slot, 1);
}

static bool inject_sample(struct slot *slot)
{
	return turn(KNOBS "inject_sample", slot, one_of(4, 4, 200));
}

static bool fail_emit(struct slot *slot)
{
	return turn(KNOBS "fail_emit", slot, 10);
}

static bool read_some_of(const char *path)
{
	int fd = open(path, O_RDONLY);
	char buffer[PAGE];
	ssize_t size;

	if (fd < 0)
		return false;
	do {
		size = read(fd, buffer, 1 + random_below(sizeof(buffer)));
	} while (size > 0 && !random_one_in(4));
	close(fd);
	return size >= 0;
}

static bool read_book(struct slot *)
{
	static const char *const books[] = {
		BOOKS "ledger", BOOKS "events", BOOKS "groups", BOOKS "groups",
		BOOKS "live", KNOBS "hold_evicted", KNOBS "inject_sample",
	};

	return read_some_of(random_item(books));
}

static bool read_hooks(struct slot *)
{
	return read_some_of(BOOKS "hooks");
}

static bool read_holders(struct slot *)
{
	return read_some_of(BOOKS "holders");
}

const struct operation book_operations[] = {
	{ "hold_resident",	 8, ON_EVENT, hold_resident },
	{ "hold_evicted",	 8, ON_EVENT, hold_evicted },
	{ "fail_start_after",	 8, ON_EVENT, fail_start_after },
	{ "pause_drain",	60, ON_SAMPLER, pause_drain },
	{ "inject_sample",	80, ON_SAMPLER, inject_sample },
	{ "fail_emit",		30, ON_SAMPLER, fail_emit },
	{ "read_book",		40, NEEDS_ROOT, read_book },
	{ "read_hooks",		10, NEEDS_ROOT, read_hooks },
	{ "read_holders",	30, NEEDS_ROOT, read_holders },
	{}
};
