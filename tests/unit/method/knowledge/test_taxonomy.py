"""What is carried over from an earlier taxonomy equals what is worked out afresh."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from acird.errors import ConflictError, NotFoundError
from acird.method.knowledge.classes import Class
from acird.method.knowledge.picker import ClassPicker
from acird.method.knowledge.taxonomy import Taxonomy, taxonomy_of
from acird.method.search.class_phase import NameKeywords
from acird.method.search.engine import decode_placement, encode_placement
from acird.method.text.analyser import Analyser
from acird.method.text.languages import COMMON
from acird.method.text.tags import DEFAULT_TAGS
from acird.runtime.class_counts import PageCounts

NAMES = ["Owl", "owl", "Gull", "Tern", "Sea", "Sea birds", "Rook", "Wren", "Kite", "Lark"]


def random_edit(draw, taxonomy):
    """One or two classes that are new or changed, and perhaps one that is gone."""
    ids = [each.id for each in taxonomy]
    gone = draw.sample(ids, 1) if len(ids) > 6 and draw.random() < 0.3 else []
    changed = {
        each.id: replace(each, parents=tuple(set(each.parents) - set(gone)))
        for each in taxonomy
        if set(each.parents) & set(gone)
    }
    left = sorted(set(ids) - set(gone))
    for class_id in {draw.randrange(1, 15), draw.randrange(1, 15)} - set(gone):
        changed[class_id] = Class(
            class_id,
            draw.choice(NAMES),
            tuple(draw.sample(left, min(len(left), draw.randrange(3)))),
            {"fi": [draw.choice(NAMES)]},
            uri=f"urn:{class_id}:{draw.randrange(2)}",
            manual_only=draw.random() < 0.2,
        )
    return changed, gone


def all_answers(taxonomy, picker):
    return [
        [(each, taxonomy.path(each.id, ("fi",)), taxonomy.lineage(each.id)) for each in taxonomy],
        [(taxonomy.children(i), taxonomy.is_learned(i)) for i in (None, *range(1, 15))],
        [taxonomy.with_uri(f"urn:{each}:0") for each in range(15)],
        [(taxonomy.called(name), picker.matching(name[:3])) for name in ["", *NAMES]],
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_run_of_edits_gives_what_a_fresh_start_gives(seed):
    draw, taxonomy, refusals = random.Random(seed), Taxonomy(), 0
    picker, counts = ClassPicker(taxonomy), PageCounts(taxonomy, {}, Counter())
    analyser = Analyser(DEFAULT_TAGS, ())
    names = NameKeywords(taxonomy, analyser, COMMON)
    pages = [""] * 20
    for _ in range(150):
        changed, gone = random_edit(draw, taxonomy)
        before = all_answers(taxonomy, picker)
        stored = {each.id: each for each in taxonomy if each.id not in gone} | changed
        try:
            fresh = Taxonomy(stored.values())
        except ConflictError:
            refusals += 1
            with pytest.raises(ConflictError):
                taxonomy.with_changes(changed.values(), gone, {})
            continue
        earlier, taxonomy = taxonomy, taxonomy.with_changes(changed.values(), gone, {})
        earlier_picker, picker = picker, ClassPicker(taxonomy, picker)
        assert all_answers(taxonomy, picker) == all_answers(fresh, ClassPicker(fresh))
        assert all_answers(earlier, earlier_picker) == before
        names = NameKeywords(taxonomy, analyser, COMMON, names)
        assert names.postings == NameKeywords(fresh, analyser, COMMON).postings

        pages[draw.randrange(20)] = encode_placement({draw.randrange(15), draw.randrange(15)})
        counts = counts.renewed(taxonomy, dict(Counter(pages)))
        above = (each for own in pages for each in fresh.covering(decode_placement(own)))
        assert counts.by_class == Counter(above)
    assert 10 < refusals < 140


def test_a_mistyped_path_is_told_the_nearest():
    taxonomy = taxonomy_of(["Nature/Birds", "Nature/Fishes"])
    with pytest.raises(NotFoundError, match="did you mean Nature/Birds"):
        taxonomy.resolve("Nature/Brids")
    with pytest.raises(NotFoundError, match=r"Cookery$"):
        taxonomy.resolve("Cookery")
