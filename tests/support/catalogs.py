"""Find every message in the source. Run as a module, it brings the catalogs up to date."""

from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parents[2]
CATALOGS = sorted((ROOT / "services/acird_services/gateway/web/locales").glob("*.po"))
READERS = [("**.py", "python"), ("**/templates/*.html", "jinja2")]
# Each takes a template and its values.
ERRORS = ("AcirdError", "InputError", "LimitError", "NotFoundError", "ConflictError")
MARKERS = {"_": (1,), "ngettext": (1, 2), "Message": (1,), "Counted": (1, 2), "joined": (1,)}
MARKERS |= dict.fromkeys(ERRORS, (1,))


def source_messages():
    found = Catalog()
    for folder in ("shared", "services"):
        for _, _, message, *_ in extract_from_dir(
            ROOT / folder, READERS, {"**.html": {"silent": "false"}}, MARKERS
        ):
            found.add(message)
    return found


def read_catalog(path):
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def update_catalogs():
    messages = source_messages()
    for path in CATALOGS:
        catalog = read_catalog(path)
        catalog.update(messages, no_fuzzy_matching=True, update_creation_date=False)
        with path.open("wb") as file:
            write_po(file, catalog, width=0, sort_output=True, ignore_obsolete=True)


if __name__ == "__main__":
    update_catalogs()
