"""The CPU time of every process of `acird learn`, beside Omikuji with bigrams."""

from tests.benchmarks.common import acird, data_folder, records
from tests.benchmarks.peers import Peers
from tests.benchmarks.speed.ratio import Ratio


def measure(options):
    training, tests = (options.data / f"awesome512/{part}.jsonl.gz" for part in ("train", "test"))
    with data_folder() as folder:
        acird(folder, "import", training, "--no-learn")
        seconds = acird(folder, "learn").cpu_seconds
    peers = Peers(records(training), records(tests))
    peers.omikuji(bigrams=True)
    yield Ratio("`acird learn`, awesome512", "CPU s", seconds, peers.omikuji_seconds, at_most=1.5)
