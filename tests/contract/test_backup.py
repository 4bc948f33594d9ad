import pytest

from acird.errors import ConflictError, InputError
from acird.stages.curate.advice import Action, advise
from acird.stages.curate.pages import page_detail
from acird.stages.operate.backup import back_up, restore
from acird.stages.operate.exports import ExportFormat, export
from acird.storage.catalog import tokens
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
