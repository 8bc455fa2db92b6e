// SPDX-License-Identifier: GPL-2.0
/* zenpmu topdown: what became of the core's dispatch slots. */
#include <math.h>
#include <string.h>

#include "../lib/driver.h"
#include "../lib/measure.h"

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
};

static const struct core *find_core(void)
{
	const char *generation = driver_attribute("caps/generation") ?: "?";
	unsigned int counters = driver_number("caps/counters");
	const struct core *core = cores;

	while (core->generation && strcmp(core->generation, generation))
		core++;
	if (!core->generation)
		fail("top-down needs the events of Zen 4 or later, and this core is %s",
		     generation);
	if (counters < GROUP_MAX)
		fail("top-down needs %d counters, and this machine offers %u",
		     GROUP_MAX, counters);
	return core;
}

static const char *event_list(const struct core *core, int inputs)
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

/* Counters are read one after another, so a part can just pass its whole. */
static double fraction(double part, double whole)
{
	if (isnan(part) || isnan(whole))
		return NAN;
	return part <= 0 ? 0 : part >= whole ? 1 : part / whole;
}

static json_object *add_node(json_object *siblings, const char *name,
			     double share)
{
	json_object *node = append_object(siblings);

	put_text(node, "name", name);
	put_real(node, "share", share);
	return put_array(node, "children");
}

static void add_tree(json_object *report, const double *n, double width,
		     int level)
{
	double empty = width * n[EMPTY_CYCLES], ops = width * n[OP_CYCLES];
	const struct {
		const char *name;
		double share;
		const char *part, *rest;
		double split;
	} nodes[] = {
		{ "frontend_bound", fraction(n[FRONTEND], empty),
		  "latency", "bandwidth",
		  fraction(width * n[FRONTEND_ALL_SLOTS], n[FRONTEND]) },
		{ "bad_speculation", fraction(n[DISPATCHED] - n[RETIRED], ops),
		  "mispredicts", "pipeline_restarts",
		  fraction(n[MISPREDICTS], n[MISPREDICTS] + n[RESTARTS]) },
		{ "backend_bound", fraction(n[BACKEND], empty),
		  "memory", "core",
		  fraction(n[INCOMPLETE_LOAD], n[INCOMPLETE]) },
		{ "retiring", fraction(n[RETIRED], ops),
		  "microcode", "fastpath",
		  fraction(n[MICROCODED], n[RETIRED]) },
		{ "smt_contention", fraction(n[OTHER_THREAD], empty),
		  NULL, NULL, 0 },
		{}
	}, *node;
	json_object *tree = put_array(report, "tree"), *children;

	for (node = nodes; node->name; node++) {
		children = add_node(tree, node->name, node->share);
		if (level < 2 || !node->part)
			continue;
		add_node(children, node->part, node->share * node->split);
		add_node(children, node->rest, node->share * (1 - node->split));
	}
}

/* Fills @counts, and returns the least share of the time that a group ran. */
static double read_inputs(const struct measurement *m, double *counts,
			  int inputs)
{
	const struct event *event = m->result.events;
	struct reading reading;
	double running = 1;

	for (int i = 0; i < INPUTS; i++)
		counts[i] = NAN;
	for (int i = 0; i < inputs; i++, event = event->next) {
		if (!event || !event->instances)
			fail("perf could not open the events; 'zenpmu doctor' tells why");
		reading = reading_of(event);
		counts[i] = reading.scaled;
		running = fmin(running, fraction(reading.running,
						 reading.enabled));
	}
	if (!(counts[EMPTY_CYCLES] > 0 && counts[OP_CYCLES] > 0))
		fail("not every group got a turn: measure for longer, or see 'zenpmu status'");
	return running;
}

static void add_warnings(json_object *report)
{
	json_object *node;
	double sum = 0;

	for_each_item(node, report, "tree")
		sum += get_real(node, "share");
	if (fabs(sum - 1) > SUM_TOLERANCE)
		add_note(report, "warnings", "uneven",
			 "level 1 adds up to %.0f%%: the groups saw different phases, so measure for longer",
			 100 * sum);
	if (!get_real(report, "running"))
		add_note(report, "warnings", "too_short",
			 "a group of level 2 never got a turn: measure for longer");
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
	fputs("|\n", out);
}

static void print_tree(FILE *out, json_object *report)
{
	json_object *node;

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
	struct measurement m = {};
	const struct core *core;
	double counts[INPUTS];
	int level = 2, inputs;
	json_object *report;

	while (measure_next_option(&m, &topdown_command, argc, argv) != -1) {
		if (strcmp(optarg, "1") && strcmp(optarg, "2"))
			usage_error(&topdown_command, "the level is 1 or 2");
		level = *optarg - '0';
	}
	driver_require_pmu();
	core = find_core();
	inputs = level == 1 ? MISPREDICTS : INPUTS;
	report = measure(&m, event_list(core, inputs));

	put_real(report, "running", read_inputs(&m, counts, inputs));
	put_text(report, "generation", core->generation);
	put_count(report, "width", core->width);
	put_rounded(report, "cycles", counts[EMPTY_CYCLES]);
	put_flag(report, "user_only", m.result.events->attr.exclude_kernel);
	add_tree(report, counts, core->width, level);
	add_warnings(report);
	return output_report(report, print_tree, measure_status(&m));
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
	.options = (const struct option[]){
		{ "level", required_argument, NULL, 'l' },
		OPTION_ALL_CPUS, OPTION_PID, OPTION_OUTPUT,
		OPTION_JSON, OPTION_HELP,
		{}
	},
	.run = run_topdown,
};
