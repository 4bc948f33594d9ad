"""Starting `acird --help`, beside a Typer program that has one empty command."""

import subprocess
import sys
from statistics import median

from tests.benchmarks.common import ACIRD, child_cpu_seconds
from tests.benchmarks.speed.ratio import Ratio

BARE = [sys.executable, "-c", "import typer; typer.run(lambda: None)", "--help"]
ROUNDS = 20


def cpu_milliseconds(command):
    before = child_cpu_seconds()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return 1000 * (child_cpu_seconds() - before)


def measure(options):
    ours, bare = [], []
    # In turn, so that a busy moment slows both alike.
    for _ in range(ROUNDS):
        ours.append(cpu_milliseconds([ACIRD, "--help"]))
        bare.append(cpu_milliseconds(BARE))
    yield Ratio("acird --help", "CPU ms", median(ours), median(bare), at_most=2)
