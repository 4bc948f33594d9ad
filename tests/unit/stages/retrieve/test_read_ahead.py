from acird.runtime import suggestions
from acird.stages.retrieve import read_ahead


def test_it_reads_at_the_start_and_once_edits_have_paused(directory, monkeypatch):
    searches = []
    monkeypatch.setattr(read_ahead, "_MANY_CLASSES", 1)
    monkeypatch.setattr(read_ahead.lattice, "find_classes", lambda *_: searches.append(1))
    reader, counts = read_ahead.ReadAhead(directory.system), []
    for new_class in ("A", "", "B", "C", "", ""):
        if new_class:
            directory.classes.create(new_class)
        reader()
        counts.append(len(searches))
    assert counts == [1, 1, 1, 1, 2, 2]


def test_the_model_is_loaded_before_anyone_asks(learned, monkeypatch):
    monkeypatch.setattr(read_ahead, "_MANY_CLASSES", 1)
    learned.system.catalog.cache.clear()
    read_ahead.ReadAhead(learned.system)()
    monkeypatch.delattr(suggestions, "get_part")
    assert learned.classify(text="yacht regatta").suggestions[0].path == "Sport/Sailing"
