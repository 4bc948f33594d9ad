"""Find the menus and footers that a site repeats on its pages."""

import numpy as np

from acird.method.arrays import Array, count_pages
from acird.method.knowledge.corpus import Corpus

# All set by judgement.
_LEAST_PAGES = 3
_LEAST_SHARE_OF_SITE = 0.6
# A whole sentence repeated to the letter is a template's even on a smaller part of the site.
_SENTENCE_WORDS = 6
_SENTENCE_LEAST_PAGES = 10
_SENTENCE_SHARE_OF_SITE = 0.3


def repeated_tokens(corpus: Corpus) -> Array:
    """Mark each token in a clause that stands on most pages of its site."""
    terms = corpus.token_terms()
    if not any(corpus.sites):
        return np.zeros(len(terms), bool)
    names, site_of_page, site_sizes = np.unique(
        corpus.sites, return_inverse=True, return_counts=True
    )
    is_break = corpus.is_break_term[terms]
    starts = np.flatnonzero(np.concatenate([[True], is_break[:-1]]))
    lengths = np.diff(starts, append=len(terms))
    pages = np.searchsorted(corpus.starts, starts, side="right") - 1
    sites = site_of_page[pages]

    # A clause's fingerprint is the sum of a random number for each term, and its site's number.
    codes = np.random.default_rng(0).integers(1 << 63, size=len(corpus.terms), dtype=np.uint64)
    codes[corpus.is_break_term] = 0
    fingerprints = np.add.reduceat(codes[terms], starts) + sites.astype(np.uint64)
    clauses = np.unique(fingerprints, return_inverse=True)[1]
    page_counts = count_pages(clauses, pages, len(corpus))[clauses]

    shares = page_counts / site_sizes[sites]
    repeated = (page_counts >= _LEAST_PAGES) & (shares >= _LEAST_SHARE_OF_SITE)
    repeated |= (
        (lengths > _SENTENCE_WORDS)
        & (page_counts >= _SENTENCE_LEAST_PAGES)
        & (shares >= _SENTENCE_SHARE_OF_SITE)
    )
    return np.repeat(repeated & (names[sites] != ""), lengths)
