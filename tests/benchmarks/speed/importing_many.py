"""`acird import --no-learn` of 100,000 made-up pages until searchable, and then Meilisearch's."""

import json

from tests.benchmarks import meilisearch as peer
from tests.benchmarks.common import acird
from tests.benchmarks.deployments import embedded
from tests.benchmarks.pages import ORDINARY, write_made_up_pages
from tests.benchmarks.speed.ratio import Ratio, timed


def measure(options, count=100_000):
    with embedded() as commands:
        path = write_made_up_pages(options.data, count, ORDINARY, commands.folder)
        ours = acird(commands.folder, "import", path, "--no-learn").seconds
        # A few pages are drawn twice, and show as one.
        distinct = {json.loads(line)["html"] for line in path.read_bytes().splitlines()}
        assert commands.json("status")["pages"] == len(distinct)
        with peer.meilisearch(commands.folder / "meilisearch") as client:
            theirs, _ = timed(peer.import_pages, client, path)
            assert peer.count_pages(client) == count
    rates = (count / ours, count / theirs)
    yield Ratio(
        f"Import, {count:,} made-up pages, beside Meilisearch", "pages/s", *rates, at_least=2
    )
