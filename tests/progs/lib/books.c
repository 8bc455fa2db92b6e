// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "books.h"
#include "check.h"
#include "work.h"

#define LINE_SIZE	2048
#define WORD_SIZE	128

FILE *book_open(const char *book)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), BOOKS "%s", book);
	file = fopen(path, "re");
	if (!file)
		err(1, "%s", path);
	return file;
}

/*
 * Find the line that starts with the formatted text and return the rest of
 * it, with a space in place of the newline so that every word ends in one.
 */
static __printf(3, 4) char *book_line(char *line, const char *book,
				      const char *format, ...)
{
	FILE *file = book_open(book);
	char start[WORD_SIZE];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(start, sizeof(start), format, args);
	va_end(args);

	while (fgets(line, LINE_SIZE, file)) {
		if (strncmp(line, start, length) || line[length] != ' ')
			continue;
		fclose(file);
		line[strlen(line) - 1] = ' ';
		return line + length;
	}
	errx(1, BOOKS "%s has no line for %s", book, start);
}

static uint64_t book_value(const char *book, const char *name)
{
	char line[LINE_SIZE];

	return strtoull(book_line(line, book, "%s", name), NULL, 0);
}

static uint64_t book_field(const char *book, uint64_t id, const char *key)
{
	char line[LINE_SIZE], word[WORD_SIZE];
	int length = snprintf(word, sizeof(word), " %s=", key);
	char *found = strstr(book_line(line, book, "id=%" PRIu64, id), word);

	if (!found)
		errx(1, BOOKS "%s has no key %s", book, key);
	return strtoull(found + length, NULL, 0);
}

static bool book_has(const char *book, uint64_t id, const char *word)
{
	char line[LINE_SIZE], spaced[WORD_SIZE];

	snprintf(spaced, sizeof(spaced), " %s ", word);
	return strstr(book_line(line, book, "id=%" PRIu64, id), spaced);
}

uint64_t ledger(const char *name)
{
	return book_value("ledger", name);
}

uint64_t live(const char *name)
{
	return book_value("live", name);
}

static bool live_is_zero(void)
{
	FILE *file = book_open("live");
	uint64_t value = 1;

	while (fscanf(file, "%*s %" SCNu64, &value) == 1 && !value)
		;
	fclose(file);
	return !value;
}

bool live_settles(void)
{
	int seconds = atoi(getenv("ZENPMU_SETTLE_SECONDS") ?: "1");

	return wait_until(seconds * 1000, live_is_zero());
}

uint64_t event_field(uint64_t id, const char *key)
{
	return book_field("events", id, key);
}

uint64_t group_field(uint64_t leader_id, const char *key)
{
	return book_field("groups", leader_id, key);
}

bool event_has(uint64_t id, const char *word)
{
	return book_has("events", id, word);
}

bool group_has(uint64_t leader_id, const char *word)
{
	return book_has("groups", leader_id, word);
}

void knob_set(const char *knob, uint64_t id, uint64_t value)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), BOOKS "test/%s", knob);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 || dprintf(fd, "%" PRIu64 " %" PRIu64 "\n", id, value) < 0)
		err(1, "%s", path);
	close(fd);
}

uint64_t knob_acks(const char *knob, uint64_t id)
{
	char line[LINE_SIZE], book[WORD_SIZE];
	uint64_t acks;

	snprintf(book, sizeof(book), "test/%s", knob);
	if (sscanf(book_line(line, book, "%" PRIu64, id), "%*s %" SCNu64,
		   &acks) != 1)
		errx(1, BOOKS "%s: malformed line: %s", book, line);
	return acks;
}

bool knob_wait(const char *knob, uint64_t id, uint64_t acks)
{
	return wait_until(5000, knob_acks(knob, id) >= acks);
}
