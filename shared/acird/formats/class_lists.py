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
_MOST_ODD_ROWS = 0.2
# Lines that are no paths have only their shortness to tell them from a poem or a list of chores.
_WORDS_IN_LONE_NAME, _WORDS_IN_LEVEL = 2.5, 5


def lists_classes(sample: Sequence[Row], suffix: str) -> bool:
    """Tell whether these rows can only be classes. Any text is lines, so a doubt means no."""
    if any(len(row.cells) > 2 or not _has_sound_id(row) for row in sample):
        return False
    lines = [_code_and_path(row)[1] for row in sample]
    paths = [level_names(line) or [""] for line in lines]
    if _is_tree(lines, paths):
        return True
    odd = sum(bool(_NOT_A_PATH.search(line)) or not _LETTER.search(line) for line in lines)
    if suffix not in _SUFFIXES or odd > _MOST_ODD_ROWS * len(lines):
        return False
    words = mean(len(_WORD.findall(name)) for path in paths for name in path)
    if 2 * sum(len(path) > 1 for path in paths) >= len(paths):
        return words <= _WORDS_IN_LEVEL
    is_one_column = all(len(row.cells) == 1 for row in sample)
    return is_one_column and len(set(lines)) > len(lines) / 2 >= 1 and words <= _WORDS_IN_LONE_NAME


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
