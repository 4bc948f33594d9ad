import numpy as np
import pytest

from acird import Directory
from acird.method.filing import trainer
from acird.method.filing.decision import NEVER, lowest_sure_confidence, pages_to_prove
from acird.runtime.upkeep import save_search_counts
from acird.stages.curate import class_edits, keywords
from acird.stages.curate.keywords import GraphFormat, KeywordAction
from acird.stages.learn import versions
from acird.stages.operate import preferences
from acird.stages.retrieve.lattice import resolve_class
from acird.stages.retrieve.search import counting, search_pages
from tests.support.crawling import where
from tests.support.pages import SUBJECTS, filed_pages, new_page, page_on, texts

BANKS, SHOPS, FOOTBALL, SAILING = SUBJECTS
OTHER_SUBJECTS = (
    "recipe flour butter oven whisk sugar pastry simmer garlic saucepan",
    "telescope planet orbit galaxy comet nebula eclipse lunar meteor quasar",
)


def classify(directory, page, **options):
    return directory.classify(title=page["title"], text=page["text"], **options)


def terms(directory, path):
    return [keyword.term.lower() for keyword in directory.keywords(path)]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_new_pages_are_filed_in_their_class(learned, method):
    assert [classify(learned, new_page(path), method=method).filed for path in SUBJECTS] == [
        [path] for path in SUBJECTS
    ]


def test_explanations_are_the_pages_own_words_and_are_true(learned):
    before = learned.classify(text="Our MORTGAGES and Loans beat any yacht")
    best = before.suggestions[0]
    assert (best.path, set(best.terms)) == (BANKS, {"MORTGAGES", "Loans"})
    assert [where(learned.system, page.url).classes for page in before.similar[:1]] == [[BANKS]]
    after = learned.classify(text="Our and beat any yacht")
    assert (
        next(each.confidence for each in after.suggestions if each.path == BANKS) < best.confidence
    )


def test_bare_numbers_are_not_given_as_reasons(directory):
    banks = [page | {"text": f"{page['text']} 250 250"} for page in filed_pages(10, [BANKS])]
    shops = [page | {"url": f"{page['url']}:shop"} for page in filed_pages(10, [SHOPS])]
    directory.add(banks + shops)
    directory.learn()
    best = directory.classify(text="250 mortgages").suggestions[0]
    assert (best.path, best.terms) == (BANKS, ["mortgages"])


def test_a_page_unlike_any_stays_unfiled(directory):
    directory.add(filed_pages(30, [BANKS, SHOPS]))
    directory.learn()
    assert classify(directory, new_page(BANKS)).filed == [BANKS]
    recipe = "A simple recipe for today: whisk the eggs with flour, sugar and butter, then bake for an hour."
    assert (
        directory.classify(url="http://example.test/cake", text=recipe).filed
        == directory.classify().filed
        == []
    )


def test_uneven_classes_are_learned_as_far_as_they_can_be(directory):
    directory.add([*filed_pages(10, [BANKS, SHOPS]), page_on(SUBJECTS[FOOTBALL], 0, [FOOTBALL])])
    class_edits.create_class(
        directory.system,
        "Science/Astronomy",
        class_edits.ClassChanges(description="Stars and telescopes"),
    )
    notes = " ".join(directory.learn().notes)
    assert "having no pages: Science/Astronomy" in notes
    assert f"3 pages or fewer: {FOOTBALL}" in notes
    assert classify(directory, new_page(FOOTBALL)).suggestions[0].path == FOOTBALL
    assert (
        directory.classify(text="a telescope for astronomy").suggestions[0].path
        == "Science/Astronomy"
    )


def test_one_class_alone_files_nothing(directory):
    directory.add(filed_pages(40, [BANKS]))
    assert "one class" in directory.learn().notes[0]
    assert classify(directory, new_page(BANKS)).filed == []


def test_with_no_filings_classes_are_suggested_by_name(directory):
    assert directory.learn() is None
    for path in SUBJECTS:
        class_edits.create_class(directory.system, path)
    assert "names alone" in directory.learn().notes[0]
    found = directory.classify(text="We went sailing")
    assert (found.suggestions[0].path, found.filed) == (SAILING, [])


def test_with_too_little_evidence_it_says_how_much_more_it_needs(directory):
    directory.add(filed_pages(3))
    model = directory.learn()
    assert model.pages_needed >= pages_to_prove(0.9) - 12
    assert f"at least {model.pages_needed} more" in model.notes[-1]
    assert classify(directory, new_page(BANKS)).filed == []
    preferences.set_target_precision(directory.system.catalog, directory.system.settings, 0.6)
    directory.learn()
    assert classify(directory, new_page(BANKS)).filed == [BANKS]


def test_the_threshold_keeps_a_margin():
    def threshold(count):
        return lowest_sure_confidence(np.full(count, 0.95), np.arange(count) % 100 >= 8, 0.9)

    assert (threshold(100), threshold(2_000)) == (NEVER, 0.9)


def test_a_page_between_two_siblings_goes_to_their_parent(directory):
    twins = [page_on(SUBJECTS[BANKS], n, [f"Money/{'AB'[n % 2]} banks"]) for n in range(80)]
    directory.add(twins + filed_pages(20, [FOOTBALL, SAILING]))
    directory.learn()
    assert classify(directory, new_page(BANKS)).filed == ["Money"]


def test_a_page_can_get_several_classes(directory):
    def both(number):
        one, other = (page_on(SUBJECTS[path], number) for path in (BANKS, SAILING))
        return one | {
            "text": f"{one['text']} {other['title']} {other['text']}",
            "classes": [BANKS, SAILING],
        }

    directory.add([*filed_pages(30), *map(both, range(100, 150))])
    directory.learn()
    assert sorted(classify(directory, both(999)).filed) == [BANKS, SAILING]
    assert classify(directory, new_page(BANKS)).filed == [BANKS]


def test_to_read_is_reported_and_once_manual_never_suggested(directory):
    later = [new_page(path, n) | {"classes": ["To read"]} for path in SUBJECTS for n in range(10)]
    directory.add(filed_pages() + later)
    assert directory.learn().not_topics == ["To read"]
    class_edits.change_class(
        directory.system,
        resolve_class(directory.system.catalog, "To read"),
        class_edits.ClassChanges(manual_only=True),
    )
    assert "To read" not in [each.path for each in classify(directory, later[0]).suggestions]
    assert directory.learn().pages == 60
    assert where(directory.system, later[0]["url"]).classes == [BANKS, "To read"]


def test_mixed_folders_that_stop_filing_are_named_with_the_step_that_helps(directory):
    mixed = [
        new_page(path, n) | {"classes": [("Unsorted", "To read")[n % 2]]}
        for path in SUBJECTS
        for n in range(30)
    ]
    directory.add(filed_pages(10) + mixed)
    model = directory.learn()
    assert (model.automatic.share_filed, model.pages_needed) == (0, 0)
    [note] = model.notes
    assert note.startswith("Perhaps not a topic")
    assert "If it is a real subject, file more pages" in note
    assert "`acird classes inbox 'To read'` and `acird classes inbox Unsorted`" in note
    for path in model.not_topics:
        class_id = resolve_class(directory.system.catalog, path)
        class_edits.change_class(directory.system, class_id, class_edits.ClassChanges(inbox=True))
    directory.learn()
    assert where(directory.system, mixed[0]["url"]).classes == [BANKS]


def test_a_small_mixed_folder_that_leans_to_some_subjects_is_named(directory):
    shares = {BANKS: 16, FOOTBALL: 10, SAILING: 5}
    mixed = [new_page(path, n) for path, count in shares.items() for n in range(count)]
    others = [page_on(words, n, [words]) for words in OTHER_SUBJECTS for n in range(200, 215)]
    directory.add(filed_pages() + others + [page | {"classes": ["Unsorted"]} for page in mixed])
    assert directory.learn().not_topics == ["Unsorted"]


def test_a_schemes_subject_is_never_called_a_mixed_folder(directory, load):
    load("<urn:subject:1>\tPolicy\n", "subjects.tsv")
    wide = [new_page(path, n) | {"classes": ["Policy"]} for path in SUBJECTS for n in range(10)]
    directory.add(filed_pages() + wide)
    assert directory.learn().not_topics == []


def test_a_sites_menu_and_footer_do_not_become_keywords(directory):
    def on_site(page, name):
        html = f"<title>{page['title']} | {name}</title><ul><li>{name} careers<li>Sitemap</ul><p>{page['text']}<p>Copyright {name} Holdings"
        return {
            "url": page["url"].replace("example", name),
            "html": html,
            "classes": page["classes"],
        }

    directory.add(
        [*(on_site(page, "Acme") for page in filed_pages(15, [BANKS])), *filed_pages(15, [SAILING])]
    )
    directory.learn()
    found = set(" ".join(terms(directory, BANKS)).split())
    assert "mortgage" in found
    assert not found & {"acme", "careers", "sitemap", "copyright", "holdings"}


def test_machine_filings_never_train(learned):
    pages = [new_page(path, n) for path in SUBJECTS for n in range(25)]
    learned.add(pages)
    assert learned.search("class:Money OR class:Sport").total > 150
    model = learned.learn()
    assert (model.version, model.pages) == (1, 60)


def test_learning_refiles_unfiled_pages_and_spares_peoples_filings(directory):
    wrong = new_page(BANKS, 1) | {"classes": [SAILING]}
    directory.add([new_page(BANKS), wrong, *filed_pages(25)])
    assert where(directory.system, new_page(BANKS)["url"]).classes == []
    directory.learn()
    [filing] = where(directory.system, new_page(BANKS)["url"]).filings
    assert (filing.path, filing.source) == (BANKS, "model")
    assert where(directory.system, wrong["url"]).classes == [SAILING]


def test_the_order_of_the_pages_does_not_change_the_model(learned, tmp_path):
    with Directory(tmp_path / "other") as other:
        other.add(filed_pages()[::-1])
        other.learn()
        first, second = (
            [(s.path, s.confidence, s.terms) for s in classify(each, new_page(SHOPS)).suggestions]
            for each in (other, learned)
        )
        assert first == second
        assert other.keywords(BANKS) == learned.keywords(BANKS)


def test_versions_can_be_compared_and_rolled_back(learned):
    learned.add(page_on("bank cheque teller vault ledger coin", n, [BANKS]) for n in range(15))
    assert learned.learn().version == 2
    changes = {
        each.path: each.gained
        for each in versions.compare_models(learned.system.catalog, 1, 2).keywords
    }
    assert "vault" in map(str.lower, changes[BANKS])
    versions.roll_back(learned.system.catalog, learned.system.broker)
    assert learned.learn().version == 1
    assert "vault" not in terms(learned, BANKS)
    preferences.set_tag(learned.system.catalog, "title", None, 5)
    assert learned.learn().version == 1
    learned.add([new_page(SHOPS) | {"classes": [SHOPS]}])
    assert learned.learn().version == 3


def test_pins_and_bans_show_at_once_and_outlast_learning(learned):
    banks = resolve_class(learned.system.catalog, BANKS)
    keywords.advise_keyword(
        learned.system.catalog, learned.system.settings, banks, "Loans", KeywordAction.BAN
    )
    keywords.advise_keyword(
        learned.system.catalog, learned.system.settings, banks, "fintech", KeywordAction.PIN
    )
    for _ in range(2):
        assert (terms(learned, BANKS)[0], "loan" in terms(learned, BANKS)) == ("fintech", False)
        learned.learn()
    assert learned.search("fintech").total == 15
    assert learned.classify(text="fintech").suggestions[0].path == BANKS


def test_the_thesaurus_gives_each_sense_its_own_terms(directory):
    senses = {
        "Fruit": "apple pear orchard cider blossom harvest",
        "Computers": "apple laptop keyboard screen chip software",
    }
    directory.add(
        [
            *filed_pages(),
            *(page_on(words, n, [path]) for path, words in senses.items() for n in range(10)),
        ]
    )
    directory.learn()
    related = {
        sense.path: {each.term.lower() for each in sense.related}
        for sense in keywords.related_terms(
            directory.system.catalog, directory.system.index, "Apples"
        )
    }
    assert ("cider" in related["Fruit"], "cider" in related["Computers"]) == (True, False)
    network = keywords.term_network(
        directory.system.catalog, resolve_class(directory.system.catalog, "Fruit")
    )
    assert (
        network.written_as(GraphFormat.DOT).count("->")
        == network.written_as(GraphFormat.GRAPHML).count("<edge")
        == len(network.rules)
        > 0
    )


def test_chinese_compounds_are_discovered_and_can_be_banned(directory):
    before, after = "研究 使用 介紹 學習 推廣 認識".split(), "產品 市場 教學 案例 新聞 課程".split()
    sentences = [
        f"{a}{term}{b}。"
        for term in ("區塊鏈", "樹莓派", "物聯網")
        for a, b in zip(before, after, strict=True)
    ]
    directory.add(
        page | {"classes": [f"科技/{n // 6}"]} for n, page in enumerate(texts(*sentences))
    )
    assert "區塊鏈" not in [each.term for each in where(directory.system, "urn:test:0").terms]
    version = directory.learn().version
    assert {each.term for each in preferences.list_terms(directory.system.catalog)} == {
        "區塊鏈",
        "樹莓派",
        "物聯網",
    }
    assert (terms(directory, "科技/0"), directory.learn().version) == (["區塊鏈"], version)
    preferences.change_terms(directory.system.catalog, ban=["区块链"])
    directory.learn()
    assert terms(directory, "科技/0") == ["區塊"]


def test_frequent_queries_propose_terms(system):
    for query in ["區塊鏈"] * 5 + ["電腦", "private words"] * 5 + ["樹莓派"]:
        with counting(system.search_counts, query, 0):
            search_pages(system, query)
    save_search_counts(system.catalog, system.search_counts)
    assert [(each.term, each.proposed) for each in preferences.list_terms(system.catalog)] == [
        ("區塊鏈", True)
    ]


def test_a_new_tag_weight_reaches_stored_pages(directory):
    directory.add([{"url": "urn:test:0", "html": "<p>plain <code>coded</code>"}])
    preferences.set_tag(directory.system.catalog, "CODE", None, 4)
    directory.learn()
    assert [(t.term, t.support) for t in where(directory.system, "urn:test:0").terms] == [
        ("coded", 1),
        ("plain", 0.25),
    ]


def test_no_class_is_called_mixed_while_every_page_is_filed(directory, monkeypatch):
    monkeypatch.setattr(trainer, "find_non_topics", lambda *_: [0])
    directory.add(filed_pages())
    model = directory.learn()
    assert (model.automatic.share_filed, model.not_topics, model.notes) == (1, [], [])
