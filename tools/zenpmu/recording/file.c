// SPDX-License-Identifier: GPL-2.0
/* Reading perf's containers, which format.h describes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "internal.h"

/* Eight million perf ids. A table that claims more is damaged. */
#define TABLE_MAX	(64 << 20)

struct file {
	struct recording *rec;
	FILE *stream;
	uint64_t size;
};

static int refuse_foreign(struct recording *rec, const char *start)
{
	static const struct {
		const char *magic, *what;
	} known[] = {
		{ "2ELIFREP", "it comes from a big-endian machine" },
		{ "PERFFILE", "its format is that of a perf older than 2012" },
		{ "\x1f\x8b", "it is packed with gzip: unpack it" },
		{ "\x28\xb5\x2f\xfd", "it is packed with zstd: unpack it" },
		{ "\xfd\x37zXZ", "it is packed with xz: unpack it" },
		{ "BZh", "it is packed with bzip2: unpack it" },
		{ "PK\3\4", "it is a zip archive: unpack it" },
		{ "\177ELF", "it is a program or a library" },
		{ "{", "it is JSON: name the recording, not its receipt" },
		{ "", "it does not begin with " RECORDING_MAGIC },
	}, *kind = known;

	while (memcmp(start, kind->magic, strlen(kind->magic)))
		kind++;
	return recording_fail(rec, "not a perf recording: %s", kind->what);
}

static int check_section(struct file *file, struct section section)
{
	uint64_t end;

	if (__builtin_add_overflow(section.offset, section.size, &end))
		return recording_fail(file->rec, "damaged: an absurd offset");
	if (end <= file->size)
		return 0;
	return recording_fail(file->rec,
			      "truncated: it has %ju bytes, and needs at least %ju",
			      file->size, end);
}

static int seek_to(struct file *file, struct section section)
{
	if (check_section(file, section))
		return -1;
	if (fseeko(file->stream, section.offset, SEEK_SET))
		return recording_fail(file->rec, "%s", strerror(errno));
	return 0;
}

static int read_section(struct file *file, struct section section, void *to)
{
	if (seek_to(file, section))
		return -1;
	if (fread(to, 1, section.size, file->stream) == section.size)
		return 0;
	return recording_fail(file->rec, "%s", ferror(file->stream) ?
			      strerror(errno) : "truncated while it was read");
}

/* Returns the memory under @bytes, for the caller to free, or NULL. */
static void *load(struct file *file, struct section section,
		  struct cursor *bytes)
{
	void *memory;

	if (section.size > TABLE_MAX) {
		recording_fail(file->rec, "damaged: a table's size is absurd");
		return NULL;
	}
	memory = malloc(section.size + 1);
	if (!memory) {
		recording_fail(file->rec, "out of memory");
		return NULL;
	}
	if (read_section(file, section, memory)) {
		free(memory);
		return NULL;
	}
	*bytes = (struct cursor){ memory, section.size, false };
	return memory;
}

static int read_event(struct file *file, struct cursor entry)
{
	struct visitor *visitor = file->rec->visitor;
	struct cursor attr, ids;
	struct section section;
	void *memory;
	int status;

	attr = take(&entry, entry.left - sizeof(section));
	section.offset = take_u64(&entry);
	section.size = take_u64(&entry);
	memory = load(file, section, &ids);
	status = memory ? events_add(file->rec, attr, ids) : -1;
	if (!status && visitor && visitor->event)
		visitor->event(visitor, attr.at, attr.left, ids.at, ids.left);
	free(memory);
	return status;
}

static int read_events(struct file *file, const struct file_header *header)
{
	struct cursor table;
	void *memory = load(file, header->events, &table);
	int status = memory ? 0 : -1;

	while (!status && table.left)
		status = read_event(file, take(&table, header->event_size));
	free(memory);
	return status;
}

static int read_feature(struct file *file, int feature, struct section entry)
{
	struct visitor *visitor = file->rec->visitor;
	bool is_visited = visitor && visitor->feature;
	struct section section;
	struct cursor data;
	void *memory;
	int status;

	if (read_section(file, entry, &section) || check_section(file, section))
		return -1;
	if (!feature_is_wanted(feature) && !is_visited)
		return 0;
	memory = load(file, section, &data);
	status = memory ? feature_parse(file->rec, feature, data) : -1;
	if (!status && is_visited)
		visitor->feature(visitor, feature, data.at, data.left);
	free(memory);
	return status;
}

static int read_features(struct file *file, const struct file_header *header)
{
	struct section entry = {
		.offset = header->records.offset + header->records.size,
		.size = sizeof(entry),
	};

	for (int feature = 0; feature < FEATURES; feature++) {
		if (!(header->features[feature / 8] & 1 << feature % 8))
			continue;
		if (read_feature(file, feature, entry))
			return -1;
		entry.offset += entry.size;
	}
	return 0;
}

static int read_file(struct recording *rec, FILE *stream)
{
	struct file file = { .rec = rec, .stream = stream };
	struct file_header header;

	if (fseeko(stream, 0, SEEK_END))
		return recording_fail(rec,
				      "only the output of 'perf record -o -' can be piped; name this file instead");
	file.size = ftello(stream);
	if (read_section(&file, (struct section){ 0, sizeof(header) }, &header))
		return -1;
	if (!header.records.size)
		return recording_fail(rec,
				      "unfinished: perf is still writing it, or was killed");
	if (check_section(&file, header.records) ||
	    read_events(&file, &header) || read_features(&file, &header) ||
	    seek_to(&file, header.records))
		return -1;
	rec->bytes_total += header.records.size;
	return stream_count(rec, stream, header.records.size);
}

static int read_container(struct recording *rec, FILE *stream)
{
	struct pipe_header start = {};
	size_t got = fread(&start, 1, sizeof(start), stream);

	if (ferror(stream))
		return recording_fail(rec, "%s", strerror(errno));
	if (!got)
		return recording_fail(rec, "empty: perf wrote nothing to it");
	if (memcmp(start.magic, RECORDING_MAGIC, strnlen(RECORDING_MAGIC, got)))
		return refuse_foreign(rec, start.magic);
	if (got < sizeof(start))
		return recording_fail(rec, "truncated: it ends in its header");

	rec->is_pipe |= start.size == sizeof(start);
	if (rec->files && (rec->is_pipe || rec->is_directory))
		return events_refuse_stranger(rec);
	if (!rec->is_pipe && start.size < sizeof(struct file_header))
		return recording_fail(rec, "damaged: its header is too short");
	if (rec->is_pipe ? stream_count(rec, stream, STREAM_TO_END) :
			   read_file(rec, stream))
		return -1;
	if (!rec->events)
		return recording_fail(rec, "truncated: it names no event");
	return 0;
}

static int end_file(struct recording *rec)
{
	if (events_end_file(rec) || rounds_end_file(rec))
		return -1;
	tasks_end_file(rec);
	pauses_end_file(rec);
	rec->files++;
	return 0;
}

int recording_read_stream(struct recording *rec, FILE *stream)
{
	return read_container(rec, stream) ?: end_file(rec);
}

static int read_records(struct recording *rec, FILE *stream)
{
	return stream_count(rec, stream, STREAM_TO_END);
}

static int read_member(struct recording *rec, DIR *dir, const char *name,
		       int (*reader)(struct recording *rec, FILE *stream))
{
	/* O_NONBLOCK: a FIFO of that name must not hold us for ever. */
	int fd = openat(dirfd(dir), name, O_RDONLY | O_NONBLOCK), status;
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "r");

	if (!stream)
		return recording_fail(rec, "its file '%s': %s", name,
				      strerror(errno));
	status = reader(rec, stream);
	fclose(stream);
	return status;
}

/* Returns how many data.N there are, and adds their sizes to the total. */
static unsigned int survey_parts(struct recording *rec, DIR *dir)
{
	unsigned int parts = 0;
	struct dirent *entry;
	struct stat info;
	int end;

	while ((entry = readdir(dir))) {
		end = 0;
		if (sscanf(entry->d_name, "data.%*[0-9]%n", &end) == EOF ||
		    !end || entry->d_name[end])
			continue;
		parts++;
		if (!fstatat(dirfd(dir), entry->d_name, &info, 0))
			rec->bytes_total += info.st_size;
	}
	return parts;
}

static int read_directory(struct recording *rec, DIR *dir)
{
	unsigned int parts = survey_parts(rec, dir);
	char name[32];

	if (read_member(rec, dir, "data", read_container))
		return -1;
	/* --kcore makes a directory too, with all the records in "data". */
	if (!rec->is_directory)
		return 0;
	for (unsigned int part = 0; !part || part < parts; part++) {
		snprintf(name, sizeof(name), "data.%u", part);
		if (read_member(rec, dir, name, read_records))
			return -1;
	}
	return 0;
}

int recording_read_path(struct recording *rec, const char *path)
{
	DIR *dir = opendir(path);
	FILE *stream;
	int status;

	if (dir) {
		status = read_directory(rec, dir) ?: end_file(rec);
		closedir(dir);
		return status;
	}
	stream = fopen(path, "r");
	if (!stream)
		return recording_fail(rec, "%s", strerror(errno));
	status = recording_read_stream(rec, stream);
	fclose(stream);
	if (!status && rec->is_directory)
		return recording_fail(rec,
				      "only a part of a --threads recording; name its directory");
	return status;
}
