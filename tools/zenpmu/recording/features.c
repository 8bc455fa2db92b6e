// SPDX-License-Identifier: GPL-2.0
/* perf's optional headers: where it ran, and its events' names and PMUs. */
#include <ctype.h>
#include <sys/param.h>

#include "internal.h"

#define SWITCH_OUTPUT	"--switch-output"

static void take_text(struct cursor *from, char text[RECORDING_TEXT_MAX])
{
	struct cursor part = take(from, take_u32(from));
	size_t length = MIN(part.left, RECORDING_TEXT_MAX - 1);

	memcpy(text, part.at, length);
	text[length] = '\0';
}

static void parse_host(struct recording *rec, struct cursor *data)
{
	take_text(data, rec->host);
}

static void parse_kernel(struct recording *rec, struct cursor *data)
{
	take_text(data, rec->kernel);
}

/* Since 6.5, perf forgets a task as soon as it has processed its EXIT. */
static void parse_perf_version(struct recording *rec, struct cursor *data)
{
	take_text(data, rec->perf_version);
	rec->keeps_exited_tasks = isdigit((unsigned char)*rec->perf_version) &&
				  strverscmp(rec->perf_version, "6.5") < 0;
}

static void parse_command_line(struct recording *rec, struct cursor *data)
{
	char word[RECORDING_TEXT_MAX];
	bool is_synth = false;

	for (uint32_t n = take_u32(data); n && !data->overrun; n--) {
		take_text(data, word);
		if (!strcmp(word, "--"))
			break;
		if (!strncmp(word, SWITCH_OUTPUT, strlen(SWITCH_OUTPUT)))
			rec->is_split = true;
		if (!strcmp(word, is_synth ? "no" : "--synth=no"))
			rec->omits_tasks = true;
		is_synth = !strcmp(word, "--synth");
	}
}

/* They come in the order of the attributes, which precede them. */
static void parse_names(struct recording *rec, struct cursor *data)
{
	uint32_t count = take_u32(data);
	uint32_t attr_size = take_u32(data);
	struct event *event;
	uint64_t ids;

	for (event = rec->events; event && count--; event = event->next) {
		take(data, attr_size);
		ids = take_u32(data);
		take_text(data, event->name);
		take(data, ids * sizeof(uint64_t));
	}
}

/* The kernel hands generic events to the PMU of the raw type. */
static uint32_t pmu_type(const struct perf_event_attr *attr)
{
	if (attr->type != PERF_TYPE_HARDWARE &&
	    attr->type != PERF_TYPE_HW_CACHE)
		return attr->type;
	return attr->config >> PERF_PMU_TYPE_SHIFT ?: PERF_TYPE_RAW;
}

static void parse_pmus(struct recording *rec, struct cursor *data)
{
	char name[RECORDING_TEXT_MAX];
	struct event *event;
	uint32_t type;

	for (uint32_t n = take_u32(data); n && !data->overrun; n--) {
		type = take_u32(data);
		take_text(data, name);
		for (event = rec->events; event; event = event->next)
			if (pmu_type(&event->attr) == type)
				strcpy(event->pmu, name);
	}
}

static void parse_directory(struct recording *rec, struct cursor *data)
{
	take_u64(data);
	rec->is_directory = true;
}

/* Mainline's "cpu" has no capability of this name. */
static void parse_cpu_caps(struct recording *rec, struct cursor *data)
{
	char name[RECORDING_TEXT_MAX], value[RECORDING_TEXT_MAX];

	for (uint32_t n = take_u32(data); n && !data->overrun; n--) {
		take_text(data, name);
		take_text(data, value);
		if (!strcmp(name, "generation"))
			rec->cpu_is_zenpmu = true;
	}
}

static void (*const parsers[])(struct recording *rec, struct cursor *data) = {
	[FEATURE_HOSTNAME] = parse_host,
	[FEATURE_OSRELEASE] = parse_kernel,
	[FEATURE_VERSION] = parse_perf_version,
	[FEATURE_CMDLINE] = parse_command_line,
	[FEATURE_EVENT_DESC] = parse_names,
	[FEATURE_PMU_MAPPINGS] = parse_pmus,
	[FEATURE_DIR_FORMAT] = parse_directory,
	[FEATURE_CPU_PMU_CAPS] = parse_cpu_caps,
};

bool feature_is_wanted(uint64_t feature)
{
	return feature < sizeof(parsers) / sizeof(*parsers) && parsers[feature];
}

/* In a pipe, a feature that perf had nothing to say about comes empty. */
int feature_parse(struct recording *rec, uint64_t feature, struct cursor data)
{
	if (!feature_is_wanted(feature) || !data.left)
		return 0;
	parsers[feature](rec, &data);
	if (data.overrun)
		return recording_fail(rec, "damaged: header %u is malformed",
				      (unsigned int)feature);
	return 0;
}
