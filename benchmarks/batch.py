"""`hsystem batch` on two cores against one, on many notes against a tenth as many, or against another checkout.

Each figure is of the whole command, with its start-up. Memory is the peak of all its processes together.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from hsystem.core.jsonl import note_texts

HERE = Path(__file__).resolve().parents[1]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("notes", type=Path, help='JSON Lines with "text"; they are repeated as often as needed')
parser.add_argument("--rows", type=int, help="by default 10,000, or with --beside each note once")
parser.add_argument("--shorter-than", type=int, default=sys.maxsize, metavar="CHARACTERS")
parser.add_argument("--suffix", default=".csv", help="the output's format")
parser.add_argument("--only", choices=["cores", "scale"])
parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="run it and this one in turns, and nothing else")
parser.add_argument("--turns", type=int, default=3)
arguments = parser.parse_args()

texts = [text for text in note_texts(arguments.notes) if len(text) < arguments.shorter_than]
random.Random(0).shuffle(texts)
sample = list(islice(cycle(texts), arguments.rows or (len(texts) if arguments.beside else 10_000)))
cores = sorted(os.sched_getaffinity(0))[:2]


class Cost(NamedTuple):
    wall: float  # Milliseconds a note.
    cpu: float  # The same, of all its processes. Other work on the machine disturbs it less.
    megabytes: float


def resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    return 0


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(rows: int, allowed: list[int], checkout: Path = HERE) -> Cost:
    with TemporaryDirectory() as folder:
        with (source := Path(folder, "in.jsonl")).open("w") as file:
            file.writelines(json.dumps({"id": n, "text": text}) + "\n" for n, text in zip(range(rows), cycle(sample)))
        command = [Path(sys.executable).with_name("hsystem"), "batch", source, "-o", f"{folder}/out{arguments.suffix}"]
        start, used, peak = time.perf_counter(), cpu_seconds(), 0
        run = psutil.Popen(
            command,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": str(checkout)},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        while True:
            with suppress(psutil.TimeoutExpired):
                assert run.wait(1) == 0, f"the batch of {checkout} failed"
                break
            peak = max(peak, resident(run))
        cost = Cost(1e3 * (time.perf_counter() - start) / rows, 1e3 * (cpu_seconds() - used) / rows, peak / 1e6)
    times = f"{cost.wall:.2f} ms a note, {cost.cpu:.2f} ms of CPU, {cost.megabytes:.0f} MB"
    print(f"{checkout}: {rows:,} notes, {len(allowed)} cores: {times}", flush=True)
    return cost


def beside(other: Path) -> None:
    """They take turns to go first, so that neither gains from a machine that grows busier or quieter."""
    if not (other / "hsystem/__init__.py").is_file() or other == HERE:
        parser.error("--beside takes another checkout of hsystem")
    pairs = []
    for turn in range(arguments.turns):
        order = (HERE, other) if turn % 2 else (other, HERE)
        costs = {checkout: measure(len(sample), cores, checkout) for checkout in order}
        pairs.append((costs[other], costs[HERE]))
    for clock in "wall", "cpu":
        ratios = [getattr(theirs, clock) / getattr(ours, clock) for theirs, ours in pairs]
        print(f"by {clock} time, {median(ratios):.2f}x as fast as {other} ({min(ratios):.2f} to {max(ratios):.2f})")


def scaling() -> None:
    usual = measure(len(sample), cores)
    if arguments.only != "scale":
        print(f"two cores against one: {measure(len(sample), cores[:1]).wall / usual.wall:.2f}x")
    if arguments.only != "cores":
        many = measure(10 * len(sample), cores)
        slower, larger = many.wall / usual.wall, many.megabytes / usual.megabytes
        print(f"ten times the notes: {slower:.2f}x the time a note, {larger:.2f}x the memory")


print(f"{len(set(sample)):,} different notes, of {sum(map(len, sample)) / len(sample):.0f} characters on average")
beside(arguments.beside.resolve()) if arguments.beside else scaling()
