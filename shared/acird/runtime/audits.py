"""What editors' audits of automatic filings demand of further ones."""

from acird.method.filing.audit import least_confidence
from acird.storage.catalog.audits import audited_filings
from acird.storage.catalog.database import Connection
from acird.storage.catalog.state import read_state


def audited_least_confidence(db: Connection) -> float:
    """The confidence below which nothing may be filed; 0 unless the audits fall short."""
    audited = audited_filings(db)
    return least_confidence(audited, read_state(db).target_precision) if audited else 0.0
