/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's files in sysfs and debugfs. */
#ifndef ZENPMU_DRIVER_H
#define ZENPMU_DRIVER_H

#include "../recording/recording.h"
#include "output.h"

#define PMU_DEVICES	"/sys/bus/event_source/devices"
#define MODULE_DIR	"/sys/module/zenpmu"
#define BOOKS_DIR	"/sys/kernel/debug/zenpmu"
#define RDPMC_SETTING	PMU_DEVICES "/cpu/rdpmc"
/* The ledger has a figure for each reason, with a name that begins so. */
#define DROP_PREFIX	"dropped_"

/* A file's first line, or NULL with errno set. */
char *read_line(const char *path);
bool line_is(const char *path, const char *expected);
/* Returns false, with errno set, if the file does not take it. */
bool write_line(const char *path, const char *line);

bool driver_is_loaded(void);
bool driver_is_primary(void);
/* On a host with no usable PMU it loads only to adopt, and registers none. */
bool driver_has_pmu(void);
/* fail() unless it is loaded; or unless it has a PMU as well. */
void driver_require(void);
void driver_require_pmu(void);
/* The PMU's name, which is "cpu" in primary mode. */
const char *driver_pmu(void);
/* read_line() of a file in the PMU's directory, or of a parameter. */
char *driver_attribute(const char *name);
char *driver_parameter(const char *name);
/* The same as a number; 0 if it is missing. */
unsigned int driver_number(const char *attribute);

/* Why a file under BOOKS_DIR gave @error, and what to do about it. */
const char *books_trouble(int error);
/* A file of "name value" lines as an object, or NULL with errno set. */
json_object *books_read_totals(const char *path);
/*
 * A file of lines of "key=value" words, as an object whose members are the
 * lines, under their ids; or NULL with errno set. Free it to read it again.
 */
json_object *books_read_lines(const char *path);
/* Only the lines of its ids. The file also has thousands of closed events. */
json_object *books_read_lines_of(const char *path, const struct recording *rec);
/* The same for a file with a line for each process, under their pids. */
json_object *books_read_processes(const char *path);
json_object *books_find(json_object *lines, uint64_t id);

#endif
