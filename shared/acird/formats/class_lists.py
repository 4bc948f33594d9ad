"""Classes listed with no header: one path a line, or an indented outline."""

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean

from acird.formats.class_cells import level_names
from acird.formats.items import Item, Row, path_items

_SUFFIXES = ("", ".txt", ".text", ".csv", ".tsv", ".tab", ".lst", ".list")
_NUMBERED = re.compile(r"(\d+) - (.+)")
_ID = re.compile(r"[\w.:-]{1,20}")
_LETTER = re.compile(r"[^\W\d_]")
# Signs of prose, code, settings, logs, tables and lists of files.
_NOT_A_PATH = re.compile(
    r"[=;:{}<@$%*~`|\[\]\x00-\x1f，。；：！？]|^[-/>\"(]|  - |,\S|[!?,>]$|\w\w\.$|\w\(|\w\.[a-z]{1,4}$"
)
_WORD = re.compile(r"[\u2e80-\u9fff]{1,3}|[^\W\d_]{3,}")
# A field's tag or a command, and its value.
_TAGGED = re.compile(r"[A-Z]{2,4} +\w")
_MOST_ODD_NAMES = 0.2
# So many lines are not in alphabetical order by chance.
_FEWEST_IN_INDEX = 5
_WORDS_IN_LONE_NAME, _WORDS_IN_LEVEL = 2.5, 5


def lists_classes(sample: Sequence[Row], suffix: str, *, needs_paths: bool) -> bool:
    """Tell whether these rows can only be classes. Any text is lines, so a doubt means no."""
    if any(len(row.cells) > 2 or not _has_sound_id(row) for row in sample):
        return False
    lines = [_code_and_path(row)[1] for row in sample]
    paths = [level_names(line) or [""] for line in lines]
    if _is_tree(lines, paths):
        return True
    if suffix not in _SUFFIXES:
        return False
    odd = mean(bool(_NOT_A_PATH.search(line)) or not _LETTER.search(line) for line in lines)
    words = mean(len(_WORD.findall(name)) for path in paths for name in path)
    if mean(len(path) > 1 for path in paths) >= 0.5:
        return odd < 0.5 and words <= _WORDS_IN_LEVEL
    if needs_paths:
        return False
    # Lines that are no paths have only their looks to tell them from verse or a shopping list.
    are_headings = mean(not line[0].islower() and not _TAGGED.match(line) for line in lines) > 0.5
    is_index = len(lines) >= _FEWEST_IN_INDEX and lines == sorted(lines)
    are_distinct = len(lines) > 1 and 2 * len(set(lines)) > len(lines)
    is_one_column = all(len(row.cells) == 1 for row in sample)
    are_short = odd <= _MOST_ODD_NAMES and words <= _WORDS_IN_LONE_NAME
    return (are_headings or is_index) and are_distinct and is_one_column and are_short


def _is_tree(lines: list[str], paths: list[list[str]]) -> bool:
    """Tell whether most lines are paths with arrows that share their first names."""
    tops = [path[0] for line, path in zip(lines, paths, strict=True) if path[1:] and " > " in line]
    return 2 * len(tops) > len(lines) and 2 * len(set(tops)) <= len(tops)


def _has_sound_id(row: Row) -> bool:
    return len(row.cells) == 1 or bool(_ID.fullmatch(row.cells[0]))


def _code_and_path(row: Row) -> tuple[str | None, str]:
    """Part a row into its path, and the id that may stand before a tab or a dash."""
    *before, written = filter(None, row.cells)
    if numbered := _NUMBERED.fullmatch(written):
        return numbered[1], numbered[2]
    return before[0] if before else None, written


def read_class_list(rows: Iterable[Row]) -> Iterator[Item]:
    # The rows that a further indented one would be under: how far in each starts, and its path.
    above: list[tuple[int, list[str]]] = []
    for row in rows:
        code, written = _code_and_path(row)
        names = level_names(written)
        indent = next(at for at, cell in enumerate(row.cells) if cell)
        while above and above[-1][0] >= indent:
            above.pop()
        if above and len(names) == 1:
            names = above[-1][1] + names
        above.append((indent, names))
        yield from path_items(row.line, names, code=code)
