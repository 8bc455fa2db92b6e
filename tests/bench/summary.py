# SPDX-License-Identifier: GPL-2.0
"""From a job's rounds to one figure."""

import math
import statistics
from dataclasses import dataclass
from typing import Callable

Rounds = list[dict[str, float]]


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    rounds: int


Summary = Callable[[Rounds, str], Figure]


def _figure(value: float, values: list[float]) -> Figure:
    return Figure(value, min(values), max(values), len(values))


def _column(rounds: Rounds, name: str) -> list[float]:
    return [each[name] for each in rounds if name in each]


def median(rounds: Rounds, name: str) -> Figure:
    values = _column(rounds, name)
    return _figure(statistics.median(values), values)


def rms(rounds: Rounds, name: str) -> Figure:
    values = [abs(value) for value in _column(rounds, name)]
    return _figure(math.hypot(*values) / math.sqrt(len(values)), values)


def half_width(rounds: Rounds, _name: str) -> Figure:
    values = [run["half_width"] for run in rounds]
    return _figure(statistics.median(values), values)


def coverage(rounds: Rounds, _name: str) -> Figure:
    """The percentage of runs whose interval holds the truth."""
    hits = sum(abs(run["error"]) <= run["half_width"] for run in rounds)
    percent = 100 * hits / len(rounds)
    return Figure(percent, percent, percent, len(rounds))
