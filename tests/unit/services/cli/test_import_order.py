from acird.stages.ingest.imports import ImportOptions
from acird_services.cli.commands.files import _import


def test_a_corpus_may_be_named_before_its_vocabulary(system, tmp_path):
    (corpus := tmp_path / "corpus.tsv").write_text("How owls hunt\t<http://v.test/birds>\n")
    (broken := tmp_path / "other.json").write_text("{")
    (vocabulary := tmp_path / "vocabulary.tsv").write_text("<http://v.test/birds>\tBirds\n")
    report, _, _ = _import(system, [corpus, broken, vocabulary], ImportOptions(dry_run=True))
    assert [page.classes for page in report.preview] == [["Birds"]]
    assert [skip.file for skip in report.skips] == [str(broken)]
