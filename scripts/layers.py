# SPDX-License-Identifier: GPL-2.0
"""The direction of includes and calls, for "scripts/lint includes".

Run it from the top of the tree. It prints a line for each fault.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

PUBLIC = Path("include/zenpmu")
TOOL = Path("tools/zenpmu")
DRAIN = Path("src/drain")
STATS = Path("src/stats")

# Public headers that have no NAME.c. debug/knobs.c only sets knobs.h's values.
HOMES = {"attr": Path("src/perf"), "compat": STATS, "knobs": STATS,
         "period": STATS, "slice_sums": STATS, "timeline": STATS}

Edge = tuple[Path, Path]


def sources(*folders: Path) -> list[Path]:
    return sorted(file for top in folders for file in top.rglob("*.[ch]"))


def unit(file: Path) -> Path:
    """FOLDER/NAME, which stands for NAME.c and NAME.h together."""
    name = file.stem
    if file.parent != PUBLIC:
        return file.parent / name
    if name in HOMES:
        return HOMES[name] / name
    for source in Path("src").rglob(f"{name}.c"):
        return source.parent / name
    if Path("src", name).is_dir():
        return Path("src", name, name)
    sys.exit(f"{file} belongs to no folder: add it to HOMES in {sys.argv[0]}")


def includes(files: list[Path]) -> Iterator[Edge]:
    pattern = r'^\s*#\s*include\s*(?:<zenpmu/(.+?)>|"(.+?)")'
    for file in files:
        for public, local in re.findall(pattern, file.read_text(), re.M):
            header = PUBLIC / public if public else file.parent / local
            # Kbuild generates the one that is not in the tree.
            if header.exists():
                yield file, Path(os.path.normpath(header))


def calls(files: list[Path]) -> Iterator[Edge]:
    """Files that share a header can call in a circle and include in none."""
    noise = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)
    definition = re.compile(r"^(\w[^;{}=#]*?)(\w+)\([^;{}()]*\)\n\{", re.M)
    code = {f: noise.sub("", f.read_text()) for f in files if f.suffix == ".c"}
    defined = {file: definition.findall(code[file]) for file in code}
    homes = {name: file for file in code for kind, name in defined[file]
             if "static" not in kind.split()}
    for file in code:
        called = set(re.findall(r"(?<![\w.>])(\w+)\(", code[file]))
        called -= {name for _, name in defined[file]}
        for name in sorted(called & homes.keys()):
            yield file, homes[name]


def cycle(what: str, edges: Iterable[Edge]) -> Iterator[str]:
    graph: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for user, used in edges:
        if user != used:
            graph.add(used, user)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        yield f"a cycle of {what}: " + " -> ".join(map(str, error.args[1]))


def cycles(files: list[Path]) -> Iterator[str]:
    units = [(unit(file), unit(header)) for file, header in includes(files)]
    yield from cycle("includes", units)
    yield from cycle("calls", calls(files))
    yield from cycle("folders", ((a.parent, b.parent) for a, b in units))


def misdirected(files: list[Path]) -> Iterator[str]:
    listed = re.findall(r"addprefix (src/\w+)/", Path("Kbuild").read_text())
    order = [Path(folder) for folder in ["src", *listed]]
    for file, header in includes(files):
        ours, theirs = unit(file).parent, unit(header).parent
        if ours not in order or theirs not in order:
            fault = "Kbuild does not list both folders"
        elif header.parent not in (PUBLIC, file.parent):
            fault = f"that is private to {theirs}"
        elif order.index(theirs) < order.index(ours):
            fault = f"{theirs} is above {ours} in Kbuild"
        elif ours == DRAIN != theirs and (
                theirs != STATS or header.name == "parent.h"):
            fault = "the drain may use only stats/, without parent.h"
        else:
            continue
        yield f"{file} includes {header}, but {fault}"


def main() -> int:
    module = sources(Path("src"), PUBLIC)
    faults = [*misdirected(module), *cycles(module), *cycles(sources(TOOL))]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
