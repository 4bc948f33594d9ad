"""Take editors' answers on sampled pages as an audit of the automatic filings."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from acird.method.filing.audit import AuditedFiling
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.audits import audited_least_confidence
from acird.runtime.schedule import request_refiling
from acird.storage.catalog.audits import audit_sample
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import FiledBy, Filing, get_filings


def sampled_filings(db: Connection, page_ids: Collection[int]) -> dict[int, list[Filing]]:
    """The automatic filings of those of the pages that are in the sample.

    Editors come across other pages because they look wrong, so answers on those measure nothing.
    """
    by_model = {}
    for page_id, own in get_filings(db, page_ids).items():
        if filed := [filing for filing in own if filing.source == FiledBy.MODEL]:
            by_model[page_id] = filed
    sample = audit_sample(db) if by_model else []
    return {page_id: by_model[page_id] for page_id in sample if page_id in by_model}


def judge_filings(
    by_model: Collection[Filing], filed: Collection[int], left: Collection[int], taxonomy: Taxonomy
) -> dict[int, AuditedFiling]:
    """What an answer says of each automatic filing, by class. It may say nothing of one."""
    right = taxonomy.covering(filter(taxonomy.is_learned, filed))
    return {
        filing.class_id: AuditedFiling(filing.confidence, filing.class_id in right)
        for filing in by_model
        if right or not taxonomy.lineage(filing.class_id).isdisjoint(left)
    }


@contextmanager
def refiling_if_audits_demand(db: Connection, taxonomy: Taxonomy) -> Iterator[None]:
    """Have the waiting pages refiled if the block tightens or loosens the thresholds."""
    before = audited_least_confidence(db)
    yield
    if audited_least_confidence(db) != before:
        request_refiling(db, taxonomy)
