"""Find the examples in the README and the manual."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_BLOCK = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Example:
    """One command of an `sh` block with its comment, or a whole block of another language."""

    language: str
    code: str
    comment: str = ""


def examples(markdown):
    found = []
    for language, block in _BLOCK.findall(markdown):
        block = textwrap.dedent(block)
        if language != "sh":
            found.append(Example(language, block))
            continue
        for line in block.replace("\\\n", " ").splitlines():
            code, _, comment = f" {line}".partition(" # ")
            if code.strip():
                found.append(Example(language, code.strip(), comment))
    return found
