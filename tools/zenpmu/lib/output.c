// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "output.h"
#include "progress.h"

bool output_is_json, output_is_lines;
static FILE *report_file;

static struct {
	char **at;
	size_t count, room;
} texts;

/* Writing to this stand-in fails, as it would have. */
void output_init(void)
{
	for (int fd = 0; fd <= 2; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			exit(STATUS_FAILED);
}

static FILE *output(void)
{
	return report_file ?: stdout;
}

void output_open(const char *path)
{
	report_file = fopen(path, "we");
	if (!report_file)
		fail("cannot write %s: %m", path);
}

enum status output_close(enum status status)
{
	if (!fflush(output()) && !ferror(output()))
		return status;
	perror("zenpmu: cannot write the report");
	return STATUS_FAILED;
}

void print_json(FILE *out, json_object *report)
{
	int style = JSON_C_TO_STRING_NOSLASHESCAPE;

	if (!output_is_lines)
		style |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
	fprintf(out, "%s\n", json_object_to_json_string_ext(report, style));
}

enum status output_report(json_object *report,
			  void (*print)(FILE *out, json_object *report),
			  enum status status)
{
	(output_is_json ? print_json : print)(output(), report);
	return output_close(status);
}

void fail(const char *format, ...)
{
	json_object *report;
	va_list args;
	char *message;

	va_start(args, format);
	message = vtext(format, args);
	va_end(args);
	progress_clear();
	fprintf(stderr, "zenpmu: %s\n", printable(message));
	if (output_is_json) {
		report = must(json_object_new_object());
		put_text(report, "error", message);
		print_json(output(), report);
	}
	exit(STATUS_FAILED);
}

void *must(void *allocation)
{
	if (allocation)
		return allocation;
	fputs("zenpmu: out of memory\n", stderr);
	exit(STATUS_FAILED);
}

static char *keep_text(char *string)
{
	if (texts.count == texts.room) {
		texts.room = 2 * texts.room + 64;
		texts.at = must(reallocarray(texts.at, texts.room, sizeof(string)));
	}
	return texts.at[texts.count++] = must(string);
}

size_t texts_mark(void)
{
	return texts.count;
}

void texts_release(size_t mark)
{
	while (texts.count > mark)
		free(texts.at[--texts.count]);
}

char *vtext(const char *format, va_list args)
{
	char *result;

	return keep_text(vasprintf(&result, format, args) < 0 ? NULL : result);
}

char *text(const char *format, ...)
{
	va_list args;
	char *result;

	va_start(args, format);
	result = vtext(format, args);
	va_end(args);
	return result;
}

/* Characters of no width include those that turn the writing direction. */
char *printable(const char *raw)
{
	char *copy = keep_text(malloc(4 * strlen(raw) + 1)), *end = copy;
	wchar_t character;
	int length;

	for (; *raw; raw += length) {
		length = mbtowc(&character, raw, MB_CUR_MAX);
		if (length > 0 && wcwidth(character) > 0) {
			end = mempcpy(end, raw, length);
		} else {
			end += sprintf(end, "\\x%02x", (unsigned char)*raw);
			length = 1;
		}
	}
	*end = '\0';
	return copy;
}

void put_value(json_object *to, const char *key, json_object *value)
{
	if (json_object_object_add(to, key, value))
		must(NULL);
}

void put_text(json_object *to, const char *key, const char *raw)
{
	size_t mark = texts_mark();

	put_value(to, key,
		  raw ? must(json_object_new_string(printable(raw))) : NULL);
	texts_release(mark);
}

void put_count(json_object *to, const char *key, uint64_t count)
{
	put_value(to, key, must(json_object_new_uint64(count)));
}

void put_real(json_object *to, const char *key, double real)
{
	char *digits = text("%.9g", real);
	json_object *value = NULL;

	if (isfinite(real))
		value = must(json_object_new_double_s(real, digits));
	put_value(to, key, value);
}

void put_rounded(json_object *to, const char *key, double real)
{
	if (isnan(real))
		put_value(to, key, NULL);
	else
		put_count(to, key, round(real));
}

void put_flag(json_object *to, const char *key, bool flag)
{
	put_value(to, key, must(json_object_new_boolean(flag)));
}

json_object *put_object(json_object *to, const char *key)
{
	put_value(to, key, must(json_object_new_object()));
	return get_value(to, key);
}

json_object *put_array(json_object *to, const char *key)
{
	put_value(to, key, must(json_object_new_array()));
	return get_value(to, key);
}

json_object *append_object(json_object *array)
{
	json_object *object = must(json_object_new_object());

	return must(json_object_array_add(array, object) ? NULL : object);
}

json_object *get_value(json_object *from, const char *key)
{
	return json_object_object_get(from, key);
}

const char *get_text(json_object *from, const char *key)
{
	return json_object_get_string(get_value(from, key)) ?: "";
}

uint64_t get_count(json_object *from, const char *key)
{
	return json_object_get_uint64(get_value(from, key));
}

double get_real(json_object *from, const char *key)
{
	json_object *value = get_value(from, key);

	return value ? json_object_get_double(value) : NAN;
}

bool has_text(json_object *from, const char *key, const char *expected)
{
	return !strcmp(get_text(from, key), expected);
}

size_t get_length(json_object *from, const char *key)
{
	json_object *array = get_value(from, key);

	if (!json_object_is_type(array, json_type_array))
		return 0;
	return json_object_array_length(array);
}

json_object *get_item(json_object *from, const char *key, size_t index)
{
	if (index >= get_length(from, key))
		return NULL;
	return json_object_array_get_idx(get_value(from, key), index);
}

void add_note(json_object *report, const char *list, const char *code,
	      const char *format, ...)
{
	json_object *note = append_object(get_value(report, list));
	va_list args;

	put_text(note, "code", code);
	va_start(args, format);
	put_text(note, "message", vtext(format, args));
	va_end(args);
}

void print_notes(FILE *out, json_object *report, const char *list,
		 const char *label)
{
	json_object *note;

	for_each_item(note, report, list)
		fprintf(out, "%s: %s\n", label, get_text(note, "message"));
}
