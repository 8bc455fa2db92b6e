# SPDX-License-Identifier: GPL-2.0
"""Writes recordings that no real run gives at will, for the zenpmu command.

usage: recordings.py KIND ARGUMENT...

Each KIND is a function below. It writes to the working directory.
"""
import random
import struct
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

MMAP, COMM, EXIT, THROTTLE, UNTHROTTLE, FORK, SAMPLE = 1, 3, 4, 5, 6, 7, 9
LOST_SAMPLES, AUXTRACE, COMPRESSED = 13, 71, 81
FINISHED_ROUND = struct.pack('IHH', 68, 0, 8)
USER, COMM_EXEC = 2, 1 << 13
IP, TID, TIME, READ, PERIOD = 1, 2, 4, 1 << 4, 1 << 8
FREQ, SAMPLE_ID_ALL = 1 << 10, 1 << 18
PMU_TYPE = 42
PAGE = 4096
MS = 1000000
START = 1000 * MS


def padded(name: str) -> bytes:
    return name.encode().ljust(len(name) // 8 * 8 + 8, b'\0')


def text(name: str) -> bytes:
    return struct.pack('I', len(padded(name))) + padded(name)


def record(kind: int, misc: int, body: bytes) -> bytes:
    return struct.pack('IHH', kind, misc, 8 + len(body)) + body


def other(kind: int, misc: int, body: bytes, time: int) -> bytes:
    """A record that is no sample. A time of 0 marks a synthesized one."""
    return record(kind, misc, body + struct.pack('QQ', 0, time))


def sample(time: int, period: int | None, pid: int = 1, tid: int = 1,
           ip: int = PAGE) -> bytes:
    body = struct.pack('QIIQ', ip, pid, tid, time)
    return record(SAMPLE, USER,
                  body + (struct.pack('Q', period) if period else b''))


@dataclass
class Header:
    pmu: str = 'zenpmu'
    ids: Sequence[int] = (1,)
    fields: int = IP | TID | TIME | PERIOD
    flags: int = 0
    version: str = '6.12'
    options: Sequence[str] = ()

    def features(self) -> dict[int, bytes]:
        """The version, the command line and the PMUs, by perf's numbers."""
        words = ['perf', 'record', *self.options]
        return {
            5: text(self.version),
            11: struct.pack('I', len(words)) + b''.join(map(text, words)),
            16: struct.pack('II', 1, PMU_TYPE) + text(self.pmu),
        }

    def write(self, path: str, records: Iterable[bytes]) -> None:
        data, features = b''.join(records), self.features()
        ids = struct.pack(f'{len(self.ids)}Q', *self.ids)
        attr = struct.pack('IIQQQQQ16x', PMU_TYPE, 64, 0xc0, 1000, self.fields,
                           0, self.flags | SAMPLE_ID_ALL)
        attr += struct.pack('QQ', 104, len(ids))
        data_at = 104 + len(ids) + len(attr)
        at, table = data_at + len(data) + 16 * len(features), b''
        for feature in features.values():
            table += struct.pack('QQ', at, len(feature))
            at += len(feature)
        start = struct.pack('8s6Q16xQ24x', b'PERFILE2', 104, len(attr),
                            104 + len(ids), len(attr), data_at, len(data),
                            sum(1 << bit for bit in features))
        with open(path, 'wb') as file:
            file.writelines([start, ids, attr, data, table,
                             *features.values()])


@dataclass
class Task:
    pid: int
    tid: int
    name: str
    files: dict[int, str]       # by address; shared by a process's threads
    is_listed: bool = True      # perf synthesizes it at the start of a file

    def comm(self, time: int, misc: int = 0) -> bytes:
        return other(COMM, misc, struct.pack('II', self.pid, self.tid) +
                     padded(self.name), time)

    def mmap(self, time: int, address: int) -> bytes:
        return other(MMAP, USER, struct.pack(
            'IIQQQ', self.pid, self.tid, address, PAGE, 0) +
            padded(self.files[address]), time)

    def life(self, kind: int, time: int, parent: 'Task') -> bytes:
        return other(kind, 0, struct.pack(
            'IIIIQ', self.pid, parent.pid, self.tid, parent.tid, time), time)


@dataclass
class Host:
    """Tasks that fork, exec, map code and exit at random."""
    dice: random.Random
    tasks: list[Task] = field(default_factory=list)
    time: int = START

    def synthesize(self) -> list[bytes]:
        listed = [task for task in self.tasks if task.is_listed]
        return [task.comm(0) for task in listed] + [
            task.mmap(0, address) for task in listed if task.pid == task.tid
            for address in task.files]

    def fork(self, parent: Task, is_thread: bool) -> list[bytes]:
        tid = self.time - START + 100
        if is_thread:
            child = Task(parent.pid, tid, parent.name, parent.files,
                         parent.is_listed)
        else:
            child = Task(tid, tid, parent.name, dict(parent.files),
                         parent.is_listed and self.dice.random() < 0.8)
        self.tasks.append(child)
        return [child.life(FORK, self.time, parent)]

    def map(self, task: Task) -> list[bytes]:
        """New code, or half the time what is there already."""
        address = self.dice.randrange(1, 4) * PAGE
        if address not in task.files or self.dice.random() < 0.5:
            task.files[address] = f'/nowhere/{self.time}'
        return [task.mmap(self.time, address)]

    def change(self) -> list[bytes]:
        task = self.dice.choice(self.tasks)
        is_alone = sum(each.pid == task.pid for each in self.tasks) == 1
        kind = self.dice.choice(['fork', 'thread', 'exit', 'exit', 'exit',
                                 'exec', 'rename', 'map', 'map', 'map'])
        if kind in ('fork', 'thread'):
            return self.fork(task, kind == 'thread')
        if kind == 'exit' and task.tid > 1 and (is_alone or
                                                task.tid != task.pid):
            self.tasks.remove(task)
            return [task.life(EXIT, self.time, task)]
        if kind == 'rename' and task.is_listed:
            task.name = f'r{self.time}'
            return [task.comm(self.time)]
        if kind == 'exec' and task.is_listed and is_alone:
            task.name = f'x{self.time}'
            task.files.clear()
            return [task.comm(self.time, COMM_EXEC), *self.map(task)]
        return self.map(task)


def names(seed: str, version: str, files: str, delay: str) -> None:
    """names.N, of samples up to DELAY rounds late; "truth" has their names."""
    dice, rounds, truth = random.Random(seed), 12, []
    host = Host(dice, [Task(1, 1, 'init', {PAGE: '/nowhere/init'})])
    header = Header(pmu='cpu', version=version,
                    options=['--switch-output'] * (int(files) > 1))
    late: list[tuple[int, bytes]] = []
    for number in range(int(files)):
        records = host.synthesize()
        for turn in range(number * rounds, (number + 1) * rounds):
            rings: list[list[bytes]] = [[], []]
            for _ in range(dice.choice([0, 60, 60])):
                host.time += 1
                if dice.random() < 0.15:
                    dice.choice(rings).extend(host.change())
                    continue
                task, period = dice.choice(host.tasks), host.time - START
                ip = dice.choice(list(task.files))
                truth.append(f'{task.name} {period} ({task.files[ip]})\n')
                due = min(turn + dice.randint(0, int(delay)),
                          int(files) * rounds - 1)
                late.append((due, sample(host.time, period, task.pid,
                                         task.tid, ip)))
            for due, each in late:
                if due == turn:
                    dice.choice(rings).append(each)
            records += [*rings[0], *rings[1], FINISHED_ROUND]
        header.write(f'names.{number}', records)
    with open('truth', 'w') as file:
        file.writelines(truth)


def ledger_line(number: int, **figures: int) -> str:
    """A line of the driver's "events" file."""
    zeroes = dict.fromkeys(
        'accepted emitted merged filtered dropped queued replayed '
        'stack_omitted restamped throttled counted period_emitted'.split(), 0)
    words = (f'{key}={value}' for key, value in (zeroes | figures).items())
    return f'id={number} state=closed mode=own {" ".join(words)}\n'


def periods(*words: str) -> None:
    """periods.N and their ledger "lines". Each word is a file's periods, in
    units of 1000 and joined by commas. All but the first unit was merged."""
    files = [[int(units) for units in word.split(',')] for word in words]
    header = Header(options=['--switch-output'] * (len(files) > 1))
    count, total = 0, sum(sum(file) for file in files)
    for number, file in enumerate(files):
        header.write(f'periods.{number}', [
            sample(START + count + n, 1000 * units, 0, 0)
            for n, units in enumerate(file)])
        count += len(file)
    with open('lines', 'w') as lines:
        lines.write(ledger_line(
            1, accepted=total, emitted=count, merged=total - count,
            counted=1000 * total, period_emitted=1000 * total,
            first_sample_time=START, last_sample_time=START + count - 1))


def skipping(skipped: str, lost: str) -> None:
    """100 samples with no period, their ledger, and perf's final losses."""
    weight = 1000 * (100 + int(skipped))
    Header(fields=IP | TID | TIME).write('skipping', [
        *(sample(START + n, None) for n in range(100)),
        other(LOST_SAMPLES, 0, struct.pack('Q', int(lost)), 0)])
    with open('lines', 'w') as lines:
        lines.write(ledger_line(1, accepted=100, emitted=100, counted=weight,
                                period_emitted=weight, skipped=int(skipped)))


def pauses(ticks: str, paused_ticks: str, mode: str) -> None:
    """Ticks of 4 ms, of which the first few are throttled after 1 ms. MODE is
    "period", "freq" or "timeless"."""
    records = []
    for tick in range(int(ticks)):
        start, is_paused = START + 4 * MS * tick, tick < int(paused_ticks)
        records += [sample(start + n * MS // 2, 1000)
                    for n in range(3 if is_paused else 8)]
        if is_paused:
            records += [other(kind, 0, struct.pack('QQQ', time, 1, 1), time)
                        for kind, time in ((THROTTLE, start + MS),
                                           (UNTHROTTLE, start + 4 * MS))]
    header = Header(pmu='cpu', flags=FREQ * (mode == 'freq'))
    if mode == 'timeless':
        header.fields = IP | TID
    header.write('pauses', records)


def frequency(grain: str) -> None:
    """Thread 1 runs for 300 ms at 1,000 Hz, after its period has settled. Then
    thread 2 runs for 1,200, and so many of its samples are merged into one."""
    dice, step = random.Random(1), int(grain)
    records = [sample(START - 900 + n, 10 ** n) for n in range(5)]
    records += [sample(START + n * MS, dice.randint(950000, 1050000))
                for n in range(300)]
    records += [sample((n + dice.randrange(step)) * MS + START,
                       step * dice.randint(950000, 1050000), 2, 2)
                for n in range(300, 1500, step)]
    Header(flags=FREQ).write('frequency', records)


def group_read() -> None:
    """A merged sample that has read its counter."""
    body = sample(START, 5000)[8:] + struct.pack('Q', 5000)
    Header(fields=IP | TID | TIME | PERIOD | READ).write(
        'group_read', [record(SAMPLE, USER, body)])


def stray_trace() -> None:
    """A sample between a compressed record of trace data and that data."""
    def compressed(data: bytes) -> bytes:
        frame = subprocess.check_output(['zstd', '-c'], input=data)
        return record(COMPRESSED, 0, frame)

    Header().write('stray_trace', [
        compressed(record(AUXTRACE, 0, struct.pack('Q32x', 16))),
        sample(START, 1000), compressed(b'\xff' * 16)])


def crowd(count: str) -> None:
    """So many ids and threads with a sample each, and their ledger."""
    ids = range(1, int(count) + 1)
    Header(ids=ids).write('crowd', (sample(START + n, 1000, 1, n)
                                    for n in ids))
    with open('lines', 'w') as lines:
        lines.writelines(ledger_line(
            n, accepted=1, emitted=1, counted=1999, period_emitted=1000,
            first_sample_time=START + n, last_sample_time=START + n)
            for n in ids)


KINDS: list[Callable[..., None]] = [names, periods, skipping, pauses,
                                    frequency, group_read, stray_trace, crowd]

if __name__ == '__main__':
    {kind.__name__: kind for kind in KINDS}[sys.argv[1]](*sys.argv[2:])
