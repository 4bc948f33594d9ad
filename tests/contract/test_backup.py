import gzip

import pytest

from acird.errors import ConflictError, InputError
from acird.stages.curate.advice import Action, advise
from acird.stages.curate.pages import page_detail
from acird.stages.curate.proposals import list_proposals
from acird.stages.operate.backup import back_up, restore
from acird.stages.operate.exports import ExportFormat, export
from acird.storage.catalog import tokens
from acird.storage.catalog.proposals import store_proposal
from tests.support.pages import new_page, texts


def everything(directory):
    page = new_page("Sport/Sailing")
    return (
        "".join(export(directory.system.catalog, ExportFormat.JSONL)),
        page_detail(directory.system.catalog, 1),
        directory.classify(text=page["text"]),
        directory.keywords("Money/Banks"),
        [hit.url for hit in directory.search("regatta", 20).pages],
    )


def test_a_restore_brings_back_everything_and_numbering_goes_on(learned, tmp_path):
    system = learned.system
    advise(system, [1], Action.ADD, ["Sport"], "someone")
    with system.catalog.write() as db:
        token = tokens.create_token(db, "kept", tokens.Role.EDITOR)
    before = everything(learned)
    back_up(system.catalog, tmp_path / "backup")
    learned.add(texts("regatta afterwards", classes=["Later"]))
    learned.learn()

    with pytest.raises(ConflictError, match="--replace"):
        restore(system, tmp_path / "backup")
    assert restore(system, tmp_path / "backup", replace=True) == 60
    assert everything(learned) == before
    with system.catalog.read() as db:
        assert tokens.token_holder(db, token).name == "kept"
    assert learned.add(texts("one more", classes=["New"])).imported == 1
    assert learned.search("more").total == 1


def test_a_damaged_backup_changes_nothing(learned, tmp_path):
    back_up(learned.system.catalog, path := tmp_path / "backup")
    path.write_bytes(path.read_bytes()[:-200])
    before = everything(learned)
    with pytest.raises(InputError, match="not a whole ACIRD backup"):
        restore(learned.system, path, replace=True)
    assert everything(learned) == before


def test_a_restore_keeps_awkward_values(directory, tmp_path):
    catalog, awkward = directory.system.catalog, "tab\t line\n \\N \\. 茶"
    directory.add([{"url": "urn:1", "text": awkward, "description": awkward}])
    with catalog.write() as db:
        store_proposal(db, None, awkward, ["\x00", awkward], [1])
    before = directory.page("urn:1"), list_proposals(catalog)
    back_up(catalog, tmp_path / "backup")
    restore(directory.system, tmp_path / "backup", replace=True)
    assert (directory.page("urn:1"), list_proposals(catalog)) == before


def test_a_backup_whose_rows_do_not_fit_changes_nothing(directory, tmp_path):
    directory.add(texts("regatta", classes=["Sport"]))
    back_up(directory.system.catalog, path := tmp_path / "backup")
    whole = gzip.decompress(path.read_bytes())
    path.write_bytes(gzip.compress(whole.replace(b'"class_id": 1', b'"class_id": 7')))
    with pytest.raises(InputError, match="do not fit"):
        restore(directory.system, path, replace=True)
    assert directory.page(1).classes == ["Sport"]
