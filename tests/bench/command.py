# SPDX-License-Identifier: GPL-2.0
"""The command line of scripts/bench."""

import argparse
import os
import sys
from pathlib import Path

import chart
import machine
import report
from plan import DEFAULT_SECTIONS, RIG_SECTIONS, SECTIONS, Plan

MAX_CPUS = 16


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Measures zenpmu beside the kernel's cpu driver, in one "
        "boot of the rig. See docs/performance.md.",
        epilog="Status 0: measured, whether or not the targets are met; "
        "1: could not measure; 2: bad usage.")
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION",
        help=f"all, or some of: {', '.join(SECTIONS)} "
        f"(default: {' '.join(DEFAULT_SECTIONS)})")
    add("--kernel", metavar="K", help="as for scripts/run (default 6.12)")
    add("--cpu", metavar="PROFILE", choices=("zen2", "zen4", "zen5", "hygon"),
        help="zen2, zen4 (default), zen5 or hygon")
    add("--host", action="store_true",
        help="measure times on this machine's PMU, as root")
    add("--quick", action="store_true",
        help="do a tenth of most works: the figures are rough")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--chart", metavar="FILE", type=Path,
        help="also draw the cost section, as SVG")

    options = parser.parse_intermixed_args()
    if options.sections == ["all"]:
        options.sections = [name for name in SECTIONS
                            if not (options.host and name in RIG_SECTIONS)]
    options.sections = options.sections or DEFAULT_SECTIONS
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"no section is called '{name}'")
        if options.host and name in RIG_SECTIONS:
            parser.error(f"the section '{name}' needs the rig: no --host")
    if options.host and (options.kernel or options.cpu):
        parser.error("--host does not use the rig: no --kernel or --cpu")
    if options.chart and "cost" not in options.sections:
        parser.error("--chart needs the cost section")
    return options


def _measure(options: argparse.Namespace) -> report.Report:
    cpus = min(os.cpu_count() or 1, MAX_CPUS) if options.host else MAX_CPUS
    plan = Plan(options.host, options.quick, cpus)
    rows = [(name, row) for name in dict.fromkeys(options.sections)
            for row in SECTIONS[name](plan)]
    jobs = list(dict.fromkeys(job for _, row in rows for job in row.jobs()))

    if options.host:
        where = f"Linux {os.uname().release}, on this machine's PMU"
        results = machine.run_on_host(jobs)
    else:
        kernel, profile = options.kernel or "6.12", options.cpu or "zen4"
        where = f"Linux {kernel}, {profile} profile"
        results = machine.run_in_rig(jobs, kernel, profile)
    return report.Report(where, not options.host, [
        report.judge(name, row, results) for name, row in rows])


def main() -> int:
    options = _parse()
    try:
        found = _measure(options)
        print(report.as_json(found) if options.json else report.as_text(found))
        if options.chart:
            options.chart.write_text(chart.as_svg(found))
    except (machine.MeasureError, OSError) as error:
        print(f"scripts/bench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
