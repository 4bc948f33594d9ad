"""Work out which class a person means by what they typed, or which they could create."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from acird.errors import InputError
from acird.method.knowledge.labels import Languages
from acird.method.knowledge.paths import format_path, parse_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.class_picker import class_picker
from acird.runtime.system import System
from acird.stages.curate import class_edits
from acird.storage.catalog.database import Catalog, Current
from acird.storage.catalog.filings import get_filings, pages_in
from acird.storage.catalog.sources import all_sources

_OFFERED = 8
_ARROW = re.compile("[›»>＞→／]")


class Offers(NamedTuple):
    """Paths to choose from. If `is_certain`, the first is the one class that was named."""

    paths: list[str]
    is_certain: bool
    # The class that could be created instead.
    new: str | None


def offer_classes(catalog: Catalog, typed: str, languages: Languages = ()) -> Offers:
    with catalog.read() as db:
        current = catalog.current(db)
    return _offers(catalog, current, *_read(current.taxonomy, typed), languages)


def path_or_offers(catalog: Catalog, typed: str, languages: Languages = ()) -> str | Offers:
    """The own path of the one class that was named, or else the classes to choose from."""
    with catalog.read() as db:
        current = catalog.current(db)
    path, named = _read(current.taxonomy, typed)
    if len(named) == 1:
        return current.taxonomy.path(named[0])
    return _offers(catalog, current, path, named, languages)


def ensure_class(system: System, path: str) -> list[int]:
    """Create a class, unless someone has meanwhile. Gives the new classes, the deepest first."""
    with system.catalog.read() as db:
        _, missing = system.catalog.current(db).taxonomy.place_for(path)
    if not missing:
        return []
    class_id = class_edits.create_class(system, path).id
    with system.catalog.read() as db:
        trail = system.catalog.current(db).taxonomy.trail(class_id) if class_id else []
    return list(reversed(trail))[: len(missing)]


def remove_unused(system: System, class_ids: Sequence[int]) -> None:
    """Delete classes that were just created, unless people have begun to use them."""
    for class_id in class_ids:
        with system.catalog.read() as db:
            taxonomy = system.catalog.current(db).taxonomy
            stored = get_filings(db, pages_in(db, [class_id])).values()
            ruled = {rule.class_id for each in all_sources(db) for rule in each.settings.rules}
        if class_id not in taxonomy or taxonomy.children(class_id) or class_id in ruled:
            return
        if any(f.class_id == class_id and f.is_by_people for own in stored for f in own):
            return
        class_edits.delete_class(system, class_id)


def typed_levels(typed: str) -> tuple[str, ...]:
    """The levels of a path, whether it is written with arrows or with slashes."""
    return parse_path(_with_slashes(typed))


def _read(taxonomy: Taxonomy, typed: str) -> tuple[str, list[int]]:
    """A path and the classes that it names. It may have arrows, and a name may hold a slash."""
    if named := _named(taxonomy, typed):
        return typed, named
    path = _with_slashes(typed)
    return path, _named(taxonomy, path)


def _offers(
    catalog: Catalog, current: Current, path: str, named: list[int], languages: Languages
) -> Offers:
    taxonomy = current.taxonomy
    like = class_picker(catalog, current).matching(path, _OFFERED)
    ids = list(dict.fromkeys([*named, *(each for each in like if not taxonomy[each].deprecated)]))
    paths = [taxonomy.path(each, languages) for each in ids[:_OFFERED]]
    return Offers(paths, len(named) == 1, _new_path(taxonomy, path))


def _with_slashes(typed: str) -> str:
    if _ARROW.search(typed):
        return format_path(name.strip() for name in _ARROW.split(typed))
    return typed


def _named(taxonomy: Taxonomy, path: str) -> list[int]:
    try:
        return taxonomy.candidates(path)
    except InputError:
        # Two classes fit a level equally well, or nothing but slashes was typed.
        return []


def _new_path(taxonomy: Taxonomy, path: str) -> str | None:
    """Where the class would be created. `Birds/Owls` goes under the one class named Birds."""
    first, *below = parse_path(path)
    if below and len(above := _named(taxonomy, format_path([first]))) == 1:
        path = f"{taxonomy.path(above[0])}/{format_path(below)}"
    try:
        parent, missing = taxonomy.place_for(path)
    except InputError:
        return None
    if not missing:
        return None
    return f"{taxonomy.path(parent)}/{format_path(missing)}" if parent else format_path(missing)
