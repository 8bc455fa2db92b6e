// SPDX-License-Identifier: GPL-2.0
/* zenpmu topdown: what became of the core's dispatch slots. */
#include <math.h>
#include <string.h>

#include "../lib/driver.h"
#include "../measure/measure.h"

#define BAR_WIDTH	40
/* One of the six counters is left for the NMI watchdog. */
#define GROUP_MAX	5
/* How far from 100% level 1 may add up before that is worth a warning. */
#define SUM_TOLERANCE	0.05

/*
 * Three groups, which take turns. Each ratio is between events of one group,
 * so it needs no scaling and both of its terms saw the same instructions.
 */
enum input {
	EMPTY_CYCLES, FRONTEND, FRONTEND_ALL_SLOTS, BACKEND, OTHER_THREAD,
	OP_CYCLES, DISPATCHED, RETIRED, MICROCODED,
	MISPREDICTS, RESTARTS, INCOMPLETE, INCOMPLETE_LOAD,
	INPUTS
};

static const char *const input_events[INPUTS] = {
	[EMPTY_CYCLES]		= "zen_cycles",
	[FRONTEND]		= "zen_empty_slots_frontend",
	[FRONTEND_ALL_SLOTS]	= "zen_empty_slots_frontend",	/* with cmask */
	[BACKEND]		= "zen_empty_slots_backend",
	[OTHER_THREAD]		= "zen_empty_slots_smt",
	[OP_CYCLES]		= "zen_cycles",
	[DISPATCHED]		= "zen_ops_dispatched",
	[RETIRED]		= "zen_ops",
	[MICROCODED]		= "zen_ops_microcoded",
	[MISPREDICTS]		= "zen_branch_misses",
	[RESTARTS]		= "zen_pipeline_restarts",
	[INCOMPLETE]		= "zen_no_retire_incomplete",
	[INCOMPLETE_LOAD]	= "zen_no_retire_load",
};

static const struct core {
	const char *generation;
	int width;		/* slots a cycle */
} cores[] = {
	{ "zen4", 6 },
	{ "zen5", 8 },
	{ "zen6", 8 },
	{}
}, *core;

static void find_core(void)
{
	const char *generation = driver_attribute("caps/generation") ?: "?";
	unsigned int counters = driver_number("caps/counters");

	core = cores;
	while (core->generation && strcmp(core->generation, generation))
		core++;
	if (!core->generation)
		fail("top-down needs the events of Zen 4 or later, and this core is %s",
		     generation);
	if (counters < GROUP_MAX)
		fail("top-down needs %d counters, and this machine offers %u",
		     GROUP_MAX, counters);
}

static const char *event_list(int inputs)
{
	const char *list = "", *pmu = driver_pmu(), *before, *terms;

	for (int i = 0; i < inputs; i++) {
		before = !i ? "{" :
			 i == OP_CYCLES || i == MISPREDICTS ? "},{" : ",";
		terms = i == FRONTEND_ALL_SLOTS ?
			text(",cmask=%d", core->width) : "";
		list = text("%s%s%s/%s%s/", list, before, pmu, input_events[i],
			    terms);
	}
	return text("%s}", list);
}

/* A figure, and half of its 95% interval. Margins add in full, as a ratio's do. */
struct figure {
	double value, margin;
};

static struct figure sum(struct figure a, double sign, struct figure b)
{
	return (struct figure){ a.value + sign * b.value, a.margin + b.margin };
}

static struct figure product(struct figure a, struct figure b)
{
	return (struct figure){ a.value * b.value,
				a.margin * b.value + b.margin * a.value };
}

/* Counters are read one after another, so a part can just pass its whole. */
static struct figure fraction(struct figure part, struct figure whole)
{
	struct figure share = { NAN, NAN };

	if (isnan(part.value) || isnan(whole.value))
		return share;
	share.value = part.value <= 0 ? 0 :
		      part.value >= whole.value ? 1 : part.value / whole.value;
	share.margin = (part.margin + share.value * whole.margin) / whole.value;
	return share;
}

static json_object *add_node(json_object *siblings, const char *name,
			     struct figure share)
{
	json_object *node = append_object(siblings);

	put_text(node, "name", name);
	put_real(node, "share", share.value);
	put_real(node, "margin", share.margin > 1 ? 1 : share.margin);
	return put_array(node, "children");
}

static void add_tree(json_object *report, const struct figure *n, bool has_level_2)
{
	const struct figure width = { core->width, 0 }, one = { 1, 0 };
	struct figure empty = product(width, n[EMPTY_CYCLES]);
	struct figure ops = product(width, n[OP_CYCLES]);
	const struct {
		const char *name;
		struct figure share;
		const char *part, *rest;
		struct figure split;
	} nodes[] = {
		{ "frontend_bound", fraction(n[FRONTEND], empty),
		  "latency", "bandwidth",
		  fraction(product(width, n[FRONTEND_ALL_SLOTS]), n[FRONTEND]) },
		{ "bad_speculation",
		  fraction(sum(n[DISPATCHED], -1, n[RETIRED]), ops),
		  "mispredicts", "pipeline_restarts",
		  fraction(n[MISPREDICTS], sum(n[MISPREDICTS], 1, n[RESTARTS])) },
		{ "backend_bound", fraction(n[BACKEND], empty),
		  "memory", "core",
		  fraction(n[INCOMPLETE_LOAD], n[INCOMPLETE]) },
		{ "retiring", fraction(n[RETIRED], ops),
		  "microcode", "fastpath",
		  fraction(n[MICROCODED], n[RETIRED]) },
		{ "smt_contention", fraction(n[OTHER_THREAD], empty),
		  NULL, NULL, {} },
		{}
	}, *node;
	json_object *tree = put_array(report, "tree"), *children;

	for (node = nodes; node->name; node++) {
		children = add_node(tree, node->name, node->share);
		if (!has_level_2 || !node->part)
			continue;
		add_node(children, node->part, product(node->share, node->split));
		add_node(children, node->rest,
			 product(node->share, sum(one, -1, node->split)));
	}
}

/* Fills @inputs, and returns the least share of the time that a group ran. */
static double read_inputs(struct figure *inputs, const struct count *counts,
			  size_t number)
{
	double running = 1;

	for (size_t i = 0; i < INPUTS; i++) {
		inputs[i] = (struct figure){ NAN, NAN };
		if (i >= number)
			continue;
		if (!counts[i].event->instances)
			fail("perf could not open the events; 'zenpmu doctor' tells why");
		inputs[i] = (struct figure){ counts[i].scaled, counts[i].margin };
		running = fmin(running, counts[i].running ?
			       (double)counts[i].running / counts[i].enabled : 0);
	}
	/* One report of several may well be of a time when nothing ran. */
	if (!output_is_lines &&
	    !(inputs[EMPTY_CYCLES].value > 0 && inputs[OP_CYCLES].value > 0))
		fail("not every group got a turn: measure for longer, or see 'zenpmu status'");
	return running;
}

static void add_warnings(json_object *report)
{
	json_object *node;
	double total = 0;

	for_each_item(node, report, "tree")
		total += get_real(node, "share");
	if (fabs(total - 1) > SUM_TOLERANCE)
		add_note(report, "warnings", "uneven",
			 "level 1 adds up to %.0f%%: the groups saw different phases, so measure for longer",
			 100 * total);
	if (!get_real(report, "running"))
		add_note(report, "warnings", "too_short",
			 "a group never got a turn: measure for longer");
}

static void describe(json_object *report, const struct count *counts,
		     size_t number)
{
	struct figure inputs[INPUTS];

	put_real(report, "running", read_inputs(inputs, counts, number));
	put_text(report, "generation", core->generation);
	put_count(report, "width", core->width);
	put_rounded(report, "cycles", inputs[EMPTY_CYCLES].value);
	put_flag(report, "user_only", counts->event->attr.exclude_kernel);
	add_tree(report, inputs, number == INPUTS);
	if (counts->enabled)
		add_warnings(report);
	if (output_is_lines)
		warn_of_margins(report, counts, number);
}

static const char *margin_text(json_object *node)
{
	double margin = get_real(node, "margin");

	return isnan(margin) ? "" : text(" +- %.1f", 100 * margin);
}

static void print_node(FILE *out, json_object *node, const char *branch)
{
	double share = get_real(node, "share");
	char mark = *branch ? '=' : '#';

	fprintf(out, "%s%-*s", branch, 22 - (int)strlen(branch),
		get_text(node, "name"));
	if (isnan(share)) {
		fputs("     ?\n", out);
		return;
	}
	fprintf(out, "%5.1f%% |", 100 * share);
	for (long i = 0; i < BAR_WIDTH; i++)
		fputc(i < lround(share * BAR_WIDTH) ? mark : ' ', out);
	fprintf(out, "|%s\n", margin_text(node));
}

/* One of several reports is a line with level 1, and none if nothing ran. */
static void print_line(FILE *out, json_object *report)
{
	json_object *node;

	if (get_count(report, "cycles")) {
		fputs(report_label(report), out);
		for_each_item(node, report, "tree")
			fprintf(out, " %s %.1f%%%s", get_text(node, "name"),
				100 * get_real(node, "share"), margin_text(node));
		fputc('\n', out);
	}
	print_notes(out, report, "warnings",
		    text("%swarning", report_label(report)));
}

static void print_tree(FILE *out, json_object *report)
{
	json_object *node;

	if (output_is_lines) {
		print_line(out, report);
		return;
	}
	fprintf(out, "Dispatch slots: %s, %ju a cycle, %ju cycles%s\n\n",
		get_text(report, "generation"), get_count(report, "width"),
		get_count(report, "cycles"),
		get_count(report, "user_only") ? ", user mode only" : "");
	for_each_item(node, report, "tree") {
		print_node(out, node, "");
		if (!get_length(node, "children"))
			continue;
		print_node(out, get_item(node, "children", 0), "|- ");
		print_node(out, get_item(node, "children", 1), "`- ");
	}
	fprintf(out, "\nEach group ran for at least %.0f%% of the time.\n",
		floor(100 * get_real(report, "running")));
	print_notes(out, report, "warnings", "warning");
}

static enum status run_topdown(int argc, char **argv)
{
	static const struct reporter reporter = { describe, print_tree };
	struct target target = {};
	int inputs = INPUTS;

	while (target_next_option(&target, &topdown_command, argc, argv) != -1) {
		if (strcmp(optarg, "1") && strcmp(optarg, "2"))
			usage_error(&topdown_command, "the level is 1 or 2");
		inputs = *optarg == '1' ? MISPREDICTS : INPUTS;
	}
	if (target.cgroups && strchr(target.cgroups, ','))
		usage_error(&topdown_command,
			    "-G takes one cgroup here; use --for-each-cgroup");
	driver_require_pmu();
	find_core();
	return measure(&target, event_list(inputs), &reporter);
}

const struct command topdown_command = {
	.name = "topdown",
	.summary = "show where the pipeline's slots go (Zen 4 and later)",
	.help = "usage: zenpmu topdown [OPTION]... [--] [COMMAND [ARGUMENT]...]\n\n"
		"Divides the core's dispatch slots into front end, bad speculation, back\n"
		"end, retiring and SMT contention, and all but the last in two again.\n\n"
		"  -l, --level N        1, or 2 (the default)\n"
		TARGET_HELP,
	.letters = TARGET_LETTERS "l:",
	.options = TARGET_OPTIONS({ "level", required_argument, NULL, 'l' }),
	.run = run_topdown,
};
