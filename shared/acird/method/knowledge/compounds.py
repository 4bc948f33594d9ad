"""New Chinese terms: pieces that imply each other in a class, and always stand side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from acird.method.arrays import Array, concatenated_ranges, count_pages
from acird.method.knowledge.associations import pages_needed
from acird.method.knowledge.corpus import Corpus
from acird.method.text.chinese import reads_as_term, simplify
from acird.method.text.words import is_han

# All set by judgement.
_LEAST_PAGES = 3
_LEAST_SHARE_OF_CLASS = 0.1
# "Always" allows a few exceptions, by pages and by occurrences.
_CONFIDENCE = 0.8
_ADJACENCY = 0.7
_SAME_NEIGHBOUR = 0.7
_LONGEST_TERM = 6
_NUMERALS = frozenset("〇零一二三四五六七八九十百千万第")


def discover_compounds(corpus: Corpus, classes: Iterable[Array]) -> list[str]:
    """Find new terms, spelled as most pages write them. `classes` gives each class's pages."""
    is_piece = np.array(
        [bool(is_han(t)) and not _NUMERALS.issuperset(t) for t in corpus.terms], bool
    )
    is_piece &= ~corpus.is_stop_term
    if not is_piece.any():
        return []
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for pages in classes:
        if len(pages) >= _LEAST_PAGES:
            for term, count in _class_compounds(corpus, pages, is_piece).items():
                spellings[simplify(term)][term] += count
    return sorted(counts.most_common(1)[0][0] for counts in spellings.values())


def may_have_compounds(is_chinese: Array) -> bool:
    """Whether enough of a class's pages have Chinese for any term to be found."""
    needed = pages_needed(len(is_chinese), _LEAST_SHARE_OF_CLASS, _LEAST_PAGES)
    return bool(is_chinese.sum() >= needed)


def _class_compounds(corpus: Corpus, pages: Array, is_piece: Array) -> Counter[str]:
    """The compounds of one class, each with the number of pages that have it."""
    lengths = np.diff(corpus.starts)[pages]
    words = corpus.tokens[concatenated_ranges(corpus.starts[pages], lengths)]
    terms = corpus.term_of_word[words]
    owners = np.repeat(np.arange(len(pages)), lengths)
    least = pages_needed(len(pages), _LEAST_SHARE_OF_CLASS, _LEAST_PAGES)
    glued = _glued_places(terms, owners, is_piece, least)

    # Glued pairs in a row make one longer term: 麥 金, 金 塔.
    starts = np.setdiff1d(glued, glued + 1).tolist()
    ends = (np.setdiff1d(glued, glued - 1) + 2).tolist()
    sightings = defaultdict(list)
    for start, end in zip(starts, ends, strict=True):
        written = "".join(corpus.words[word] for word in words[start:end].tolist())
        if len(written) <= _LONGEST_TERM:
            sightings[written].append((owners[start], terms[start - 1], terms[end]))
    found: Counter[str] = Counter()
    for written, seen in sightings.items():
        on_pages, before, after = zip(*seen, strict=True)
        # A term stands among changing neighbours; part of a stock sentence does not.
        is_free = _is_free(before, corpus) and _is_free(after, corpus)
        if is_free and len(set(on_pages)) >= least and reads_as_term(written):
            found[written] = len(set(on_pages))
    return found


def _is_free(neighbours: Sequence[int], corpus: Corpus) -> bool:
    """Whether these neighbours vary, or are mostly a stop word."""
    commonest, count = Counter(neighbours).most_common(1)[0]
    return count <= _SAME_NEIGHBOUR * len(neighbours) or bool(corpus.is_stop_term[commonest])


def _glued_places(terms: Array, owners: Array, is_piece: Array, least_pages: int) -> Array:
    """The tokens that belong with the token after them."""
    width = len(is_piece)
    page_count = int(owners[-1]) + 1
    places = np.flatnonzero(is_piece[terms[:-1]] & is_piece[terms[1:]] & (terms[:-1] != terms[1:]))
    codes = terms[places].astype(np.int64) * width + terms[places + 1]
    pairs, pair_of_place, counts = np.unique(codes, return_inverse=True, return_counts=True)
    first, second = np.divmod(pairs, width)
    term_counts = np.bincount(terms, minlength=width)
    commoner = np.maximum(term_counts[first], term_counts[second])
    adjacent = (counts >= least_pages) & (counts >= _ADJACENCY * commoner)

    kept = adjacent[pair_of_place]
    places = places[kept]
    pair_of_place = pair_of_place[kept]
    involved = np.isin(terms, np.concatenate([first[adjacent], second[adjacent]]))
    term_pages = count_pages(terms[involved], owners[involved], page_count, width)
    pair_pages = count_pages(pair_of_place, owners[places], page_count, len(pairs))
    mutual = pair_pages >= _CONFIDENCE * np.maximum(term_pages[first], term_pages[second])
    is_glued = mutual & (pair_pages >= least_pages)
    glued: Array = places[is_glued[pair_of_place]]
    return glued
