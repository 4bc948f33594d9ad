"""Find every message in the source. Run as a module, it brings the catalogs up to date."""

import ast
from functools import cache
from pathlib import Path
from string import Formatter

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po
from jinja2 import Environment
from jinja2.ext import extract_from_ast

ROOT = Path(__file__).parents[2]
CATALOGS = sorted((ROOT / "services/acird_services/gateway/web/locales").glob("*.po"))
ERRORS = ("AcirdError", "InputError", "LimitError", "NotFoundError", "ConflictError")
# The calls that take templates and then values, with how many templates each takes.
MARKERS = dict.fromkeys((*ERRORS, "Message", "joined", "_"), 1) | {"Counted": 2, "ngettext": 2}
# What these say reaches only programs and the command line.
_NEVER_ON_SCREEN = (
    "shared/acird/directory",
    "shared/acird/method/evaluation/keywords.py",
    "shared/acird/method/evaluation/trials.py",
    "shared/acird/settings.py",
    "shared/acird/stages/operate/backup.py",
    "services/acird_services/cli",
    "services/acird_services/gateway/annif",
    "services/acird_services/gateway/mcp",
    "services/acird_services/gateway/service.py",
)
_HEADER = r"""msgid ""
msgstr ""
"Language: {0}\n"
"Plural-Forms: {1}\n"
"Content-Type: text/plain; charset=utf-8\n"

"""


def source_files(pattern):
    """The text of each file that may put words on a screen, by its path."""
    paths = [path for folder in ("shared", "services") for path in (ROOT / folder).rglob(pattern)]
    names = sorted(path.relative_to(ROOT).as_posix() for path in paths)
    return {
        name: (ROOT / name).read_text("utf-8")
        for name in names
        if not name.startswith(_NEVER_ON_SCREEN)
    }


@cache
def calls_in(source):
    """Parse Python, and give its tree and its calls of plain names."""
    tree = ast.parse(source)
    calls = [each for each in ast.walk(tree) if isinstance(each, ast.Call)]
    return tree, [call for call in calls if isinstance(call.func, ast.Name)]


def python_messages(source):
    for call in calls_in(source)[1]:
        templates = call.args[: MARKERS.get(call.func.id, 0)]
        if templates and all(isinstance(each, ast.Constant) for each in templates):
            yield _key([each.value for each in templates])


def template_messages(source):
    for _, marker, arguments in extract_from_ast(Environment().parse(source), ("_", "ngettext")):
        templates = [arguments] if isinstance(arguments, str) else arguments[: MARKERS[marker]]
        if all(templates):
            yield _key(templates)


def source_messages():
    readers = {"*.py": python_messages, "*.html": template_messages}
    return {
        message
        for pattern, read in readers.items()
        for source in source_files(pattern).values()
        for message in read(source)
    }


def read_catalog(path):
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def write_catalog(path, catalog):
    for message in catalog:
        # Babel guesses these, and takes "95% within" for a format.
        message.flags -= {"python-format", "python-brace-format"}
    with path.open("wb") as file:
        # Babel's own header is mostly blanks to fill in, and dates that change.
        file.write(_HEADER.format(catalog.locale_identifier, catalog.plural_forms).encode())
        write_po(file, catalog, width=0, omit_header=True, sort_output=True, ignore_obsolete=True)


def catalog_faults(catalog, wanted):
    """Say what keeps a catalog from translating exactly the wanted messages."""
    entries = {message.id: message for message in catalog if message.id}
    yield from (f"missing: {key}" for key in wanted - entries.keys())
    yield from (f"obsolete: {key}" for key in [*(entries.keys() - wanted), *catalog.obsolete])
    for key, entry in entries.items():
        english, forms = (key[1], entry.string) if entry.pluralizable else (key, [entry.string])
        if not all(forms):
            yield f"empty: {key}"
        elif entry.fuzzy:
            yield f"fuzzy: {key}"
        elif any(_placeholders(form) != _placeholders(english) for form in forms):
            yield f"other placeholders: {key}"


def update_catalogs():
    wanted = Catalog()
    for message in sorted(source_messages(), key=str):
        wanted.add(message)
    for path in CATALOGS:
        catalog = read_catalog(path)
        catalog.update(wanted, no_fuzzy_matching=True)
        write_catalog(path, catalog)


def _key(templates):
    return templates[0] if len(templates) == 1 else tuple(templates)


def _placeholders(template):
    return {field[1:] for field in Formatter().parse(template) if field[1] is not None}


if __name__ == "__main__":
    update_catalogs()
