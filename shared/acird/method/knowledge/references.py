"""Find the class that a table cell means: by URI, id, path or name."""

from collections import defaultdict

from acird.errors import InputError
from acird.method.knowledge.paths import format_path, parse_path
from acird.method.knowledge.taxonomy import Taxonomy


class ClassFinder:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._by_uri = {each.uri: each.id for each in taxonomy if each.uri}
        self._by_code: dict[str, set[int]] = defaultdict(set)
        self._by_name: dict[str, set[int]] = defaultdict(set)
        self._by_label: dict[str, set[int]] = defaultdict(set)
        for each in taxonomy:
            if each.code:
                self._by_code[each.code.casefold()].add(each.id)
            self._by_name[each.name.casefold()].add(each.id)
            for label in each.names:
                self._by_label[label.casefold()].add(each.id)

    def path_of(self, reference: str) -> str:
        """The path of the class that is meant. A path or name that matches none is a new class's."""
        taxonomy = self._taxonomy
        if (uri := reference.strip("<>")) in self._by_uri:
            return taxonomy.path(self._by_uri[uri])
        if uri.startswith(("http://", "https://", "urn:")):
            raise InputError(f"no class has the URI {uri}; import its vocabulary first")
        found = self._by_code.get(reference.casefold()) or self._called(reference)
        if len(found) > 1:
            options = " or ".join(taxonomy.paths(found)[:3])
            raise InputError(f"{reference} could be {options}; give its path")
        if not found and reference.isdecimal() and self._by_code:
            raise InputError(f"no class has the id {reference}")
        return taxonomy.path(*found) if found else format_path(parse_path(reference))

    def _called(self, reference: str) -> set[int]:
        """The class at this path, or else those of this name, or else those with this label."""
        name = reference.replace("\\/", "/").casefold()
        levels = parse_path(reference)
        # A top class's label does not beat the name of a class further down.
        yields_to_name = (
            len(levels) == 1
            and name in self._by_name
            and self._taxonomy.child_named(None, levels[0]) is None
        )
        if not yields_to_name and (exact := self._taxonomy.find(reference)):
            return {exact}
        return self._by_name.get(name) or self._by_label.get(name, set())
