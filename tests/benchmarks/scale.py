"""Time, memory and disk as a directory grows tenfold, and what one correction then rewrites.

`cluster` alone runs one directory of `--pages` on two shards.
"""

from sqlalchemy import create_engine, text

from acird import Directory
from acird.stages.learn.versions import active_model, ask_to_learn
from tests.benchmarks.common import acird, arguments, megabytes_in, print_heading, print_row
from tests.benchmarks.deployments import embedded
from tests.benchmarks.large_cluster import on_the_cluster
from tests.benchmarks.pages import LONG, ORDINARY, count_with_twins, write_made_up_pages
from tests.support.commands import eventually

COLUMNS = [
    "Directory",
    "Import, s",
    "Learn and refile, s",
    "Pages learned",
    "Largest process, MB",
    "Miner, MB",
]


def grow(name, commands, path):
    """Returns the seconds of each step."""
    runs = [
        acird(commands.folder, *command, "--json", env=commands.settings)
        for command in (["import", path, "--no-learn"], ["learn"])
    ]
    assert count_with_twins(commands.folder) == runs[0].json()["imported"]
    peaks, miner = [run.peak_mb for run in runs], runs[1].peak_mb
    learned = runs[1].json()["model"]["pages"]
    print_row(name, *map(round, (*(run.seconds for run in runs), learned, max(peaks), miner)))
    return [run.seconds for run in runs]


def print_growth(small, large):
    ratios = (f"{b / a:.1f}×" for a, b in zip(small, large, strict=True))
    print_row(f"Ten times the pages: {sum(large) / sum(small):.1f}× the time", *ratios, "", "", "")


def correction(commands):
    """Move one page and learn. Returns how many pages had a row written, and were indexed again."""
    engine = create_engine(f"sqlite:///{commands.folder}/catalog.sqlite")

    def stored():
        with engine.connect() as db:
            queries = (
                "id, revision FROM pages",
                "id, * FROM pages",
                "* FROM filings",
                "* FROM reviews",
            )
            return [set(db.execute(text(f"SELECT {each}"))) for each in queries]

    before = stored()
    commands("advise", "move", 2, commands.json("where", 3)["classes"][0])
    assert commands.json("learn")["changed"]
    changed = [{row[0] for row in old ^ new} for old, new in zip(before, stored(), strict=True)]
    return len(set().union(*changed)), len(changed[0])


def on_one_machine(options):
    seconds = []
    for count in (10_000, 100_000):
        with embedded(options.keep, f"made-up-{count}") as commands:
            path = write_made_up_pages(options.data, count, ORDINARY, commands.folder)
            seconds.append(grow(f"Embedded, {count:,} pages", commands, path))
            path.unlink()
            if count == 100_000:
                disk, (written, indexed) = megabytes_in(commands.folder), correction(commands)
    print_growth(*seconds)
    return (
        f"{disk:,} MB on disk. One correction wrote to {written:,} pages and indexed {indexed:,}."
    )


def on_awesome(options):
    with embedded() as commands:
        grow("Embedded, awesome", commands, options.data / "awesome/train.jsonl.gz")


def on_long_pages(options):
    with embedded() as commands:
        path = write_made_up_pages(options.data, 3_000, LONG, commands.folder)
        grow("Embedded, 3,000 long pages", commands, path)


def with_more_miners(options):
    """Time one run from its start to its publication, with one miner and with two."""
    seconds = []
    for miners in (1, 2):
        with embedded() as commands:
            path = write_made_up_pages(options.data, 100_000, ORDINARY, commands.folder)
            acird(commands.folder, "import", path, "--no-learn")
            for _ in range(miners):
                commands.start("worker", "miner")
            seconds.append(seconds_of_a_run(commands.folder))
    return f"one miner took {seconds[0]:.0f} s and two {seconds[1]:.0f} s: {seconds[0] / seconds[1]:.2f}×."


def seconds_of_a_run(folder):
    """Ask through the library, since `acird learn` would start miners of its own."""
    with Directory(folder) as directory:
        ask_to_learn(directory.system.catalog, directory.system.broker)
        return eventually(lambda: active_model(directory.system.catalog), 3_600).seconds


PARTS = {
    "embedded": on_one_machine,
    "long": on_long_pages,
    "miners": with_more_miners,
    "awesome": on_awesome,
    "cluster": on_the_cluster,
}


def main():
    options = arguments(__doc__, list(PARTS), pages=1_000_000)
    if options.names != ["cluster"]:
        print_heading(*COLUMNS)
    remarks = {name: PARTS[name](options) for name in options.names}
    print(*(f"\n{name}, at the larger size: {each}" for name, each in remarks.items() if each))


if __name__ == "__main__":
    main()
