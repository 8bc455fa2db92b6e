# SPDX-License-Identifier: GPL-2.0
"""The table's sections, and the rows of each."""

from dataclasses import dataclass, replace
from typing import Callable, Iterator

import plan_drain
from rows import Job, Row
from targets import (NONE, Target, at_least, at_most, at_most_more, fewer,
                     under)


@dataclass(frozen=True)
class Plan:
    """The rows for one kind of machine. Only the rig counts instructions."""

    host: bool
    quick: bool
    max_cpus: int

    def job(self, work: str, settings: str, size: int, rounds: int) -> Job:
        if self.quick:
            size, rounds = max(size // 10, 50), min(rounds, 2)
        return Job(work, f"{settings},size={size},rounds={rounds}")

    def cost_job(self, work: str, settings: str, size: int) -> Job:
        """A real core is faster, and its times need more rounds."""
        if self.host:
            return self.job(work, settings, 20 * size, 15)
        return self.job(work, settings, size, 3)

    def costs(self, work: str, job: Job,
              **targets: Target | None) -> Iterator[Row]:
        if self.host:
            targets = {"ns": None}
        for metric, target in targets.items():
            yield Row(work, metric, job, target)

    def switch(self, settings: str, long: bool = False) -> Job:
        return self.cost_job("switch", settings, 1000 if long else 200)

    def sample(self, events: int, clock: bool = False) -> Job:
        # In a short run, one task switch would show in the accesses.
        return replace(self, quick=False).cost_job(
            "sample", f"events={events}" + ",clock=1" * clock, 1000)

    def rotate(self, groups: int, interval_ms: int = 1) -> Job:
        return self.cost_job(
            "rotate", f"events=6,groups={groups},interval_ms={interval_ms}",
            400 if interval_ms else 1000)

    def cost(self) -> Iterator[Row]:
        yield from self.costs(
            "Switch out and in, 6 events", self.switch("events=6", long=True),
            accesses=fewer(3), writes=NONE, lvtpc=None, instructions=fewer(2))
        yield from self.costs(
            "One sample, 1 event", self.sample(1),
            accesses=fewer(2), lvtpc=None, instructions=fewer(1.2))
        yield from self.costs(
            "One sample, 6 events", self.sample(6),
            accesses=fewer(3.5), lvtpc=None, instructions=fewer(1.3))
        # Until its interval is changed, cpu's timer falls on the ticks.
        for interval_ms, pace in (0, "tick"), (1, "1 ms"):
            # A short run could miscount its rotations by several percent.
            job = replace(self, quick=False).rotate(2, interval_ms)
            yield from self.costs(
                f"Rotation, 6 to 6, each {pace}", job,
                accesses=fewer(2), lvtpc=None, instructions=fewer(1.5))

    def sharing(self) -> Iterator[Row]:
        """The floor is one reading of each counter in each direction."""
        yield from self.costs(
            "To another cgroup and back, 6 events",
            self.switch("events=6,cgroups=2", long=True),
            accesses=under(12.5), instructions=None)
        yield from self.costs(
            "Switch out and in, 10 equal groups of 2",
            self.switch("events=2,groups=10,equal=1", long=True),
            accesses=under(4.5), instructions=None)

    def accuracy(self) -> Iterator[Row]:
        yield Row("Five users count two events", "running",
                  self.job("users", "events=2,groups=5,equal=1", 200, 1),
                  at_least(100))
        for ms in 1, 2, 4, 8:
            phases = f"busy_us={ms}000,idle_us={ms}000"
            yield Row(f"Two groups, phases of {ms} ms", "error",
                      self.job("phases", phases, 3000, 5), under(5))
        yield Row("Processes shorter than a period", "share_error",
                  self.job("children", "events=1", 200, 1), under(2))

    def idle(self) -> Iterator[Row]:
        job = self.job("idle", "groups=0", 2000, 1)
        for metric in "accesses", "timers", "wakeups":
            if not (self.host and metric == "accesses"):
                yield Row("Loaded, no event open", metric, job, NONE,
                          beside_cpu=False)

    def borrow(self) -> Iterator[Row]:
        yield from self.costs(
            "One borrowed sample", replace(self.sample(1), subject="borrow"),
            accesses=at_most_more(0), instructions=at_most_more(15))

    def adopt(self) -> Iterator[Row]:
        """The events name cpu, or cpu-clock, in both columns."""
        yield from self.costs(
            "One adopted sample, cpu",
            replace(self.sample(1), subject="samples"),
            accesses=at_most_more(0), instructions=at_most_more(8))
        yield from self.costs(
            "One adopted sample, cpu-clock",
            replace(self.sample(1, clock=True), subject="samples"),
            instructions=at_most_more(8))
        # The aim is none more, and rounds of the same job differ by 0.3%.
        yield from self.costs(
            "Switch, 6 events, adopt=samples",
            replace(self.switch("events=6", long=True), subject="samples"),
            accesses=at_most_more(0), instructions=at_most_more(0.5))
        # The watchdog leaves five counters, on which a group of six never runs.
        job = self.switch("events=6,apart=1,watchdog=1", long=True)
        yield from self.costs(
            "Switch, 6 events, adopt=all, watchdog on",
            replace(job, subject="all"),
            accesses=at_most(12), instructions=None, scheduled=None)

    def backlog(self) -> Iterator[Row]:
        for reader, whose in enumerate(("Another's", "The reader's")):
            job = self.cost_job("syscall", f"reader={reader}", 10000)
            for row in self.costs(f"{whose} system call, with a backlog", job,
                                  instructions=None):
                yield replace(row, beside_cpu=False)

    def series(self, work: str, jobs: dict[int, Job],
               target: Target | None = at_most_more(0)) -> Iterator[Row]:
        """A cost at each size, and its growth from the first to the last."""
        for size, job in jobs.items():
            yield from self.costs(f"{work}: {size}", job, instructions=None)
        first, last = min(jobs), max(jobs)
        for row in self.costs(f"{work}: growth", jobs[last],
                              instructions=target):
            yield replace(row, since=jobs[first])

    def scale(self) -> Iterator[Row]:
        yield from self.series("Switch, full groups", {
            n: self.switch(f"events=6,groups={n}") for n in (1, 10, 100)})
        # These all run on zenpmu, and only three of them on cpu.
        yield from self.series("Switch, equal groups of 2", {
            n: self.switch(f"events=2,groups={n},equal=1")
            for n in (1, 10, 100)}, target=None)
        yield from self.series("Rotation, full groups", {
            n: self.rotate(n) for n in (2, 10, 100)})
        yield from self.series("Switch, cgroups", {
            n: self.switch(f"events=2,cgroups={n}") for n in (20, 200)})

    def cpus(self) -> Iterator[Row]:
        """Every CPU does the work at once, and the figure is for one."""
        for work, job in (("Switch", self.switch("events=6,groups=1")),
                          ("Sample", self.sample(1))):
            yield from self.series(f"{work}, CPUs", {
                n: replace(job, cpus=min(n, self.max_cpus)) for n in
                (min(2, self.max_cpus), self.max_cpus)})

    def memory(self) -> Iterator[Row]:
        for sampling, kind in enumerate(("counting", "sampling")):
            yield Row(f"One {kind} event", "bytes",
                      self.job("memory", f"sampling={sampling}", 1500, 1))

    def intervals(self) -> Iterator[Row]:
        for work, phases in {
            "Steady": "idle_us=0",
            "Bursty": "busy_us=2000,idle_us=10000,random=1",
            "Phases of 1 ms": "busy_us=1000,idle_us=1000",
            "Phases of 4 ms": "busy_us=4000,idle_us=4000",
        }.items():
            job = self.job("phases", phases, 300, 100)
            yield Row(work, "coverage", job, at_least(90), beside_cpu=False)
            yield Row(work, "half_width", job, beside_cpu=False)
            yield Row(work, "error", job, beside_cpu=False)


SECTIONS: dict[str, Callable[[Plan], Iterator[Row]]] = {
    "cost": Plan.cost,
    "sharing": Plan.sharing,
    "accuracy": Plan.accuracy,
    "idle": Plan.idle,
    "borrow": Plan.borrow,
    "adopt": Plan.adopt,
    "backlog": Plan.backlog,
    "scale": Plan.scale,
    "cpus": Plan.cpus,
    "memory": Plan.memory,
    "intervals": Plan.intervals,
    "drain": lambda plan: plan_drain.costs(plan.quick),
    "growth": lambda plan: plan_drain.growth(plan.quick),
    "latency": lambda plan: plan_drain.latency(plan.quick),
}
# These add up the instructions of several CPUs, or need one to a nanosecond.
RIG_SECTIONS = ["drain", "growth", "latency"]
DEFAULT_SECTIONS = ["cost", "accuracy", "idle", "borrow", "adopt"]
