# SPDX-License-Identifier: GPL-2.0
"""A row of the table, its metrics, and a job of measure(1) that fills it."""

from dataclasses import dataclass, replace

import summary
from targets import Target

# A metric's name in the table, and its decimals. A tenth of an access is
# coarse enough to leave out the slow check, which runs ten times a second.
METRICS = {
    "accesses": ("register accesses", 1),
    "writes": ("of them writes", 1),
    "lvtpc": ("LVTPC writes", 1),
    "instructions": ("kernel instructions", 0),
    "ns": ("nanoseconds", 0),
    "running": ("time running, %", 1),
    "scheduled": ("events on a counter", 1),
    "error": ("RMS error, %", 2),
    "share_error": ("error in share, points", 1),
    "coverage": ("truth covered, %", 0),
    "half_width": ("half width, %", 2),
    "timers": ("timers", 0),
    "wakeups": ("wake-ups", 0),
    "bytes": ("bytes", 0),
    "backlog_bytes": ("bytes of backlog", 0),
    "live": ("live", 0),
    "queued": ("queued", 0),
    "queued_ratio": ("queued / live", 2),
    "merged": ("merged, %", 1),
    "opening": ("open and map", 0),
    "closing": ("unmap and close", 0),
    "growth": ("growth, %", 1),
    "irqs_off": ("interrupts off", 0),
    "reader_wait": ("wait, reader's CPU", 0),
    "ring_wait": ("wait, ring's CPU", 0),
}

SUMMARIES: dict[str, summary.Summary] = {
    "error": summary.rms,
    "coverage": summary.coverage,
    "half_width": summary.half_width,
}


@dataclass(frozen=True)
class Job:
    work: str
    settings: str
    subject: str = "own"
    cpus: int = 1

    def __str__(self) -> str:
        return f"{self.work},{self.subject},cpus={self.cpus},{self.settings}"

    def on_cpu(self) -> "Job":
        return replace(self, subject="cpu")


@dataclass(frozen=True)
class Row:
    work: str
    metric: str
    job: Job
    target: Target | None = None
    beside_cpu: bool = True
    # If set, the row shows how much the figure has grown since this job's.
    since: Job | None = None
    in_percent: bool = False

    def jobs(self) -> list[Job]:
        ours = [job for job in (self.job, self.since) if job]
        return [job.on_cpu() for job in ours if self.beside_cpu] + ours
