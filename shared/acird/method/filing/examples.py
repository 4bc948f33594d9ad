"""People's filings, as the classifier learns from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from acird.method.arrays import Array
from acird.method.knowledge.corpus import Corpus, PageWords
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.analyser import Analyser
from acird.method.text.words import BLOCK_BREAK


@dataclass(frozen=True)
class Examples:
    """Pages with the classes that people chose, and those they rejected."""

    corpus: Corpus
    page_ids: Array
    labels: Sequence[Sequence[int]]
    rejections: Sequence[Sequence[int]]

    @classmethod
    def of(cls, corpus: Corpus, labels: Sequence[Sequence[int]]) -> Self:
        return cls(corpus, np.arange(len(corpus)), labels, [()] * len(corpus))

    def take(self, pages: Array) -> "Examples":
        return Examples(
            self.corpus.take(pages),
            self.page_ids[pages],
            [self.labels[page] for page in pages],
            [self.rejections[page] for page in pages],
        )


def fileable_classes(labels: Sequence[Sequence[int]], taxonomy: Taxonomy) -> list[int]:
    """Classes that hold pages of their own, and leaves, in the order of their paths."""
    used = {class_id for own in labels for class_id in own}
    learned = (each.id for each in taxonomy if taxonomy.is_learned(each.id))
    return sorted(
        (each for each in learned if each in used or not taxonomy.children(each)),
        key=taxonomy.path,
    )


def name_pages(
    classes: list[int],
    taxonomy: Taxonomy,
    analyser: Analyser,
    embed: Callable[[str], Array] | None = None,
    language: str = "",
) -> Iterator[PageWords]:
    """Each class as a page: its names are the title; its description and ancestors the text.

    Names are mostly too short to show their language, and are then read in `language`.
    """
    for class_id in classes:
        above = sorted(taxonomy.lineage(class_id) - {class_id}, key=taxonomy.path)
        wider = [name for up in reversed(above) for name in taxonomy[up].names]
        title = ", ".join(taxonomy[class_id].names)
        description = taxonomy[class_id].description
        runs = analyser.analyse(title, "\n\n".join([description, *wider])).runs
        runs = [run._replace(language=run.language or language) for run in runs]
        # Names may hold commas, so a break of the other kind parts them.
        named = [[*analyser.words(name), BLOCK_BREAK] for name in taxonomy[class_id].names]
        runs[0] = runs[0]._replace(words=list(chain.from_iterable(named)))
        if embed is None:
            yield PageWords(runs)
            continue
        # A model reads a path a little differently from each end, and the mean of the two is best.
        paths = (", ".join([title, *wider]), " ".join([*reversed(wider), title]))
        phrases = [f"{path}. {description}" if description else path for path in paths]
        yield PageWords(runs, embedding=_direction([embed(phrase) for phrase in phrases]))


def _direction(vectors: list[Array]) -> Array:
    """The mean of the vectors, at length 1."""
    total: Array = np.array(vectors, np.float32).sum(axis=0)
    return total / max(float(np.linalg.norm(total)), 1e-9)
