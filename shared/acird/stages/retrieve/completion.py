"""Complete a query from keywords and class names."""

import json

from acird import limits
from acird.method.search.completion import Completer
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.models import Part, get_part


def complete(catalog: Catalog, typed: str, limit: int = 8) -> list[str]:
    with catalog.read() as db:
        current = catalog.current(db)

        def load() -> Completer:
            stored = get_part(db, current.state.model or 0, Part.COMPLETIONS)
            names = {name: 2.0 for each in current.taxonomy for name in each.shown_names}
            keywords = json.loads(stored or "{}")
            return Completer(keywords | {name: 2 + keywords.get(name, 0) for name in names})

        completer = catalog.cache.get(
            "completer", (current.state.model, current.state.classes_stamp), load
        )
    return completer.complete(typed[-limits.QUERY_CHARACTERS :], limit)
