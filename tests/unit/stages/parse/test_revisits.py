from acird.runtime.schedule import request_refiling
from acird.runtime.worker import work_here
from acird.stages.curate.pages import page_id_of
from acird.stages.parse import revisits
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.pages import get_pages
from tests.support.pages import SUBJECTS, new_page, page_on

BEES = "bee hive honey queen drone swarm pollen nectar comb apiary"


def test_refiling_touches_only_the_pages_that_the_model_changes(learned, monkeypatch):
    system, settled = learned.system, []
    known = [new_page(path, number) for path in SUBJECTS for number in range(5)]
    learned.add([*known, bee := page_on(BEES, 1_000)])
    learned.learn()
    ids = [page_id_of(system.catalog, page["url"]) for page in (*known, bee)]

    def revisions():
        with system.catalog.read() as db:
            return {page.id: page.revision for page in get_pages(db, ids).values()}

    def noting(db, taxonomy, page_ids, verdicts, settle=revisits.settle):
        settled.extend(page_ids)
        return settle(db, taxonomy, page_ids, verdicts)

    monkeypatch.setattr(revisits, "settle", noting)
    before = revisions()
    with system.catalog.write() as db:
        request_refiling(db, system.catalog.current(db).taxonomy)
    assert work_here(system, QueueName.PARSE, PARSE_HANDLERS)
    assert (settled, revisions()) == ([], before)

    learned.add([page_on(BEES, number, ["Nature/Bees"]) for number in range(15)])
    learned.learn()
    assert ids[-1] in settled
    assert [each for each, now in revisions().items() if now != before[each]] == ids[-1:]
