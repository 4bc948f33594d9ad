"""Find the class that a table cell means: by URI, id, path or name."""

from collections import defaultdict

from acird.errors import InputError, UnknownUriError
from acird.method.knowledge.paths import format_path, parse_path
from acird.method.knowledge.taxonomy import Taxonomy


class ClassFinder:
    """Unlike `Taxonomy.resolve`, it takes an id before a name, as tables mean it."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._by_code: dict[str, list[int]] = defaultdict(list)
        for each in taxonomy:
            if each.code:
                self._by_code[each.code.casefold()].append(each.id)

    def path_of(self, reference: str) -> str:
        """The path of the class that is meant. A path or name that matches none is a new class's."""
        taxonomy = self._taxonomy
        if by_uri := taxonomy.with_uri(uri := reference.strip("<>")):
            return taxonomy.path(by_uri)
        if uri.startswith(("http://", "https://", "urn:")):
            raise UnknownUriError(uri)
        if found := self._by_code.get(reference.casefold()) or taxonomy.candidates(reference):
            return taxonomy.path(taxonomy.only_one(reference, found))
        if reference.isdecimal() and self._by_code:
            raise InputError("no class has the id {0}", reference)
        return format_path(parse_path(reference))
