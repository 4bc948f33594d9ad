"""Find groups of pages that share a subject, without being told how many there are."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_samples
from sklearn.preprocessing import normalize

from acird.method.arrays import Array, Matrix, keep_values, unit_rows, with_values

# Chosen bounds: on the smallest group, and on the work.
LEAST_PAGES = 4
_GROUP_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32)
_MOST_DIMENSIONS = 60
_JUDGED_PAGES = 3_000

# The rest were set by judgement; docs/benchmarks.md measures the result on 20news.
# A page belongs to a group only when it is this much nearer to it than to the next.
_CLEAR_MARGIN = 0.1
# A group's pages must be this many times more like each other than like the rest.
_LEAST_COHESION = 1.5
# Pages too few to part are one group if their mean cosine passes this.
_LEAST_LIKENESS = 0.2
# Each further group must pay for itself, or every thread of a debate becomes one.
_GROUP_PENALTY = 0.3


def page_vectors(term_weights: Matrix) -> Matrix:
    """Tf-idf, without the terms that only one page has."""
    counts = np.bincount(term_weights.indices, minlength=term_weights.shape[1])
    shared = keep_values(term_weights, counts[term_weights.indices] > 1)
    rarity = np.log(1 + shared.shape[0] / counts[shared.indices])
    return unit_rows(with_values(shared, (1 + np.log(shared.data)) * rarity))


def find_groups(vectors: Matrix, embeddings: Array | None = None) -> list[Array]:
    """Cluster the pages. Returns each group's rows, largest group and most typical page first."""
    rows = np.flatnonzero(np.diff(vectors.indptr))
    if len(rows) < 2 * LEAST_PAGES or len(np.unique(vectors.indices)) < 3:
        is_group = len(rows) >= LEAST_PAGES and likeness(vectors, rows, rows) > _LEAST_LIKENESS
        return [rows] if is_group else []
    points = _points(vectors[rows], None if embeddings is None else embeddings[rows])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        counts = (count for count in _GROUP_COUNTS if count * LEAST_PAGES <= len(rows))
        tried = [KMeans(count, n_init=3, random_state=0).fit(points) for count in counts]
    best = max(tried, key=lambda each: _separation(points, each.labels_))
    centres = normalize(best.cluster_centers_)
    nearness = points @ centres.T
    nearest = nearness.argmax(axis=1)
    second, first = np.sort(nearness)[:, -2:].T
    is_clear = first - second >= _CLEAR_MARGIN
    typical_first = np.argsort(-first, kind="stable")
    typical_first = typical_first[is_clear[typical_first]]
    groups = (rows[typical_first[nearest[typical_first] == each]] for each in range(len(centres)))
    kept = (group for group in groups if len(group) >= LEAST_PAGES and _is_cohesive(vectors, group))
    return sorted(kept, key=len, reverse=True)


def likeness(vectors: Matrix, some: Array, others: Array) -> float:
    """The mean cosine between a page of `some` and a different page of `others`."""
    same = np.intersect1d(some, others)
    all_pairs = vectors[some].sum(axis=0) @ vectors[others].sum(axis=0)
    with_themselves = (vectors[same].data ** 2).sum()
    pair_count = len(some) * len(others) - len(same)
    return float((all_pairs - with_themselves) / max(1, pair_count))


def _points(vectors: Matrix, embeddings: Array | None) -> Array:
    """The pages in a few dense dimensions (latent semantic analysis), beside their embeddings."""
    vectors = vectors[:, np.unique(vectors.indices)]
    wanted = max(2, round(np.sqrt(vectors.shape[0])))
    dimensions = min(wanted, _MOST_DIMENSIONS, vectors.shape[1] - 1)
    with np.errstate(all="ignore"):
        parts = [normalize(TruncatedSVD(dimensions, random_state=0).fit_transform(vectors))]
    if embeddings is not None:
        parts.append(embeddings.astype(np.float32))
    centred = [normalize(part - part.mean(axis=0)) for part in parts]
    points: Array = normalize(np.hstack(centred))
    return points


def _separation(points: Array, labels: Array) -> float:
    """How well the groups stand apart: their mean silhouette, discounted for their number."""
    judged = slice(None, None, len(points) // _JUDGED_PAGES + 1)
    if len(np.unique(labels[judged])) < 2:
        return -1
    quality = silhouette_samples(points[judged], labels[judged], metric="cosine").mean()
    return float(quality / len(np.unique(labels)) ** _GROUP_PENALTY)


def _is_cohesive(vectors: Matrix, group: Array) -> bool:
    rest = np.setdiff1d(np.arange(vectors.shape[0]), group)
    return likeness(vectors, group, group) > _LEAST_COHESION * likeness(vectors, group, rest)
