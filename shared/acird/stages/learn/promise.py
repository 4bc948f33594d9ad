"""How the precision promise stands on the pages that really arrive."""

from pydantic import Field

from acird.method.filing.audit import least_confidence, precision_interval
from acird.results import Result
from acird.storage.catalog.audits import audited_filings
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.state import read_state


class Audit(Result):
    """Editors' latest answers on a random sample of automatic filings."""

    filings: int
    right: int
    precision: float
    interval: tuple[float, float] = Field(description="A 90% Wilson interval")
    least_confidence: float | None = Field(
        description="Set while the precision falls short: nothing less sure is filed"
    )


class Promise(Result):
    target_precision: float
    waiting_pages: int = Field(description="Pages that people had not filed, at the last survey")
    stranger_share: float | None = Field(description="The estimated share that fits no class")
    audit: Audit | None


def promise(catalog: Catalog) -> Promise:
    with catalog.read() as db:
        state, audited = read_state(db), audited_filings(db)
    audit = None
    if audited:
        right = sum(each.is_right for each in audited)
        audit = Audit(
            filings=len(audited),
            right=right,
            precision=right / len(audited),
            interval=precision_interval(audited),
            least_confidence=least_confidence(audited, state.target_precision) or None,
        )
    return Promise(
        target_precision=state.target_precision,
        waiting_pages=state.survey.pages,
        stranger_share=state.survey.stranger_share,
        audit=audit,
    )
