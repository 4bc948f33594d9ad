"""Save a small directory for later versions to open. Run it once for each released stored format:

python -m tests.support.saved_directory
"""

import json
import os
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from acird import Directory
from acird.stages.curate import advice, class_edits, deletion, keywords, pages
from acird.stages.ingest import intake
from acird.stages.learn import versions
from acird.stages.operate import preferences
from acird.stages.operate.backup import back_up
from acird.stages.retrieve.lattice import resolve_class
from acird.storage.catalog import tokens
from acird.storage.catalog.upgrades import SCHEMA_REVISION
from tests.support.contents import exported, records
from tests.support.pages import filed_pages, html_of, new_page
from tests.support.sites import Site
from tests.support.skos import PREFIXES

SAVED = Path(__file__).parents[1] / "contract/saved"
SCHEME = """:music a skos:Concept; skos:prefLabel "Music"@en, "Musik"@de; skos:notation "78" .
:jazz a skos:Concept; skos:prefLabel "Jazz"@en; skos:hiddenLabel "Jass"@en; skos:broader :music .
"""


def contents(directory):
    """What a user would miss."""
    system = directory.system
    verdict = directory.classify(text=new_page("Sport/Sailing", 5)["text"])
    first = pages.page_detail(system.catalog, 1)
    with system.catalog.read() as db:
        holders = [f"{each.name}: {each.role}" for each in tokens.list_tokens(db)]
    return {
        "pages": records(directory),
        "scheme": sorted(exported(directory, "skos").splitlines()),
        "history": [f"{each.who}: {each.action} {each.classes}" for each in first.history],
        "waiting": pages.page_detail(
            system.catalog, pages.page_id_of(system.catalog, "http://later.test/")
        ).state,
        "models": [each.version for each in versions.list_models(system.catalog)],
        "filed by the model": verdict.filed,
        "keywords": [each.term for each in directory.keywords("Money/Banks")],
        "found": [
            sorted(p.url for p in directory.search(q, 99).pages) for q in ("yacht", "区块链")
        ],
        "terms": [each.term for each in preferences.list_terms(system.catalog)],
        "tags": [
            f"{each.tag} {each.weight}"
            for each in preferences.list_tags(system.catalog)
            if each.weight > 3
        ],
        "target": preferences.target_precision(system.catalog),
        "tokens": holders,
        "deleted": [each.url for each in deletion.list_deleted(system.catalog)],
        "sources": [
            f"{each.url}: {each.pages} pages, {[(rule.pattern, rule.path) for rule in each.rules]}"
            for each in directory.sources.list()
        ],
    }


def add_a_site(directory):
    """A source with a rule. Two of its pages are twins."""
    with closing(Site()) as site:
        site["/"] = (
            '<title>Harbour</title><p>Tide tables</p><a href="a">One</a> <a href="b">Two</a>'
        )
        site["/a"] = site["/b"] = html_of(new_page("Sport/Sailing", 7))
        source = directory.sources.add(site / "", rules={"/a": "Sport/Sailing"})
    directory.sources.edit(source.id, paused=True)


def fill(directory, folder):
    system, unfiled = directory.system, new_page("Sport/Football")
    preferences.set_tag(system.catalog, "code", None, 4)
    preferences.change_terms(system.catalog, add=["區塊鏈"])
    preferences.set_target_precision(system.catalog, system.settings, 0.85)
    directory.add(filed_pages(8))
    directory.add([{"url": unfiled["url"], "html": html_of(unfiled)}])
    directory.add([{"url": "urn:test:chain", "title": "區塊鏈", "text": "銀行使用區塊鏈。"}])
    (scheme := folder / "scheme.ttl").write_text(PREFIXES + SCHEME)
    directory.import_file(scheme)
    add_a_site(directory)
    directory.edit(2, description="Ask at the desk", tags=["rates"], saved="2026-03-01T12:00:00Z")
    directory.delete(3)
    class_edits.create_class(system, "To read", class_edits.ClassChanges(manual_only=True))
    second_parent = class_edits.ClassChanges(add_parents=["Money"], labels={"zh": ["足球"]})
    class_edits.change_class(system, resolve_class(system.catalog, "Sport/Football"), second_parent)
    advice.advise(system, [1], advice.Action.ADD, ["To read"], "editor")
    advice.advise(system, [1], advice.Action.REJECT, ["Money/Shops"], "editor")
    banks = resolve_class(system.catalog, "Money/Banks")
    keywords.advise_keyword(
        system.catalog, system.settings, banks, "credit union", keywords.KeywordAction.PIN, "editor"
    )
    directory.learn()
    intake.submit_urls(system, ["http://later.test/"], who="editor")
    with system.catalog.write() as db:
        tokens.create_token(db, "desk", tokens.Role.EDITOR)
        # In 2096, so that the deleted page has not expired whenever the tests run.
        db.exec_driver_sql("UPDATE pages SET deleted_at = 4e9 WHERE deleted_at IS NOT NULL")


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    os.environ |= {"ACIRD_ALLOW_HOSTS": "127.0.0.1", "ACIRD_HOST_DELAY": "0"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Directory(folder) as directory:
            fill(directory, folder)
            (folder / "contents.json").write_text(json.dumps(contents(directory)))
            back_up(directory.system.catalog, folder / "backup")
        # Deleted rows name the machine that the workers ran on.
        with closing(sqlite3.connect(folder / "catalog.sqlite")) as db:
            db.execute("VACUUM")
        with tarfile.open(SAVED / f"{SCHEMA_REVISION}.tar.xz", "x:xz") as archive:
            for each in ("catalog.sqlite", "index", "backup", "contents.json"):
                archive.add(folder / each, each, filter=_anonymous)


if __name__ == "__main__":
    main()
