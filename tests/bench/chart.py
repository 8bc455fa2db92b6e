# SPDX-License-Identifier: GPL-2.0
"""The README's chart: for each cost a pair of bars, on a scale of its own."""

from html import escape
from typing import Iterator

from report import Line, Report, show_number
from rows import METRICS

CHARTED = "accesses", "instructions", "ns"
COLOURS = {"cpu": "#8c959f", "zenpmu": "#0969da"}
MARGIN, HEADER, FOOTER = 16, 64, 24
LABEL_WIDTH, COLUMN_WIDTH, BAR_WIDTH = 220, 280, 210
ROW_HEIGHT, BAR_HEIGHT = 48, 16


def _text(x: float, y: float, text: str, weight: str = "normal") -> str:
    return (f'<text x="{x:g}" y="{y:g}" font-weight="{weight}">'
            f'{escape(text)}</text>')


def _bar(x: float, y: float, width: float, driver: str, label: str) -> str:
    return (f'<rect x="{x:g}" y="{y:g}" width="{width:.1f}" '
            f'height="{BAR_HEIGHT}" fill="{COLOURS[driver]}"/>'
            + _text(round(x + width + 6), y + BAR_HEIGHT - 3, label))


def _pair(x: float, y: float, line: Line) -> Iterator[str]:
    values = {"cpu": line.cpu.value if line.cpu else 0,
              "zenpmu": line.zenpmu.value}
    scale = BAR_WIDTH / max(1, *values.values())
    for place, (driver, value) in enumerate(values.items()):
        yield _bar(x, y + place * (BAR_HEIGHT + 2), max(value, 0) * scale,
                   driver, show_number(value, line.metric))


def as_svg(report: Report) -> str:
    lines = [line for line in report.lines
             if line.section == "cost" and line.metric in CHARTED]
    top = {work: HEADER + place * ROW_HEIGHT for place, work in
           enumerate(dict.fromkeys(line.work for line in lines))}
    left = {metric: MARGIN + LABEL_WIDTH + place * COLUMN_WIDTH
            for place, metric in
            enumerate(dict.fromkeys(line.metric for line in lines))}
    width = max(left.values()) + COLUMN_WIDTH
    height = max(top.values()) + ROW_HEIGHT + FOOTER
    kind = "emulated counts, not timings" if report.emulated else "medians"

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" '
        f'height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        "<title>What zenpmu and the cpu driver cost</title>",
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        _text(MARGIN, height - 12,
              f"{report.machine}; {kind}. Shorter is better."),
    ]
    for place, driver in enumerate(COLOURS):
        parts.append(_bar(MARGIN + 70 * place, MARGIN, BAR_HEIGHT, driver,
                          driver))
    for metric, x in left.items():
        parts.append(_text(x, HEADER - 12, METRICS[metric][0], "bold"))
    for work, y in top.items():
        parts.append(_text(MARGIN, y + BAR_HEIGHT + 5, work))
    for line in lines:
        parts.extend(_pair(left[line.metric], top[line.work], line))
    return "\n".join([*parts, "</svg>\n"])
