"""Corpora, the command line, and measuring it."""

import argparse
import gzip
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

SEVEN = "awesome512 dmoz-victoria webkb schools-wikipedia 20news twlaw-zh-hant csl-zh-hans".split()
ACIRD = str(Path(sys.executable).with_name("acird"))


def arguments(description, corpora, pages=None, **flags):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")
    parser.add_argument("names", nargs="*", default=corpora)
    parser.add_argument("--keep", type=Path, help="keep the directories here, and use them again")
    if pages:
        parser.add_argument("--pages", type=int, default=pages, help="how many pages to make up")
    for flag, meaning in flags.items():
        parser.add_argument("--" + flag.replace("_", "-"), action="store_true", help=meaning)
    return parser.parse_args()


def records(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_records(path, listed):
    with Path(path).open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(record) + "\n" for record in listed)
    return path


@contextmanager
def data_folder(keep=None, name=""):
    if keep:
        yield keep / name
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)


@dataclass
class Run:
    output: str
    seconds: float
    cpu_seconds: float
    peak_mb: float

    def json(self):
        return json.loads(self.output)

    def lines(self):
        return [json.loads(line) for line in self.output.splitlines()]


def acird(folder, *args, env=None):
    """Run a command. `peak_mb` is the largest that any one of its processes grew."""
    environment = {**os.environ, "ACIRD_DATA": str(folder), **(env or {})}
    before, started, peak = child_cpu_seconds(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out:
        process = psutil.Popen([ACIRD, *map(str, args)], stdout=out, env=environment)
        for tick in count():
            if process.poll() is not None:
                break
            with suppress(psutil.Error, OSError):
                if tick % 25 == 0:
                    peak = max(peak, *map(peak_mb, [process, *process.children(recursive=True)]))
            time.sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, args)
        out.seek(0)
        return Run(out.read(), time.perf_counter() - started, child_cpu_seconds() - before, peak)


def peak_mb(process):
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def megabytes_in(folder):
    return round(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6)


def child_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_row(*cells):
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(shown) + " |", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
