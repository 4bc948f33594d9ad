import random

import pytest

from acird.formats.items import ClassItem
from acird.formats.records import ClassRecord
from acird.method.knowledge.taxonomy import Taxonomy
from acird.stages.ingest.scheme_rows import SchemeRows


@pytest.mark.parametrize("seed", range(20))
def test_tangled_rows_come_parents_first_and_each_cut_link_is_named(seed):
    chance, keys = random.Random(seed), list("abcdefghijkl")
    given = {key: chance.sample(keys, chance.randint(0, 3)) for key in keys}
    items = [ClassItem(1, ClassRecord(key=k, name=k, parents=given[k][:])) for k in keys]
    rows = SchemeRows(items, Taxonomy([]))
    placed, cut = set(), set()
    for record in (item.record for item in rows.ordered):
        assert placed.issuperset(record.parents)
        placed.add(record.key)
        lost = set(given[record.key]) - set(record.parents)
        cut |= {f"{record.key} is not put under {parent}" for parent in lost}
    assert placed == set(keys)
    assert sorted(remark.message.partition(": ")[2] for remark in rows.remarks) == sorted(cut)
