"""What keeps a large directory's work in proportion. The benchmarks measure the time."""

import asyncio
import re

import pytest
from sqlalchemy import event

from acird.stages.curate.advice import Action, advise
from acird_services.crawler.batches import InBatches
from tests.support.crawling import crawl
from tests.support.pages import SUBJECTS, html_of, new_page


@pytest.fixture
def statements(system):
    """Every statement run on the catalog from here on, with each set of its parameters."""
    seen = []

    def note(connection, cursor, statement, parameters, context, is_many):
        is_list = isinstance(parameters, list)
        seen.extend((statement, each) for each in (parameters if is_list else [parameters]))

    with system.catalog.read() as db:
        event.listen(db.engine, "before_cursor_execute", note)
    return seen


def test_a_correction_rewrites_few_of_the_pages_that_the_model_filed(learned, statements):
    learned.add([new_page(path, number) for path in SUBJECTS for number in range(50)])
    statements.clear()
    advise(learned.system, [61], Action.ACCEPT)
    assert learned.learn().version == 2
    writes = r"(?:INSERT INTO|UPDATE) (?:pages|filings|reviews|analyses|bodies)\b"
    assert 0 < sum(bool(re.match(writes, each)) for each, _ in statements) < 20


def test_storing_a_page_never_reads_through_all_pages(learned, site, statements):
    site["/p"] = html_of(new_page("Money/Banks"))
    # The waiting pages are surveyed only once a share of them is new.
    learned.add([new_page("Money/Shops", number) for number in range(30)])
    statements.clear()
    learned.add([new_page("Sport/Sailing") | {"classes": ["Sport/Sailing"]}])
    crawl(learned.system, site / "p")
    asked = {text: given for text, given in statements if re.search(r"\bpages\b", text)}
    with learned.system.catalog.read() as db:
        plans = [db.exec_driver_sql(f"EXPLAIN QUERY PLAN {t}", given) for t, given in asked.items()]
        steps = {row.detail for plan in plans for row in plan}
    assert any(step.startswith("SEARCH pages") for step in steps)
    assert not [step for step in steps if re.search(r"SCAN pages|\((?:visible|indexed)=", step)]


def test_questions_asked_together_share_one_call_and_its_failure():
    calls = []

    def invert(numbers):
        calls.append(numbers)
        return [1 / each for each in numbers]

    async def ask():
        batched = InBatches(invert)
        rounds = ([1, 2, 4], [0, 1], [5])
        return [
            await asyncio.gather(*map(batched, each), return_exceptions=True) for each in rounds
        ]

    first, failed, last = asyncio.run(ask())
    assert (first, last, len(calls)) == ([1, 0.5, 0.25], [0.2], 3)
    assert list(map(type, failed)) == [ZeroDivisionError] * 2
