"""precision."""

from acird.stages.learn.promise import Promise, promise
from acird_services.cli.console import counted, show
from acird_services.cli.context import directory
from acird_services.cli.output import show_with
from acird_services.cli.parameters import AsJson


def precision(as_json: AsJson = False) -> None:
    with directory() as system:
        found = promise(system.catalog)
    show_with(_show_promise, found, as_json=as_json)


def _show_promise(found: Promise) -> None:
    show(f"The target precision is {found.target_precision * 100:g}%.")
    if audit := found.audit:
        low, high = audit.interval
        show(
            f"Editors found {audit.right:,} of {counted(audit.filings, 'random automatic filing')} "
            f"right: {audit.precision:.0%} (90% interval: {low:.0%} to {high:.0%})."
        )
        if audit.least_confidence:
            show(
                "That falls short of the target, so ACIRD now files only the pages that it is surest of."
            )
    else:
        show("No automatic filing has been audited yet. See `acird review --reason audit`.")
    if found.stranger_share is not None:
        show(
            f"An estimated {found.stranger_share:.0%} of the {counted(found.waiting_pages, 'page')} "
            "that people have not filed fit no class. See `acird review --reason no-class`."
        )
