"""How far pages are read, embedded and indexed, and the rebuilding of the index by workers."""

from acird.results import Result
from acird.runtime.index_sync import ensure_index
from acird.runtime.system import System
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.jobs import count_awaited_jobs
from acird.storage.catalog.page_marks import count_languages
from acird.storage.catalog.pages import count_searchable
from acird.storage.catalog.state import new_stamp, read_state, set_state
from acird.storage.queues.port import announce


class IndexStatus(Result):
    engine: str
    searchable: int
    is_rebuilding: bool
    embedding_model: str | None
    # Pages that wait for each step.
    to_analyse: int
    to_index: int
    to_embed: int
    # Pages by language, the commonest first.
    languages: dict[str, int]


def index_status(system: System) -> IndexStatus:
    with system.catalog.read(snapshot=True) as db:
        return IndexStatus(
            engine=system.index.name,
            searchable=count_searchable(db),
            is_rebuilding=read_state(db).is_refilling,
            embedding_model=system.settings.embedding_model,
            to_analyse=count_awaited_jobs(db, [Kind.PARSE]),
            to_index=count_awaited_jobs(db, [Kind.INDEX]),
            to_embed=count_awaited_jobs(db, [Kind.EMBED]),
            languages=count_languages(db),
        )


def ask_to_rebuild(system: System) -> None:
    """Empty the index, and have the workers fill it again."""
    with system.catalog.write() as db:
        # As after a restore, the index is now another catalog's, and whoever sees it replaces it.
        set_state(db, restored_stamp=new_stamp())
    ensure_index(system.catalog, system.index)
    announce(system.broker, QueueName.PARSE)
