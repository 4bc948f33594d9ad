"""ACIRD beside each baseline, in one run. Name parts to run only those, or `searching_million`."""

from importlib import import_module

from tests.benchmarks.common import arguments, print_heading, print_row

PARTS = [
    "parsing",
    "importing",
    "importing_many",
    "crawling",
    "mining",
    "learning",
    "searching",
    "searching_cluster",
    "workers",
    "starting",
]


def main():
    options = arguments(__doc__, PARTS, no_cluster="leave out what needs the servers")
    print_heading("Work", "ACIRD", "Baseline", "Ratio", "Target", "Met")
    for name in options.names:
        for ratio in import_module(f"{__package__}.{name}").measure(options):
            print_row(*ratio.cells())


if __name__ == "__main__":
    main()
