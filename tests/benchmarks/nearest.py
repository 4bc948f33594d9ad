"""The CPU time and memory that finding the nearest pages adds to a search, with made-up vectors."""

import time
import tracemalloc
from statistics import fmean, median

import numpy as np

from acird.method.search.engine import Marked
from acird.method.search.meaning import COMPARED
from acird.method.search.query import Query
from acird.method.semantic.embedder import Embedder
from acird.stages.retrieve.near_pages import meaning_of
from acird.storage.catalog.analyses import store_analyses
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.embeddings import refresh_sketch_blocks
from acird.storage.catalog.page_parts import PackedAnalysis
from acird.storage.catalog.pages import NewPage, create_pages, update_pages
from acird.storage.catalog.state import State
from tests.benchmarks.common import arguments, data_folder, print_heading, print_row
from tests.benchmarks.in_memory import MODEL
from tests.benchmarks.meaning import OTHER_SUBJECTS

BATCH, SITES = 5_000, 2_000
PLANTED, COSINE = 10, 0.4


def made_up(embedder, chance):
    """A batch of unit vectors. As in real ones, a few directions hold most of the variance."""
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(embedder.width,) * 2))[0]
    spread = (np.arange(embedder.width)[:, None] + 10) ** -0.6 * rotation
    vectors = chance.standard_normal((BATCH, embedder.width), np.float32) @ spread.astype("f4")
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)


def plant(embedder, vectors):
    """Make the first pages near the queries, `PLANTED` for each."""
    asked = np.repeat([embedder.embed_query(each) for each in OTHER_SUBJECTS], PLANTED, axis=0)
    mixed = COSINE * asked + (1 - COSINE**2) ** 0.5 * vectors[: len(asked)]
    vectors[: len(asked)] = mixed / np.linalg.norm(mixed, axis=1, keepdims=True)


def fill(catalog, embedder, count):
    chance = np.random.default_rng(1)
    for start in range(0, count, BATCH):
        vectors = made_up(embedder, chance)
        if not start:
            plant(embedder, vectors)
        urls = [f"http://site{n % SITES}.test/{n}" for n in range(start, start + BATCH)]
        with catalog.write() as db:
            ids = create_pages(db, [NewPage(url, url, {"visible": True}) for url in urls])
            embedded = [(embedder.identity, v.tobytes(), embedder.sketch(v)) for v in vectors]
            pairs = zip(urls, embedded, strict=True)
            store_analyses(db, [PackedAnalysis(ids[u], {}, b"", b"", None, *e) for u, e in pairs])
            refresh_sketch_blocks(db, list(ids.values()))


def compare(catalog, embedder, text, *filters):
    """Embed a query and compare its shortlist in full. Returns the milliseconds, and the list."""
    started = time.process_time()
    with catalog.read() as db:
        query = Query(filters=list(filters), gist=text, admits_near_pages=True)
        meaning = meaning_of(catalog, db, State(), embedder, query)
        meaning._nearness(meaning.shortlist[:COMPARED])
    return 1000 * (time.process_time() - started), meaning.shortlist


def after_a_change(catalog, embedder, page_id):
    with catalog.write() as db:
        update_pages(db, {page_id: {"visible": False}})
        refresh_sketch_blocks(db, [page_id])
    return compare(catalog, embedder, OTHER_SUBJECTS[0])[0]


def held_mb(catalog, embedder):
    catalog.cache.clear()
    tracemalloc.start()
    compare(catalog, embedder, OTHER_SUBJECTS[0])
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{held / 1e6:.0f} ({peak / 1e6:.0f})"


def main():
    options, embedder = arguments(__doc__, ["100000", "1000000"]), Embedder(MODEL)
    times = ("First, ms", "Later", "After a change", "With site:")
    print_heading("Pages", *times, "MB held (peak)", "Near pages found")
    for count in map(int, options.names):
        with data_folder() as folder:
            catalog = Catalog(f"sqlite:///{folder}/catalog")
            fill(catalog, embedder, count)
            first, _ = compare(catalog, embedder, "first")
            later = [compare(catalog, embedder, text) for text in OTHER_SUBJECTS]
            site = Marked("site:site7.test")
            on_site = [compare(catalog, embedder, text, site)[0] for text in OTHER_SUBJECTS]
            changed = [after_a_change(catalog, embedder, page_id) for page_id in range(1, 6)]
            planted = 1 + np.arange(len(later) * PLANTED).reshape(-1, PLANTED)
            found = [np.isin(own, ids).mean() for own, (_, ids) in zip(planted, later, strict=True)]
            medians = map(median, ([first], [ms for ms, _ in later], changed, on_site))
            shown = [f"{ms:.1f}" for ms in medians]
            print_row(f"{count:,}", *shown, held_mb(catalog, embedder), fmean(found))
            catalog.close()


if __name__ == "__main__":
    main()
