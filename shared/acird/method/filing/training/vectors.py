"""The first steps: count each shard's features, choose those to keep, and make the pages' vectors."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from acird.method.arrays import Array, Matrix, row_numbers
from acird.method.filing.features import count_features, page_frequencies, word_counts
from acird.method.filing.folds import assign_folds, kin_groups, title_terms
from acird.method.filing.mentions import NameMatcher
from acird.method.filing.training.plan import NAMES, PLAN, Plan
from acird.method.filing.training.workspace import Slot, Workspace
from acird.method.filing.views import FeatureSpace, View, Views
from acird.method.knowledge.corpus import Corpus

# More folds train on more of a small directory; a large one can spare a third. Set by judgement.
_FOLDS_WHEN_SMALL = 5
_FOLDS_WHEN_LARGE = 3
# A third of this many pages measure a precision to half a point, so only one fold is held out.
_ONE_FOLD_PAST = 15_000


@dataclass(frozen=True)
class Folds:
    """Each page's fold. A fit has the number of the fold that it leaves out.

    `held` lists the folds that are left out. No page is in `final`, so that fit has them all.
    """

    of_page: Array
    held: list[int]
    final: int

    @property
    def fits(self) -> list[int]:
        """The largest goes first, so that the miners end together."""
        return [self.final, *self.held]


SPACE = Slot[FeatureSpace]("space")
FOLDS = Slot[Folds]("folds")
MATCHER = Slot[NameMatcher]("matcher")
NAME_VIEWS = Slot[Views]("name views")
# These are by shard. The counts' columns are hashes at first, and then those of the space.
COUNTS = Slot[Matrix]("counts")
WORD_COUNTS = Slot[Array]("word counts")
_FREQUENCIES = Slot[Matrix]("frequencies")
_TITLES = Slot[list[str]]("titles")
# How many values each page has in the view of everything.
SIZES = Slot[Array]("sizes")
# For each feature, one bit for each fold that has it.
FOLDS_WITH_FEATURE = Slot[Array]("folds with feature")
# By view and shard.
VECTORS = Slot[Matrix | Array]("vectors")


def read_shard(work: Workspace, shard: int, corpus: Corpus) -> None:
    """Take from a shard's words all that training needs."""
    hashed = count_features(corpus)
    work.put(COUNTS.at(shard), hashed)
    work.put(WORD_COUNTS.at(shard), word_counts(hashed).clip(1))
    work.put(_FREQUENCIES.at(shard), page_frequencies(hashed))
    work.put(_TITLES.at(shard), title_terms(corpus))
    for view, mentions in work.get(MATCHER).views(corpus).items():
        work.put(VECTORS.at(view, shard), mentions)
    names = work.get(NAMES)
    if names.embeddings is not None:
        embeddings = corpus.embeddings
        if embeddings is None or corpus.embedder != names.embedder:
            embeddings = np.zeros((len(corpus), names.embeddings.shape[1]))
        work.put(VECTORS.at(View.MEANING, shard), embeddings.astype(np.float32))


def choose_features(work: Workspace, _: int) -> None:
    """Fit the feature space to all shards, and part the pages into folds."""
    plan, names = work.get(PLAN), work.get(NAMES)
    frequencies = work.get(_FREQUENCIES.at(0))
    for shard in plan.shards[1:]:
        frequencies = frequencies + work.get(_FREQUENCIES.at(shard))
    hashed_names = count_features(names)
    space = FeatureSpace.fit(frequencies, len(plan.page_ids), hashed_names)
    work.put(SPACE, space)
    work.put(NAME_VIEWS, space.views(space.project(hashed_names), names.embeddings))
    titles = [title for shard in plan.shards for title in work.get(_TITLES.at(shard))]
    work.put(FOLDS, _folds(plan, titles))


def make_vectors(work: Workspace, shard: int) -> None:
    space = work.get(SPACE)
    counts = space.project(work.get(COUNTS.at(shard)))
    work.put(COUNTS.at(shard), counts)
    for view, vectors in space.views(counts).items():
        work.put(VECTORS.at(view, shard), vectors)
    work.put(SIZES.at(shard), np.diff(sparse_vectors(work, View.EVERYTHING, shard).indptr))

    folds = work.get(FOLDS)
    fold_of_count = folds.of_page[work.get(PLAN).rows(shard)][row_numbers(counts)]
    bits = np.zeros(counts.shape[1], np.uint8)
    for fold in range(folds.final):
        bits[counts.indices[fold_of_count == fold]] |= 1 << fold
    work.put(FOLDS_WITH_FEATURE.at(shard), bits)


def sparse_vectors(work: Workspace, view: View, shard: int) -> Matrix:
    """A shard's vectors in any view but the embeddings."""
    return sparse.csr_array(work.get(VECTORS.at(view, shard)))


def _folds(plan: Plan, titles: list[str]) -> Folds:
    is_filed = plan.is_filed
    first_class = np.full(len(is_filed), -1)
    first_class[is_filed] = plan.labels.indices[plan.labels.indptr[:-1][is_filed]]
    strata = first_class.tolist()
    count = _FOLDS_WHEN_LARGE if plan.is_large else _FOLDS_WHEN_SMALL
    of_page = assign_folds(kin_groups(titles, strata), strata, count)
    sizes = np.bincount(of_page[is_filed], minlength=count)
    held = [fold for fold in range(count) if 0 < sizes[fold] < sizes.sum()]
    return Folds(of_page, held[:1] if sizes.sum() > _ONE_FOLD_PAST else held, final=count)
