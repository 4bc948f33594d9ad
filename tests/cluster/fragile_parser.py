"""`acird`, except that a download with the word below kills the worker that takes it.

The cap on parsing keeps any known page from doing so. This stands for what it cannot foresee.
`SEARCH_TIMEOUT` shortens the wait for a search server whose link has stalled, and `SILENCE` that
for a worker that has died.
"""

import os
import signal

from acird.stages.parse import parse_job
from acird.storage.catalog import workers
from acird.storage.index import elastic_clients
from acird_services.cli.main import main

POISON = "poisonous"


def get_downloads_or_die(db, page_ids, get_downloads=parse_job.get_downloads):
    downloads = get_downloads(db, page_ids)
    if any(POISON.encode() in each.content for each in downloads.values()):
        os.kill(os.getpid(), signal.SIGKILL)
    return downloads


if __name__ == "__main__":
    parse_job.get_downloads = get_downloads_or_die
    if seconds := os.environ.get("SEARCH_TIMEOUT"):
        elastic_clients._TIMEOUT_SECONDS = float(seconds)
    if seconds := os.environ.get("SILENCE"):
        workers.SILENCE_SECONDS = float(seconds)
    main()
