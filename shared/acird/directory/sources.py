"""A directory's sources, from Python."""

import os
from collections.abc import Mapping
from typing import Any

from acird.directory.arguments import FilePath, local_path
from acird.directory.work import crawl_until, finish_jobs
from acird.errors import InputError
from acird.formats.records import validated
from acird.runtime.system import System
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.sources import edits, reports, runs
from acird.stages.sources.edits import Removal
from acird.stages.sources.reports import RunReport, Source
from acird.stages.sources.settings import SourceSettings


class Sources:
    """The sites, sitemaps, feeds and folders that are kept current, each named by its id."""

    def __init__(self, system: System, who: str) -> None:
        self._system, self._who = system, who

    def add(self, place: FilePath, **settings: object) -> Source:
        """Add a web address, or a folder given as a `Path`, and run it at once.

        The settings are `rules`, `depth`, `max_pages`, `include`, `exclude`, `every` and `paused`.
        """
        # Text may have come from a stranger, so it never opens this machine's files.
        if isinstance(place, str) and place.strip().startswith(("/", ".", "~", "file:")):
            raise InputError(f"{place} is no web address; to add a folder, pass a `pathlib.Path`")
        where = local_path(place) if isinstance(place, os.PathLike) else place
        source = edits.add_source(self._system, where, _read(settings), self._who)
        if source.running:
            self._finish([source.running.id])
        return reports.describe_source(self._system.catalog, source.id)

    def edit(self, source_id: int, **settings: object) -> Source:
        """Change the settings given. Rules apply at once, and a scope from the next run."""
        source = edits.edit_source(self._system, source_id, _read(settings))
        finish_jobs(self._system, PARSE_HANDLERS)
        return source

    def run(self, source_id: int | None = None, *, prune: bool = False) -> list[RunReport]:
        """Look for new, changed and removed pages in one source, or in all that are not paused."""
        catalog = self._system.catalog
        run_ids = runs.start_runs(catalog, self._system.broker, source_id, prune=prune)
        self._finish(run_ids)
        return [reports.run_report(catalog, each) for each in run_ids]

    def remove(self, source_id: int, *, with_pages: bool = False) -> Removal:
        """Remove a source. Its pages stay, unless `with_pages` takes those that only it found."""
        removal = edits.remove_source(self._system, source_id, with_pages=with_pages)
        finish_jobs(self._system, PARSE_HANDLERS)
        return removal

    def _finish(self, run_ids: list[int]) -> None:
        def have_ended() -> bool:
            left, _ = runs.work_left(self._system.catalog, self._system.broker, run_ids)
            return not left

        crawl_until(self._system, have_ended)

    # Defined last, since from here on `list` in an annotation would mean this method.
    def list(self) -> list[Source]:
        """List the sources, and how their last runs went."""
        return reports.list_sources(self._system.catalog)


def _read(settings: dict[str, Any]) -> SourceSettings:
    """Read settings, in which the rules may be a mapping from patterns to classes."""
    if isinstance(rules := settings.get("rules"), Mapping):
        settings["rules"] = [{"pattern": pattern, "class": path} for pattern, path in rules.items()]
    return validated(SourceSettings, settings)
