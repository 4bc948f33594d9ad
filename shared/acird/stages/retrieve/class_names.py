"""Show the classes in any result by their labels in the reader's language."""

from functools import cache, cached_property
from typing import Any, TypeVar, cast

from acird.messages import Message
from acird.method.knowledge.labels import Languages
from acird.method.knowledge.paths import ShownPath, format_path, parse_path, shown_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import Holds, Result
from acird.storage.catalog.database import Catalog

Value = TypeVar("Value")


class ClassTranslator:
    """Rewrites the fields that `results.Holds` marks. Every path that it gives finds its class."""

    def __init__(self, catalog: Catalog, languages: Languages) -> None:
        self._catalog, self._languages = catalog, languages

    def __call__(self, value: Value) -> Value:
        """A copy of a result or message, or of a list or dict of them. Anything else stays."""
        return cast("Value", self._translated(value)) if self._languages else value

    def _translated(self, value: object) -> object:
        if isinstance(value, ShownPath):
            return self._shown(value.path)
        if isinstance(value, Message):
            return type(value)(*value.templates, *map(self._translated, value.values))
        if isinstance(value, list):
            return list(map(self._translated, value))
        if type(value) is dict:
            return {key: self._translated(each) for key, each in value.items()}
        if not isinstance(value, Result) or not self._taxonomy.languages:
            return value
        changes: dict[str, Any] = {}
        for name, holds in _fields(type(value)):
            own = getattr(value, name)
            if holds is None:
                changes[name] = self._translated(own)
            elif holds is Holds.NAME:
                changes[name] = parse_path(changes["path"])[-1]
            elif own:
                changes[name] = self._path(own) if isinstance(own, str) else [*map(self._path, own)]
        return value.model_copy(update=changes)

    def _path(self, own_path: str) -> str:
        """A path that no class has, such as one in a page's history, stays."""
        class_id = self._taxonomy.with_own_path(own_path)
        return self._taxonomy.path(class_id, self._languages) if class_id else own_path

    def _shown(self, own_path: str) -> str:
        """The last levels may be those of a class that is yet to be created."""
        names = parse_path(own_path)
        for known in range(len(names), 0, -1):
            if class_id := self._taxonomy.with_own_path(format_path(names[:known])):
                above = self._taxonomy.path(class_id, self._languages)
                return shown_path(f"{above}/{format_path(names[known:])}")
        return shown_path(own_path)

    @cached_property
    def _taxonomy(self) -> Taxonomy:
        # Only when a result needs it: the page that says that the catalog is down holds none.
        with self._catalog.read() as db:
            return self._catalog.current(db).taxonomy


@cache
def _fields(kind: type[Result]) -> list[tuple[str, Holds | None]]:
    return [
        (name, next((each for each in field.metadata if isinstance(each, Holds)), None))
        for name, field in kind.model_fields.items()
    ]
