// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

#define BLANKS	" \t\r\n"

char *read_line(const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size;

	if (!file)
		return NULL;
	if (getline(&line, &size, file) < 0) {
		free(line);
		line = NULL;
	}
	fclose(file);
	return strsep(&line, "\n");
}

bool line_is(const char *path, const char *expected)
{
	char *line = read_line(path);
	bool is_equal = !strcmp(line ?: "", expected);

	free(line);
	return is_equal;
}

bool write_line(const char *path, const char *line)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC), error;

	if (fd < 0)
		return false;
	error = write(fd, line, strlen(line)) < 0 ? errno : 0;
	close(fd);
	errno = error;
	return !error;
}

bool driver_is_loaded(void)
{
	return line_is(MODULE_DIR "/initstate", "live");
}

bool driver_is_primary(void)
{
	return line_is(MODULE_DIR "/parameters/primary", "Y");
}

bool driver_has_pmu(void)
{
	return driver_is_primary() || !access(PMU_DEVICES "/zenpmu", F_OK);
}

void driver_require(void)
{
	if (!driver_is_loaded())
		fail("the module is not loaded: run 'sudo modprobe zenpmu', or 'zenpmu doctor'");
}

void driver_require_pmu(void)
{
	driver_require();
	if (!driver_has_pmu())
		fail("this host has no PMU that zenpmu can count on: see 'zenpmu doctor'");
}

const char *driver_pmu(void)
{
	return driver_is_primary() ? "cpu" : "zenpmu";
}

char *driver_attribute(const char *name)
{
	size_t mark = texts_mark();
	char *line = read_line(text(PMU_DEVICES "/%s/%s", driver_pmu(), name));

	texts_release(mark);
	return line;
}

char *driver_parameter(const char *name)
{
	return read_line(text(MODULE_DIR "/parameters/%s", name));
}

unsigned int driver_number(const char *attribute)
{
	char *line = driver_attribute(attribute);
	unsigned int number = strtoul(line ?: "0", NULL, 10);

	free(line);
	return number;
}

const char *books_trouble(int error)
{
	if (!driver_is_loaded())
		return "zenpmu is not loaded";
	if (error == EACCES || (error == ENOENT && geteuid()))
		return "only root can read the driver's ledger; use sudo";
	if (error == ENOENT)
		return "debugfs is not mounted: mount -t debugfs none /sys/kernel/debug";
	return text("cannot read " BOOKS_DIR ": %s", strerror(error));
}

/* A process may call itself 1234: its name is a text all the same. */
static void put_word(json_object *to, const char *key, const char *word)
{
	const char *digits = word + (*word == '-');

	if (!*digits || digits[strspn(digits, "0123456789")] ||
	    !strcmp(key, "comm"))
		put_text(to, key, word);
	else if (digits == word)
		put_count(to, key, strtoull(word, NULL, 10));
	else
		put_value(to, key, must(json_object_new_int64(atoll(word))));
}

static void parse_total(json_object *to, char *line)
{
	char *name = strtok(line, BLANKS), *value = strtok(NULL, BLANKS);

	if (value)
		put_word(to, name, value);
}

static void parse_words(json_object *to, char *line, const char *under)
{
	json_object *words = must(json_object_new_object());
	char *word, *key;

	for (word = strtok(line, BLANKS); word; word = strtok(NULL, BLANKS)) {
		key = strsep(&word, "=");
		if (word)
			put_word(words, key, word);
	}
	if (get_value(words, under))
		put_value(to, get_text(words, under), words);
	else
		json_object_put(words);
}

static void parse_event(json_object *to, char *line)
{
	parse_words(to, line, "id");
}

static void parse_process(json_object *to, char *line)
{
	parse_words(to, line, "pid");
}

static json_object *read_book(const char *path,
			      void (*parse)(json_object *to, char *line),
			      const struct recording *only)
{
	FILE *file = fopen(path, "re");
	json_object *book;
	char *line = NULL;
	size_t size;

	if (!file)
		return NULL;
	book = must(json_object_new_object());
	while (getline(&line, &size, file) >= 0)
		if (!only || (!strncmp(line, "id=", 3) &&
			      recording_find(only, strtoull(line + 3, NULL, 10))))
			parse(book, line);
	if (ferror(file))
		fail("cannot read %s: %m", path);
	free(line);
	fclose(file);
	return book;
}

json_object *books_read_totals(const char *path)
{
	return read_book(path, parse_total, NULL);
}

json_object *books_read_lines(const char *path)
{
	return read_book(path, parse_event, NULL);
}

json_object *books_read_lines_of(const char *path, const struct recording *rec)
{
	return read_book(path, parse_event, rec);
}

json_object *books_read_processes(const char *path)
{
	return read_book(path, parse_process, NULL);
}

json_object *books_find(json_object *lines, uint64_t id)
{
	char key[24];

	snprintf(key, sizeof(key), "%ju", id);
	return get_value(lines, key);
}
