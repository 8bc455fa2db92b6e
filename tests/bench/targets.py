# SPDX-License-Identifier: GPL-2.0
"""What zenpmu's figure should be, given that of the cpu driver."""

from dataclasses import dataclass
from typing import Callable


@dataclass(frozen=True)
class Target:
    text: str
    is_met: Callable[[float, float], bool]  # of zenpmu's figure and cpu's


def fewer(factor: float) -> Target:
    return Target(f"{factor:g}x fewer", lambda ours, cpu: ours * factor <= cpu)


def at_most_more(percent: float) -> Target:
    return Target(f"at most {percent:g}% more" if percent else "no more",
                  lambda ours, cpu: ours <= cpu * (1 + percent / 100))


def under(limit: float) -> Target:
    return Target(f"under {limit:,}", lambda ours, _: ours < limit)


def at_most(limit: float) -> Target:
    return Target(f"at most {limit:,}", lambda ours, _: ours <= limit)


def under_more(limit: float) -> Target:
    return Target(f"under {limit:,} more",
                  lambda ours, cpu: ours < cpu + limit)


def at_least(limit: float) -> Target:
    return Target(f"at least {limit:g}", lambda ours, _: ours >= limit)


NONE = Target("0", lambda ours, _: ours == 0)
