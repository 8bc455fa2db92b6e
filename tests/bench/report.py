# SPDX-License-Identifier: GPL-2.0
"""The results, and their table."""

import json
from dataclasses import asdict, dataclass

import summary
from machine import Results
from rows import METRICS, SUMMARIES, Job, Row
from summary import Figure


@dataclass(frozen=True)
class Line:
    section: str
    work: str
    metric: str
    cpu: Figure | None
    zenpmu: Figure
    target: str | None
    met: bool | None


@dataclass(frozen=True)
class Report:
    machine: str
    emulated: bool
    lines: list[Line]


def _shown_metric(row: Row) -> str:
    return "growth" if row.in_percent else row.metric


def _figure(results: Results, row: Row, job: Job, since: Job | None) -> Figure:
    """Rounded as it is printed, so that a verdict follows from the table."""
    summarize = SUMMARIES.get(row.metric, summary.median)
    figure = summarize(results[job], row.metric)
    base = summarize(results[since], row.metric).value if since else 0
    scale = 100 / base if row.in_percent else 1
    decimals = METRICS[_shown_metric(row)][1]
    # Adding zero turns a negative zero into a plain one.
    value, low, high = (round((number - base) * scale, decimals) + 0.0
                        for number in (figure.value, figure.low, figure.high))
    return Figure(value, low, high, figure.rounds)


def judge(section: str, row: Row, results: Results) -> Line:
    ours = _figure(results, row, row.job, row.since)
    cpu = text = met = None
    if row.beside_cpu:
        cpu = _figure(results, row, row.job.on_cpu(),
                      row.since.on_cpu() if row.since else None)
    if row.target:
        text = row.target.text
        met = row.target.is_met(ours.value, cpu.value if cpu else 0)
    return Line(section, row.work, _shown_metric(row), cpu, ours, text, met)


def show_number(number: float, metric: str) -> str:
    return f"{number:,.{METRICS[metric][1]}f}".removesuffix(".0")


def _cell(figure: Figure | None, metric: str) -> str:
    if not figure:
        return ""
    value, low, high = (show_number(number, metric)
                        for number in (figure.value, figure.low, figure.high))
    return f"{value} ({low} to {high})" if metric == "ns" else value


def _table(lines: list[Line]) -> str:
    """In Markdown, aligned so that it reads as plain text too."""
    rows = [["Work", "Figure", "cpu", "zenpmu", "Target", ""]]
    for before, line in zip([None, *lines], lines):
        rows.append([
            "" if before and before.work == line.work else line.work,
            METRICS[line.metric][0], _cell(line.cpu, line.metric),
            _cell(line.zenpmu, line.metric), line.target or "",
            {None: "", True: "met", False: "MISSED"}[line.met]])

    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    sides = "<<>><<"
    rows.insert(1, ["-" * (width - 1) + (":" if side == ">" else "-")
                    for width, side in zip(widths, sides)])
    return "\n".join(
        "| " + " | ".join(f"{cell:{side}{width}}" for cell, side, width
                          in zip(row, sides, widths)) + " |" for row in rows)


def as_text(report: Report) -> str:
    sections: dict[str, list[Line]] = {}
    for line in report.lines:
        sections.setdefault(line.section, []).append(line)
    note = ("Emulated: these are counts, not timings." if report.emulated else
            "Times are medians, with the lowest and the highest round.")
    return "\n\n".join([f"{report.machine}. {note}",
                        *(f"{name}:\n\n{_table(lines)}"
                          for name, lines in sections.items())])


def as_json(report: Report) -> str:
    return json.dumps(asdict(report), indent=2)
