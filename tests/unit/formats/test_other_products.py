"""Other products' tables and JSON, in the shapes in which they export them."""

import json

import pytest

from tests.support.contents import exported, filed

OWLS = "https://birds.example/owls"
PAGE = {"url": OWLS, "title": "Owls", "saved": "2024-03-05"}
TAGGED = PAGE | {"tags": ["birds", "night"], "classes": ["birds", "night"]}
FILED = PAGE | {"classes": ["Nature/Birds"]}
WHEN, UNIX = "2024-03-05T10:00:00Z", 1_709_632_800

TABLES = {
    "pocket": (
        f"title,url,time_added,cursor,tags,status\nOwls,{OWLS},{UNIX},7,birds|night,unread\n",
        TAGGED,
        ["cursor", "status"],
    ),
    "instapaper": (
        f'URL,Title,Selection,Folder,Timestamp,Tags\n{OWLS},Owls,A vole,Archive,{UNIX},"[""a""]"\n',
        PAGE | {"description": "A vole", "tags": ["a"]},
        [],
    ),
    "raindrop": (
        "id,title,note,excerpt,url,folder,tags,created,cover,highlights\n"
        f'1,Owls,Mine,Theirs,{OWLS},Nature / Birds,"a, b",{WHEN},https://c.example/1.png,Marked\n',
        FILED | {"description": "Mine\n\nTheirs\n\nMarked", "tags": ["a", "b"]},
        ["id", "cover"],
    ),
    "readwise": (
        "Title,URL,ID,Document tags,Saved date,Location\n"
        f"Owls,{OWLS},01a,\"['birds', 'night']\",2024-03-05 10:00:00+00:00,later\n",
        TAGGED,
        ["ID", "Location"],
    ),
    "wallabag": (
        'Title;URL;Content;Tags;"MIME Type";Language;"Creation date"\n'
        f'Owls;{OWLS};"<p>They hunt</p>";"birds, night";text/html;en;"05/03/2024 10:00:00"\n',
        TAGGED | {"html": "<p>They hunt</p>"},
        ["MIME Type", "Language"],
    ),
    "zotero": (
        "Key,Item Type,Title,DOI,Url,Abstract Note,Date,Date Added,Notes,Manual Tags,Automatic Tags\n"
        f'K1,webpage,Owls,,{OWLS},Theirs,1999,2024-03-05 10:00:00,<p>Mine</p>,"Owls, barn; a",b\n',
        PAGE
        | {"description": "Mine\n\nTheirs", "tags": ["Owls, barn", "a", "b"]}
        | {"classes": ["Owls, barn", "a"]},
        ["Key", "Item Type", "Date"],
    ),
    "pinboard as XML": (
        f'<?xml version="1.0"?><posts user="u"><post href="{OWLS}" time="{WHEN}" description="Owls"'
        ' extended="" tag="birds night" hash="1"/></posts>',
        TAGGED,
        ["hash"],
    ),
    "wallabag as XML": (
        f'<?xml version="1.0"?><entries><entry><title><![CDATA[Owls]]></title><url>{OWLS}</url>'
        f"<tags><tag>birds</tag><tag>night</tag></tags><created_at>{WHEN}</created_at></entry></entries>",
        TAGGED,
        [],
    ),
}


def folder(name, *children, **marks):
    return {"title": name, "type": "text/x-moz-place-container", "children": children, **marks}


def chromes(name, *children):
    return {"children": children, "name": name, "type": "folder"}


FIREFOX_LINK = {"title": "Owls", "dateAdded": UNIX * 10**6, "uri": OWLS}
CHROME_LINK = {"name": "Owls", "date_added": str((UNIX + 11_644_473_600) * 10**6), "url": OWLS}
DOCUMENTS = {
    "pinboard": (
        [{"href": OWLS, "description": "Owls", "extended": "Mine", "time": WHEN, "toread": "no", "tags": "birds night"}],
        TAGGED | {"description": "Mine"},
        ["toread"],
    ),
    "wallabag": (
        [{
            "is_archived": 0, "tags": ["birds", "night"], "title": "Owls", "url": OWLS,
            "content": "<p>They hunt</p>", "created_at": "2024-03-05T10:00:00+0100",
            "annotations": [{"text": "Mine", "quote": "hunt", "ranges": []}],
        }],
        TAGGED | {"html": "<p>They hunt</p>", "description": "hunt\n\nMine"},
        ["is_archived"],
    ),
    "wallabag's API": (
        {"page": 1, "_embedded": {"items": [{
            "url": OWLS, "title": "Owls", "created_at": WHEN,
            "tags": [{"id": 1, "label": "birds"}, {"id": 2, "label": "night"}],
            "content": "wallabag can't retrieve contents for this article. Please check.",
        }]}},
        TAGGED,
        [],
    ),
    "omnivore": (
        [{"slug": "o", "title": "Owls", "url": OWLS, "labels": ["birds", "night"], "savedAt": WHEN}],
        TAGGED,
        ["slug"],
    ),
    "linkding's API": (
        {"count": 1, "results": [{"url": OWLS, "title": "Owls", "notes": "Mine", "tag_names": ["birds", "night"], "date_added": WHEN}]},
        TAGGED | {"description": "Mine"},
        [],
    ),
    "karakeep": (
        {
            "bookmarks": [{"createdAt": UNIX, "title": "Owls", "tags": ["a"], "lists": ["2"], "content": {"type": "link", "url": OWLS}, "note": None}],
            "lists": [
                {"id": "2", "name": "Birds", "type": "manual", "parentId": "1"},
                {"id": "1", "name": "Nature", "type": "manual", "parentId": None},
                {"id": "3", "name": "A search", "type": "smart", "parentId": None},
            ],
        },
        FILED | {"tags": ["a"]},
        ["type"],
    ),
    "linkwarden": (
        {"name": "A user", "pinnedLinks": [{"url": OWLS}], "collections": [
            {"id": 1, "name": "Unorganized", "parentId": None, "links": []},
            {"id": 2, "name": "Nature", "parentId": None, "links": []},
            {"id": 3, "name": "Birds", "parentId": 2, "links": [
                {"name": "Owls", "url": OWLS, "textContent": "They hunt", "createdAt": WHEN, "tags": [{"id": 1, "name": "a"}]},
            ]},
        ]},
        FILED | {"tags": ["a"], "text": "They hunt"},
        ["pinnedLinks"],
    ),
    "firefox": (
        folder("", folder("Barre personnelle", {"type": "text/x-moz-place-separator"}, folder("Nature", folder("Birds", FIREFOX_LINK)), root="toolbarFolder")),
        FILED,
        [],
    ),
    "chrome": (
        {"roots": {"other": chromes("Muut", chromes("Nature", chromes("Birds", CHROME_LINK))), "synced": chromes("Mobiili")}, "version": 1},
        FILED,
        [],
    ),
    "zotero's CSL": (
        [{"id": "K1", "type": "book", "title": "Owls", "abstract": "Theirs", "DOI": "10.1234/x", "issued": {"date-parts": [[1999]]}}],
        {"url": "https://doi.org/10.1234/x", "title": "Owls", "description": "Theirs"},
        ["id", "type", "issued"],
    ),
    "zotero's API": (
        [{"links": {"self": {"href": "x"}}, "data": {"itemType": "webpage", "title": "Owls", "url": OWLS, "dateAdded": WHEN, "collections": ["K2"], "tags": [{"tag": "birds"}, {"tag": "night"}]}}],
        TAGGED,
        ["itemType", "collections", "links"],
    ),
    "addresses alone": ([OWLS], {"url": OWLS}, []),
}  # fmt: skip


@pytest.mark.parametrize("product", TABLES)
def test_a_products_table(reading, product):
    content, page, unread = TABLES[product]
    read = reading(content)
    assert (read.pages, read.unread, read.skips) == ([page], unread, [])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("product", DOCUMENTS)
def test_a_products_json(reading, product, indent):
    document, page, unread = DOCUMENTS[product]
    read = reading(json.dumps(document, indent=indent))
    assert (read.pages, sorted(read.unread), read.skips) == ([page], sorted(unread), [])
    assert set(read.classes) <= {"nature", "nature/birds"}


@pytest.mark.parametrize(
    "headings",
    [
        "link,name,category",
        "Site URL,Site name,Category",
        "homepage,Page title,Folder",
        "網站位址,網站名稱,所屬分類",
        "站点,标题,类别",
        "Seite,Titel,Kategorie",
    ],
)
@pytest.mark.parametrize("form", ["table", "json lines", "json"])
def test_tables_and_json_share_their_field_names(reading, headings, form):
    keys, values = ["id", *headings.split(","), "size"], ["1", OWLS, "Owls", "Nature > Birds", "2"]
    record = json.dumps(dict(zip(keys, values, strict=True)))
    table = f"My links,2024\n{','.join(keys)}\n{','.join(values)}\n"
    read = reading({"table": table, "json lines": record, "json": f"[{record}]"}[form])
    assert read.pages == [{"url": OWLS, "title": "Owls", "classes": ["Nature/Birds"]}]
    assert read.unread == ["id", "size"]


def test_a_key_that_only_a_late_record_has_is_read_or_named(reading):
    records = [{"url": f"urn:test:{n}"} for n in range(100)]
    records.append({"url": OWLS, "category": "Birds", "stars": 5, "summary": {"a": 1}})
    read = reading("\n".join(map(json.dumps, records)))
    assert (read.pages[-1], read.unread) == (
        {"url": OWLS, "classes": ["Birds"]},
        ["stars", "summary"],
    )


def test_acirds_own_keys_win_and_the_others_are_named(reading):
    record = {"url": "doc:1", "title": "A", "name": "B", "text": "", "classes": ["a|b; c"]}
    read = reading(json.dumps(record | {"subjects": ["http://v.test/1"], "path": "x/y.html"}))
    assert read.pages == [{"url": "doc:1", "title": "A", "text": "", "classes": ["a|b; c"]}]
    assert sorted(read.unread) == ["name", "path", "subjects"]


def test_tags_in_json_lines_are_not_classes(reading):
    read = reading(json.dumps({"url": OWLS, "tags": ["a"], "author": "b"}))
    assert read.pages == [{"url": OWLS, "tags": ["a"]}]


@pytest.mark.parametrize(
    "cell", ['["a", "it\'s"]', "['a', \"it's\"]", "[a, it's]", '[{"name": "a"}, {"name": "it\'s"}]']
)
def test_a_list_in_brackets(reading, cell):
    read = reading(f"url\ttags\n{OWLS}\t{cell}\nurn:test:2\t[]\n")
    assert read.column("tags") == read.column("classes") == [["a", "it's"], None]


def test_only_a_services_archive_is_no_class(reading):
    assert reading(f"url,folder\n{OWLS},Archive\n").column("classes") == [["Archive"]]


def test_an_item_with_no_address_is_kept_where_the_product_has_such(reading):
    rows = (
        "Item Type,Title,ISBN,Url\nbook,Owls,978-1 978-2,\nletter,To Ann,,\nwebpage,W,,urn:test:w\n"
    )
    assert [url[:9] for url in reading(rows).column("url")] == [
        "urn:isbn:",
        "urn:text:",
        "urn:test:",
    ]
    read = reading(f"url,title,text\n{OWLS},A,a\n,B,b\n")
    assert (len(read.pages), read.skips[0].line) == (1, 3)


def test_passwords_are_not_imported(reading):
    read = reading(f"Title,URL,Username,Password,Notes\nOwls,{OWLS},ann,secret,pin 1\n")
    assert (read.pages, "passwords" in read.refusal) == ([], True)


def test_every_report_names_the_unread_fields(load):
    assert load(f"url,Stars,\x1b[2JSeen\n{OWLS},5,no\n").unread_fields == ["Stars", "[2JSeen"]


@pytest.mark.parametrize("form", ["jsonl", "csv", "bookmarks"])
def test_all_of_acirds_own_export_is_read(directory, load, form):
    page = {"url": OWLS, "html": "<title>Owls</title>", "tags": ["a"], "saved": WHEN}
    directory.add([page | {"classes": ["[A], B"], "rejected": ["C"], "fetched": True}])
    assert load(exported(directory, form)).unread_fields == []
    assert filed(directory) == {OWLS: ["[A], B"]}


@pytest.mark.parametrize(
    ("rows", "key"),
    [("url,label\nurn:a:1,A\nurn:a:2,B", "title"), ("url,label\nurn:a:1,A\nurn:a:2,A", "classes")],
)
def test_a_label_that_repeats_is_a_class(reading, rows, key):
    assert reading(rows).pages[0].keys() == {"url", key}
