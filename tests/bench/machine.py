# SPDX-License-Identifier: GPL-2.0
"""Running jobs, in the rig or on this machine."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from rows import Job
from summary import Rounds

CHECKOUT = Path(__file__).resolve().parents[2]
GUEST_TIMEOUT_S = 3600

Results = dict[Job, Rounds]


class MeasureError(Exception):
    pass


def _run(command: list[str], jobs: list[Job]) -> Results:
    results: Results = {}
    # The rig copies its working directory into the guest, and back.
    with tempfile.TemporaryDirectory() as empty, subprocess.Popen(
            command + [str(job) for job in jobs], cwd=empty, text=True,
            stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            figures = json.loads(line)
            number = figures.pop("job")
            if jobs[number] not in results and sys.stderr.isatty():
                print(f"{number + 1}/{len(jobs)} {jobs[number]}",
                      file=sys.stderr)
            results.setdefault(jobs[number], []).append(figures)
    if process.returncode or len(results) != len(jobs):
        raise MeasureError(f"{len(results)} of {len(jobs)} jobs gave figures, "
                           f"and the status was {process.returncode}")
    return results


def run_on_host(jobs: list[Job]) -> Results:
    return _run([str(CHECKOUT / "tests/bench/on_host")], jobs)


def run_in_rig(jobs: list[Job], kernel: str, profile: str) -> Results:
    """One boot, and another for the jobs that need more than two CPUs."""
    boots: dict[int, list[Job]] = {}
    for job in jobs:
        boots.setdefault(max(job.cpus, 2), []).append(job)

    results: Results = {}
    for cpus, batch in boots.items():
        results |= _run([str(CHECKOUT / "scripts/run"), f"--kernel={kernel}",
                         f"--cpu={profile}", f"--smp={cpus}",
                         f"--timeout={GUEST_TIMEOUT_S}", "measure"], batch)
    return results
