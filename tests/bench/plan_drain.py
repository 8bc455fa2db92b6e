# SPDX-License-Identifier: GPL-2.0
"""The rows of the drain's sections."""

from typing import Iterator

from rows import Job, Row
from targets import NONE, Target, at_most, fewer, under, under_more

SMALL_KB, DEFAULT_KB, LARGEST_KB = 512, 16384, 65536

# Each period is short, but several times what its sample costs.
PLAIN = "period=20000"
FRAMES = "period=25000,frames=16"
DWARF = "period=80000,dwarf=1"

# In the order of measure.h's enum ending.
ENDINGS = "returns", "memory short", "child exits", "hang-up", "never read"

# Instructions vary by about 1% between boots.
NO_DEARER = under(2)
# The kernel keeps events and mappings in trees, so cpu's cost grows too.
LINEAR = under_more(2)


def _replay(kind: str, size: int, backlog_kb: int = DEFAULT_KB,
            threads: int = 1, rounds: int = 1) -> Job:
    return Job("replay", f"{kind},size={size},backlog_kb={backlog_kb},"
               f"threads={threads},rounds={rounds}")


def costs(quick: bool) -> Iterator[Row]:
    for name, kind in ("frame pointers", FRAMES), ("DWARF", DWARF):
        yield Row(f"A reader keeps up, {name}", "backlog_bytes",
                  Job("prompt", f"{kind},size={2 if quick else 10}"), NONE,
                  beside_cpu=False)
    yield Row("A sampler and its ring of two pages", "bytes",
              Job("rings", f"size={30 if quick else 100}"), under_more(16384))

    yield Row("A sample emitted at once", "instructions",
              Job("sample", "events=1,size=1000,rounds=3"), at_most(1870))
    # The kernel's own housekeeping can add a million instructions to a round,
    # or to its baseline. That matters in the short ones, so they are repeated.
    yield Row("The same, of 2,000, with set-up", "instructions",
              Job("brief", f"size=2000,rounds={1 if quick else 9}"), fewer(1.2))

    for name, job in (
            ("16 frames", _replay(FRAMES, 5000 if quick else 20000)),
            ("8 KiB of DWARF", _replay(DWARF, 800, rounds=3))):
        work = f"A sample with {name}"
        yield Row(work, "live", job)
        yield Row(work, "queued", job, beside_cpu=False)
        yield Row(work, "queued_ratio", job, under(2.5), beside_cpu=False)


def _tenfold(work: str, metric: str, jobs: dict[int, Job], target: Target,
             beside_cpu: bool = False) -> Iterator[Row]:
    for size, job in jobs.items():
        yield Row(f"{work}: {size:,}", metric, job, beside_cpu=beside_cpu)
    yield Row(f"{work}: ten times", metric, jobs[max(jobs)], target,
              beside_cpu, since=jobs[min(jobs)], in_percent=True)


def growth(quick: bool) -> Iterator[Row]:
    part = 20 if quick else 1
    threads = {n: _replay(FRAMES, 3000 if quick else 20000, threads=n)
               for n in (100 // part, 1000 // part)}
    yield from _tenfold("Threads", "live", threads, NO_DEARER, beside_cpu=True)
    yield from _tenfold("Threads", "queued", threads, NO_DEARER)

    # A record has about 200 bytes, and a ringful is 2,400 of them.
    sizes = 6400 // part, 64000 // part
    for work, samples_a_kb in ("Half full, KiB", 2.5), ("Overfull, KiB", 7):
        yield from _tenfold(work, "queued", {
            kb: _replay(FRAMES, 2400 + int(kb * samples_a_kb), kb)
            for kb in sizes}, NO_DEARER)

    events = {n: Job("open", f"size={n}")
              for n in ((20, 200) if quick else (1000, 10000))}
    for metric in "opening", "closing":
        yield from _tenfold("Events", metric, events, LINEAR, beside_cpu=True)


def _stalls(name: str, kind: str, backlog_kb: int,
            endings: tuple[str, ...]) -> Iterator[Row]:
    # cpu has no backlog, so one length of stall is enough for it.
    beside_cpu = backlog_kb == SMALL_KB
    # What a backlog adds to each record weighs most with the smallest.
    percent = 30 if kind == PLAIN else 60
    for ending in endings:
        work = f"{backlog_kb:,} KiB, {name}, {ending}"
        job = Job("latency", f"{kind},size={percent},backlog_kb={backlog_kb},"
                  f"ending={ENDINGS.index(ending)}")
        yield Row(work, "irqs_off", job, at_most(100_000), beside_cpu)
        for metric in "reader_wait", "ring_wait":
            yield Row(work, metric, job, at_most(1_000_000), beside_cpu)
        yield Row(work, "merged", job, beside_cpu=False)


def latency(quick: bool) -> Iterator[Row]:
    if quick:
        yield from _stalls("DWARF", DWARF, DEFAULT_KB, ("hang-up",))
        return
    # Small records make the most work of a given number of bytes, but a large
    # backlog of them takes minutes to emulate.
    yield from _stalls("plain", PLAIN, SMALL_KB, ENDINGS)
    yield from _stalls("16 frames", FRAMES, DEFAULT_KB, ENDINGS)
    yield from _stalls("DWARF", DWARF, LARGEST_KB, ENDINGS)
    yield from _stalls("16 frames", FRAMES, LARGEST_KB, ("hang-up",))
