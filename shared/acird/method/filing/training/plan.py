"""What one training learns from, apart from the pages' words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from acird.method.arrays import Array, Matrix, indicator, row_slice
from acird.method.filing.examples import fileable_classes
from acird.method.filing.training.workspace import Slot, Workspace
from acird.method.knowledge.classes import Class
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Taxonomy

# Past this many pages, training takes short cuts. Chosen so that small directories train in full.
LARGE_DIRECTORY = 2_000


@dataclass(frozen=True)
class Plan:
    """People's filings, as pages by `classes`. Shard `s` is the pages from `shard_starts[s]` on."""

    page_ids: Array
    labels: Matrix
    rejections: Matrix
    classes: Array
    shard_starts: list[int]
    embedder: str

    @classmethod
    def of(
        cls,
        page_ids: Array,
        labels: Sequence[Sequence[int]],
        rejections: Sequence[Sequence[int]],
        taxonomy: Taxonomy,
        names: Corpus,
        shard_starts: Sequence[int] = (0,),
    ) -> "Plan":
        classes = fileable_classes(labels, taxonomy)
        return cls(
            page_ids=page_ids,
            labels=_class_matrix(labels, classes),
            rejections=_class_matrix(rejections, classes),
            classes=np.array(classes, np.int64),
            shard_starts=list(shard_starts),
            embedder="" if names.embeddings is None else names.embedder,
        )

    @property
    def shards(self) -> range:
        return range(len(self.shard_starts))

    @property
    def is_large(self) -> bool:
        return len(self.page_ids) > LARGE_DIRECTORY

    @property
    def is_filed(self) -> Array:
        """False for a page that people only rejected from classes."""
        return np.diff(self.labels.indptr) > 0

    def rows(self, shard: int) -> slice:
        ends = [*self.shard_starts[1:], len(self.page_ids)]
        return slice(self.shard_starts[shard], ends[shard])

    def class_ids(self, rows: Array | None = None) -> list[list[int]]:
        """The classes that people chose for these pages, or for all."""
        chosen = range(len(self.page_ids)) if rows is None else rows.tolist()
        return [self.classes[row_slice(self.labels, row)[0]].tolist() for row in chosen]


PLAN = Slot[Plan]("plan")
# One page for each of the plan's classes.
NAMES = Slot[Corpus]("names")
CLASSES = Slot[list[Class]]("classes")


def taxonomy_in(work: Workspace) -> Taxonomy:
    return Taxonomy(work.get(CLASSES))


def _class_matrix(class_ids: Sequence[Sequence[int]], classes: list[int]) -> Matrix:
    """Pages by `classes`, with 1 at each page's `class_ids`. Other classes are left out."""
    column = {class_id: number for number, class_id in enumerate(classes)}
    rows = [[column[each] for each in own if each in column] for own in class_ids]
    return indicator(rows, len(classes))
