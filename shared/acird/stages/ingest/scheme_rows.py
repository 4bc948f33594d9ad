"""Put a scheme's rows in order: one a key, and parents first."""

from collections.abc import Iterable
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import pairwise, takewhile

from acird import limits
from acird.formats.items import ClassItem, Remark, Skip
from acird.messages import Message
from acird.method.knowledge.taxonomy import Taxonomy


class SchemeRows:
    """`ordered` holds the rows that can be placed. Each parent is among them, or is `stored`."""

    def __init__(self, items: Iterable[ClassItem], stored: Taxonomy) -> None:
        self._stored = stored
        self.remarks: list[Skip | Remark] = []
        self.repeated = 0
        self.by_key: dict[str, ClassItem] = {}
        for item in items:
            self._gather(item)
        self.is_flat = not any(item.record.parents for item in self.by_key.values())
        self.ordered = self._within_depth(self._parents_first())
        # A deprecated row is made a class only to hold others, or pages that come with an export.
        self.needed: set[str] = set()
        for record in (item.record for item in reversed(self.ordered)):
            if not record.deprecated or record.is_kept or record.key in self.needed:
                self.needed.update([record.key, *record.parents])

    def successors(self, key: str) -> list[str]:
        """The keys that finally replace a deprecated row. They need not be rows."""
        found, seen, waiting = [], {key}, list(self.by_key[key].record.replaced_by)
        for named in waiting:
            each = self._current(named, key)
            row = self.by_key.get(each)
            if each not in seen and row and row.record.deprecated:
                waiting += row.record.replaced_by
            elif each not in seen:
                found.append(each)
            seen.add(each)
        return found

    def _current(self, named: str, naming_key: str) -> str:
        """A concept that was merged away, and has no row, stands for the class that took it in."""
        class_id = None if named in self.by_key else self._stored.with_uri(named)
        heir = self._stored[class_id].uri if class_id else named
        return named if heir == naming_key else heir

    def _gather(self, item: ClassItem) -> None:
        """A key that comes again is the same class, perhaps under one more parent."""
        earlier = self.by_key.get(item.record.key)
        if earlier and item.record.name.casefold() != earlier.record.name.casefold():
            reason = Message(
                "the id {0} already belongs to {1}", item.record.key, earlier.record.name
            )
            self.remarks.append(Skip(item.line, reason))
            return
        kept = item if earlier is None or (item.is_row and not earlier.is_row) else earlier
        self.repeated += item.is_row and kept is not item
        parents = list(dict.fromkeys([*(earlier or item).record.parents, *item.record.parents]))
        if earlier is None or kept is item or parents != kept.record.parents:
            self.by_key[item.record.key] = replace(
                kept, record=replace(kept.record, parents=parents)
            )

    def _parents_first(self) -> list[ClassItem]:
        graph = {key: self._listed_parents(key) for key in self.by_key}
        self._break_cycles(graph)
        for key, parents in graph.items():
            self.by_key[key].record.parents = parents
        order = TopologicalSorter(graph).static_order()
        return [self.by_key[key] for key in order if key in self.by_key]

    def _listed_parents(self, key: str) -> list[str]:
        record, parents = self.by_key[key].record, []
        waiting = list(record.parents)
        for named in waiting:
            parent = self._current(named, key)
            is_gone = parent in self.by_key and not self.by_key[parent].record.is_kept
            heirs = self.successors(parent) if is_gone else []
            if heirs == [key]:
                # A class that takes in its parent takes that parent's place.
                waiting += [
                    each for each in self.by_key[parent].record.parents if each not in waiting
                ]
            else:
                parents += heirs if len(heirs) == 1 and self._exists(heirs[0]) else [parent]
        if record.parents and not any(map(self._exists, record.parents)):
            message = Message(
                "{0} goes at the top: its parent {1} is not listed", record.name, record.parents[0]
            )
            self.remarks.append(Remark(message))
        return list(filter(self._exists, dict.fromkeys(parents)))

    def _exists(self, key: str) -> bool:
        return key in self.by_key or bool(self._stored.with_uri(key))

    def _break_cycles(self, graph: dict[str, list[str]]) -> None:
        """Climb from each key, and cut any cycle on the way.

        graphlib names only one cycle each time that it goes through the whole scheme.
        """
        sound: set[str] = set()
        for start in graph:
            # The keys climbed through, each with the parents that are still to be tried.
            trail = {start: iter(graph[start][:])}
            while trail:
                key = next(reversed(trail))
                parent = next(trail[key], None)
                if parent is None:
                    sound.add(trail.popitem()[0])
                elif parent in trail:
                    below = takewhile(parent.__ne__, reversed(trail))
                    child = self._break_cycle(graph, [parent, *below, parent])
                    while next(reversed(trail)) != child:
                        trail.popitem()
                elif parent in graph and parent not in sound:
                    trail[parent] = iter(graph[parent][:])

    def _break_cycle(self, graph: dict[str, list[str]], cycle: list[str]) -> str:
        """Cut one link of a cycle, which is given parents first. Returns the link's child."""
        # Keep the links that join the cycle to the rest of the scheme.
        links = [(child, parent) for parent, child in pairwise(cycle)]
        child, parent = min(links, key=lambda link: (len(graph[link[0]]) == 1, link))
        graph[child].remove(parent)
        names = [self.by_key[key].record.name for key in (child, parent, *cycle)]
        message = Message(
            "cycle {0}: {1} is not put under {2}", " > ".join(names[2:]), names[0], names[1]
        )
        self.remarks.append(Remark(message))
        return child

    def _within_depth(self, ordered: list[ClassItem]) -> list[ClassItem]:
        depths: dict[str, int] = {}
        for item in ordered:
            record = item.record
            above = (depths.get(each, 0) for each in record.parents)
            depths[record.key] = 1 + max(above, default=0)
            if depths[record.key] > limits.CLASS_LEVELS:
                reason = Message(
                    "{0} is past the limit of {1} levels of classes",
                    record.name,
                    limits.CLASS_LEVELS,
                )
                self.remarks.append(Skip(item.line, reason))
        return [item for item in ordered if depths[item.record.key] <= limits.CLASS_LEVELS]
