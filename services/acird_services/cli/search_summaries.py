"""Show a search's classes and pages to a person."""

import sys
from collections.abc import Sequence

from rich.padding import Padding
from rich.tree import Tree

from acird.method.search.results import ClassBranch, Hit, SearchResult
from acird_services.cli.console import counted, plain, remark, show

# Less likely classes only clutter the tree. The likeliest of each level is always drawn.
_SHOWN_PROBABILITY = 0.03
_NAMED_CLASSES = 30


def show_search(result: SearchResult, offset: int, *, explain: bool) -> None:
    if result.rebuilding:
        remark("The search index is being built again, so some pages may be missing.")
    for each in result.respelled:
        show(plain(f"No page has “{each.typed}”. {each.how.title()} to “{each.word}”.", "italic"))
    if result.did_you_mean and not result.respelled:
        show(plain(f"Did you mean: {result.did_you_mean}", "italic"))
    heading = counted(result.by_words, "page")
    others = {
        "more by meaning": result.by_meaning,
        "more by class": result.by_class,
        "unfiled": result.unfiled,
    }
    heading += "".join(f", {count:,} {name}" for name, count in others.items() if count)
    tree = Tree(plain(heading, "bold"))
    _grow(tree, result.classes, names_rest=True)
    show(tree)
    for number, hit in enumerate(result.pages, offset + 1):
        _show_hit(number, hit, explain=explain)
    sys.stdout.flush()


def _grow(tree: Tree, branches: Sequence[ClassBranch], *, names_rest: bool = False) -> None:
    drawn = [*branches[:1], *(b for b in branches[1:] if b.probability >= _SHOWN_PROBABILITY)]
    for branch in drawn:
        figures = plain(f"  {branch.probability:.0%} · {counted(branch.count, 'page')}", "dim")
        _grow(tree.add(plain(branch.name, "cyan") + figures), branch.children)
    if names_rest and (rest := branches[len(drawn) :]):
        named = ", ".join(f"{each.name} {each.count:,}" for each in rest[:_NAMED_CLASSES])
        if (more := len(rest) - _NAMED_CLASSES) > 0:
            named += f" and {more:,} more (--json lists them)"
        tree.add(plain(named, "dim"))


def _show_hit(number: int, hit: Hit, *, explain: bool) -> None:
    lines = [plain(hit.url, "green")]
    if hit.duplicates:
        more = len(hit.duplicates) - 1
        others = f" and {more} more" if more else ""
        lines.append(plain(f"also at {hit.duplicates[0].url}{others}", "dim"))
    if hit.suspect:
        lines.append(plain("suspect: the address may no longer show this page", "yellow"))
    if hit.dead:
        lines.append(plain("dead: the address no longer leads to a page", "yellow"))
    if hit.snippet:
        lines.append(plain(hit.snippet, marked=hit.highlights))
    if hit.classes:
        lines.append(plain(", ".join(hit.classes), "cyan"))
    if hit.tags:
        lines.append(plain(" ".join(f"#{tag}" for tag in hit.tags), "dim"))
    if hit.saved and not hit.score:
        lines.append(plain(f"saved {hit.saved.date()}", "dim"))
    if hit.found_by_class or hit.found_by_meaning:
        way = "class" if hit.found_by_class else "meaning"
        lines.append(plain(f"lacks your words; found by its {way}", "yellow"))
    if explain:
        parts = " + ".join(f"{value:.3f} {name}" for name, value in hit.why)
        lines.append(plain(f"{hit.score:.3f} = {parts}", "dim"))
    show("", plain(f"{number:>2}. ") + plain(hit.title or hit.url, "bold", hit.title_highlights))
    show(*(Padding(line, (0, 0, 0, 4), expand=False) for line in lines))
