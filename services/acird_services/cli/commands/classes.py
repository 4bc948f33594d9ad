"""classes: show and edit the lattice."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Annotated

import typer
from rich.segment import Segment, Segments
from rich.style import Style

from acird.method.knowledge.paths import format_path, parse_path
from acird.runtime.system import System
from acird.stages.curate import class_edits
from acird.stages.curate.class_edits import ClassChanges, Edit, PathChange
from acird.stages.retrieve import lattice
from acird.stages.retrieve.lattice import ClassDetail, ClassSummary, resolve_class
from acird_services.cli.console import console, counted, plain, show, table, without_controls
from acird_services.cli.context import directory
from acird_services.cli.output import show_json, show_with
from acird_services.cli.parameters import AsJson, ClassName

classes = typer.Typer()
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change; change nothing.")]


@classes.callback(invoke_without_command=True)
def show_tree(
    context: typer.Context,
    depth: Annotated[int, typer.Option(min=1, help="Levels to draw.")] = 64,
    as_json: AsJson = False,
) -> None:
    if context.invoked_subcommand:
        return
    with directory() as system:
        found = lattice.list_classes(system.catalog)
    if as_json:
        show_json(found)
    else:
        console().print(_tree(found, depth), crop=False)


def _tree(found: list[ClassSummary], depth: int) -> Segments:
    """Draw each class under its first parent. Rich's own tree takes seconds over 40,000."""
    children = defaultdict(list)
    for each in found:
        children[each.parents[0] if each.parents else None].append(each)
    dim = Style(dim=True)

    def lines_under(parent_id: int | None, indent: str, levels: int) -> Iterator[Segment]:
        for each in children[parent_id] if levels else ():
            fork, guide = ("└── ", "    ") if each is children[parent_id][-1] else ("├── ", "│   ")
            yield Segment(indent + fork + without_controls(each.name))
            yield Segment(_facts(each), dim)
            yield Segment.line()
            yield from lines_under(each.id, indent + guide, levels - 1)

    heading = Segment(counted(len(found), "class") + "\n")
    return Segments([heading, *lines_under(None, "", depth)])


def _facts(summary: ClassSummary) -> str:
    facts = f"  {summary.count:,}"
    if summary.inbox:
        facts += " · inbox"
    elif summary.manual_only:
        facts += " · manual only"
    if summary.deprecated:
        facts += " · deprecated"
    if len(summary.parents) > 1:
        facts += " · more parents"
    return facts


@classes.command("show")
def show_class(
    path: ClassName,
    limit: Annotated[int, typer.Option(min=0, max=10**6)] = 50,
    as_json: AsJson = False,
) -> None:
    """A class, with its parents, children and pages."""
    with directory() as system:
        found = lattice.class_detail(system.catalog, resolve_class(system.catalog, path), limit)
    show_with(_show_detail, found, as_json=as_json)


def _show_detail(found: ClassDetail) -> None:
    show(
        plain(f"{found.path}: {counted(found.count, 'page')}", "bold"),
        *filter(None, [found.description, found.uri]),
    )
    show(*(f"Also under {each.path}" for each in found.other_parents))
    show(*(f"  {each.name} ({each.count:,})" for each in found.children))
    rows = [
        (each.title, each.url, f"model, {each.confidence:.0%}" if each.by_model else "people")
        for each in found.pages
    ]
    if rows:
        show(table(["Title", "Address", "Filed by"], rows))


def _edit(change: Callable[[System], Edit], *, as_json: bool) -> None:
    with directory() as system:
        edit = change(system)
    show_with(_show_edit, edit, as_json=as_json)


def _show_edit(edit: Edit) -> None:
    show(*map(_change_line, edit.changes))
    outcome = "Done" if edit.applied else "Dry run; nothing changed"
    show(f"{outcome}. It concerns {counted(edit.pages, 'page')}.")


def _change_line(change: PathChange) -> str:
    def place(path: str, also_under: list[str]) -> str:
        return f"{path} (also under {', '.join(also_under)})" if also_under else path

    before = place(change.before, change.also_under_before) if change.before else "(new)"
    if change.after:
        return f"{before} → {place(change.after, change.also_under)}"
    if change.merged_into:
        return f"{before} → merged into {change.merged_into}"
    return f"{before} → (gone)"


def _change(path: str, changes: ClassChanges, *, dry_run: bool = False, as_json: bool) -> None:
    _edit(
        lambda system: class_edits.change_class(
            system, resolve_class(system.catalog, path), changes, dry_run=dry_run
        ),
        as_json=as_json,
    )


@classes.command()
def create(path: ClassName, description: str = "", as_json: AsJson = False) -> None:
    """Create a class, and any missing ancestors."""
    _edit(
        lambda system: class_edits.create_class(
            system, path, ClassChanges(description=description)
        ),
        as_json=as_json,
    )


@classes.command()
def rename(path: ClassName, name: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Give a class another name, in the same place."""
    _change(path, ClassChanges(name=name), dry_run=dry_run, as_json=as_json)


@classes.command()
def describe(path: ClassName, description: str, as_json: AsJson = False) -> None:
    """Say what belongs in a class. It helps most while the class has few pages."""
    _change(path, ClassChanges(description=description), as_json=as_json)


@classes.command()
def move(
    path: ClassName,
    parents: Annotated[list[str], typer.Argument(metavar="PARENT...", help="/ for the top level.")],
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Move a class from the parent in its path to others. Any further parents stay."""
    changes = ClassChanges(
        parents=[each for each in parents if each.strip("/")],
        instead_of=format_path(parse_path(path)[:-1]),
    )
    _change(path, changes, dry_run=dry_run, as_json=as_json)


@classes.command()
def add_parent(
    path: ClassName, parent: str, dry_run: DryRun = False, as_json: AsJson = False
) -> None:
    """Put a class under one more parent."""
    _change(path, ClassChanges(add_parents=[parent]), dry_run=dry_run, as_json=as_json)


@classes.command()
def merge(path: ClassName, into: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Give a class's pages and children to another, and remove it."""
    _edit(
        lambda system: class_edits.merge_class(
            system, resolve_class(system.catalog, path), into, dry_run=dry_run
        ),
        as_json=as_json,
    )


@classes.command()
def delete(path: ClassName, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Remove a class. Its pages and children go to its parent; no page is deleted."""
    _edit(
        lambda system: class_edits.delete_class(
            system, resolve_class(system.catalog, path), dry_run=dry_run
        ),
        as_json=as_json,
    )


@classes.command()
def manual(
    path: ClassName, on: Annotated[bool, typer.Option("--on/--off")] = True, as_json: AsJson = False
) -> None:
    """Make a class manual only, like "To read": never learned or suggested."""
    _change(path, ClassChanges(manual_only=on), as_json=as_json)


@classes.command()
def inbox(
    path: ClassName, on: Annotated[bool, typer.Option("--on/--off")] = True, as_json: AsJson = False
) -> None:
    """Make a class an inbox, like "Unsorted": manual only, and left once a page is filed elsewhere."""
    _change(path, ClassChanges(inbox=on), as_json=as_json)
