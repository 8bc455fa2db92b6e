// SPDX-License-Identifier: GPL-2.0
/* zenpmu doctor: why is nothing counted? */
#include "../lib/command.h"
#include "checks.h"

static void run_checks(const struct adoption *now, const struct trial *trial)
{
	bool supported = check_cpu();

	check_hypervisor(trial);
	check_module(supported);
	check_dkms();
	check_signing();
	check_paranoid(trial);
	check_rdpmc();
	check_watchdog(now, trial);
	check_mode(trial);
	if (driver_is_loaded())
		check_adoption(now, trial);
	check_unserved(now);
	check_perf(trial);
	if (driver_is_loaded())
		check_counting(trial);
	if (trial->can_count)
		check_sampling(trial);
}

static const char *conclusion(json_object *report)
{
	if (get_count(report, "can_sample"))
		return "can count and sample";
	if (get_count(report, "can_count"))
		return "can count, but not sample";
	if (!has_text(report, "adopt", "none"))
		return "cannot count now, but adopts other drivers' samplers";
	return "cannot count now";
}

static void print_checks(FILE *out, json_object *report)
{
	json_object *check;

	for_each_item(check, report, "checks") {
		fprintf(out, "%-8s%-13s%s\n", get_text(check, "result"),
			get_text(check, "name"), get_text(check, "message"));
		if (get_value(check, "cure"))
			fprintf(out, "%21scure: %s\n", "",
				get_text(check, "cure"));
	}
	fprintf(out, "\nzenpmu %s.\n", conclusion(report));
}

static enum status run_doctor(int argc, char **argv)
{
	json_object *report = must(json_object_new_object());
	struct trial trial = {};
	struct adoption now;

	parse_common_options(&doctor_command, argc, argv);
	adoption_survey(&now);
	if (driver_has_pmu())
		run_trial(&trial);
	put_flag(report, "can_count", trial.can_count);
	put_flag(report, "can_sample", trial.can_sample);
	put_text(report, "mode", !trial.can_count ? NULL :
				 trial.borrowed ? "borrow" : "own");
	put_text(report, "adopt", adopt_names[now.setting]);
	collect_findings(report);
	run_checks(&now, &trial);
	return output_report(report, print_checks,
			     trial.can_count ? STATUS_OK : STATUS_NO);
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "find out whether this host can count, and why not",
	.help = "usage: zenpmu doctor [OPTION]...\n\n"
		"Checks the CPU, the module, the kernel's settings and perf, and counts and\n"
		"samples a known loop. Each problem comes with its cure. It changes nothing,\n"
		"and needs neither root nor the module.\n\n"
		COMMON_HELP "\n"
		"Exit status: 0 zenpmu can count now, for this user; 1 it cannot; 2 bad usage.\n",
	.letters = ":jh",
	.options = (const struct option[]){ OPTION_JSON, OPTION_HELP, {} },
	.run = run_doctor,
};
