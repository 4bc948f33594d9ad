"""What a screen shows of an import's report, which is kept with its submission."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from acird.method.knowledge.paths import parse_path
from acird.results import Result, Sentence
from acird.stages.ingest.imports import ImportReport
from acird.stages.ingest.scheme_changes import ChangeKind, ClassChange
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.stored_messages import as_stored, from_stored
from acird.storage.catalog.submissions import Scope, create_submission, get_report, store_report

# Of skipped rows, of notes, and of each kind of change.
_LISTED = 100
_TREE_CLASSES = 500


class ImportSummary(Result):
    rows: int
    imported: int
    merged: int
    skipped: int
    unread_fields: list[str]
    problems: list[Sentence]
    change_counts: dict[ChangeKind, int]
    changes: list[ClassChange]


@dataclass
class PreviewedClass:
    """`rows` counts those in its descendants too. `unlisted` children did not fit the preview."""

    name: str
    is_new: bool
    rows: int
    children: list["PreviewedClass"] = field(default_factory=list)
    unlisted: int = 0


def summarise(report: ImportReport) -> ImportSummary:
    by_kind = defaultdict(list)
    for change in report.changes:
        by_kind[change.kind].append(change)
    return ImportSummary(
        rows=report.rows,
        imported=report.imported,
        merged=report.merged,
        skipped=report.skipped,
        unread_fields=report.unread_fields,
        problems=[*map(str, report.skips[:_LISTED]), *report.notes[:_LISTED]],
        change_counts={kind: len(own) for kind, own in by_kind.items()},
        changes=[each for kind in sorted(by_kind) for each in by_kind[kind][:_LISTED]],
    )


def keep_report(catalog: Catalog, report: ImportReport, file_name: str, who: str) -> str:
    """Returns the import's submission. A file without pages is given one now."""
    summary = summarise(report)
    summary.problems = list(map(as_stored, summary.problems))

    def store(db: Connection) -> str:
        submission_id = report.submission or create_submission(db, who, Scope())
        store_report(db, submission_id, file_name, summary.model_dump(mode="json"))
        return submission_id

    return catalog.write_shared(store)


def kept_report(catalog: Catalog, submission_id: str) -> ImportSummary | None:
    with catalog.read() as db:
        if (stored := get_report(db, submission_id)) is None:
            return None
    summary = ImportSummary.model_validate(stored)
    summary.problems = list(map(from_stored, summary.problems))
    return summary


def previewed_tree(catalog: Catalog, report: ImportReport) -> PreviewedClass:
    """The classes that a dry run would add or fill, the upper levels first. The root has no name."""
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
    added = (each.path for each in report.changes if each.kind is ChangeKind.ADDED)
    rows = _rows_under([*report.rows_by_class.items(), *((path, 0) for path in added)])
    listed: dict[tuple[str, ...], PreviewedClass] = {(): PreviewedClass("", False, 0)}
    for names in sorted(rows, key=lambda names: (len(names), names)):
        if not (parent := listed.get(names[:-1])):
            continue
        if len(listed) > _TREE_CLASSES:
            parent.unlisted += 1
            continue
        _, missing = taxonomy.follow(names)
        listed[names] = PreviewedClass(names[-1], bool(missing), rows[names])
        parent.children.append(listed[names])
    return listed[()]


def _rows_under(counts: Iterable[tuple[str, int]]) -> Counter[tuple[str, ...]]:
    rows: Counter[tuple[str, ...]] = Counter()
    for path, count in counts:
        names = parse_path(path)
        for depth in range(len(names)):
            rows[names[: depth + 1]] += count
    return rows
