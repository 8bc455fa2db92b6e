/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A command builds its report as a JSON object, and prints either that or a
 * text that it derives from it. Most exit right afterwards, and free nothing.
 * One that reports again and again uses texts_mark().
 */
#ifndef ZENPMU_OUTPUT_H
#define ZENPMU_OUTPUT_H

#include <json-c/json.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define __printf(a, b)	__attribute__((__format__(printf, a, b)))

/* Exit statuses. Scripts depend on them. */
enum status {
	STATUS_OK = 0,
	STATUS_NO = 1,		/* the work is done, and the answer is no */
	STATUS_USAGE = 2,
	STATUS_FAILED = 3,	/* the work could not be done */
	STATUS_UNVERIFIED = 4,
};

extern bool output_is_json;
/* There are several reports, so the JSON of each takes one line. */
extern bool output_is_lines;

/* First of all: a descriptor that is closed must not be reused by a file. */
void output_init(void);
/* Write the report to @path rather than to standard output. */
void output_open(const char *path);
/* Print the report, and return @status if it could be written. */
enum status output_report(json_object *report,
			  void (*print)(FILE *out, json_object *report),
			  enum status status);
enum status output_close(enum status status);
void print_json(FILE *out, json_object *report);
_Noreturn void fail(const char *format, ...) __printf(1, 2);

void *must(void *allocation);
char *text(const char *format, ...) __printf(1, 2);
char *vtext(const char *format, va_list args) __printf(1, 0);
/* A copy with \xNN for each byte that is not part of a visible character. */
char *printable(const char *raw);
/* What those three return lasts until a release to an earlier mark. */
size_t texts_mark(void);
void texts_release(size_t mark);

/* Members of an object. NULL and NAN become null; texts become printable. */
void put_text(json_object *to, const char *key, const char *raw);
void put_count(json_object *to, const char *key, uint64_t count);
void put_real(json_object *to, const char *key, double real);
void put_rounded(json_object *to, const char *key, double real);
void put_flag(json_object *to, const char *key, bool flag);
void put_value(json_object *to, const char *key, json_object *value);
json_object *put_object(json_object *to, const char *key);
json_object *put_array(json_object *to, const char *key);
json_object *append_object(json_object *array);

/* A member that is null or missing reads as NULL, "", 0 or NAN. */
json_object *get_value(json_object *from, const char *key);
const char *get_text(json_object *from, const char *key);
uint64_t get_count(json_object *from, const char *key);
double get_real(json_object *from, const char *key);
bool has_text(json_object *from, const char *key, const char *expected);
size_t get_length(json_object *from, const char *key);
json_object *get_item(json_object *from, const char *key, size_t index);

#define for_each_item(item, from, key) \
	for (size_t index_ = 0; (item = get_item(from, key, index_)); index_++)

/* Append { code, message } to the array @list of @report. */
void add_note(json_object *report, const char *list, const char *code,
	      const char *format, ...) __printf(4, 5);
void print_notes(FILE *out, json_object *report, const char *list,
		 const char *label);

#endif
