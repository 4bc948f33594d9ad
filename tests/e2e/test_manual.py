"""Run the examples of the README and the manual, each page's in order, against the sample site.

Only addresses are changed. The files that the examples name are made from the sample pages.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import closing
from html import escape
from pathlib import Path

import pytest

from deploy.local import ACIRD
from deploy.sample.site import sample_pages, serve_site
from tests.support.commands import Commands, finished
from tests.support.manual import PAGES, examples

# Commands that are not run, by how they start.
NOT_RUN = {
    "make ": "builds an environment or starts servers",
    "pip ": "installs from a registry, which `make test-install` does",
    "docker ": "needs Docker",
    "export ACIRD_ALLOW_HOSTS=": "would let the crawler into a private network",
    "export ACIRD_CRAWL_CA_FILE=": "is for an intranet's certificates",
    "export ACIRD_HOST_HEADERS=": "is for an intranet's login",
    "export ACIRD_EMBEDDING_MODEL=": "downloads a model, which `make test-semantic` does",
}
EXAMPLE_SITE = re.compile(r"https://example\.org(/[^\s\"']*)?")
OPEN_GATEWAY, GUARDED_GATEWAY = "http://127.0.0.1:8000", "https://acird.example"
HOST = re.compile(r"(?<=://)[^/\s\"']+|\b[\w.-]+\.(?:com|org|net|io|example)\b")
FILED = [page for page in sample_pages() if page.filed_in]
UNFILED = [page for page in sample_pages() if not page.filed_in]


def is_run(example):
    if example.language == "sh":
        return example.code.startswith(("acird ", "curl "))
    return example.language == "python"


def has_reason_not_to_run(example):
    if example.language == "sh":
        return example.code.startswith(tuple(NOT_RUN))
    if example.language in ("caddy", "nginx"):
        # tests/browser/test_proxies.py runs these.
        return True
    # A block without a language is a diagram or a listing, unless it holds a command.
    return not example.language and not re.search(r"^(\$ )?(acird|curl) ", example.code, re.M)


EXAMPLES = {page.name: examples(page.read_text("utf-8")) for page in PAGES}
RUN = {name: run for name, found in EXAMPLES.items() if (run := list(filter(is_run, found)))}


def bookmarks(site):
    """The filed sample pages in their folders, and the folders that the manual names."""
    folders = defaultdict(list, {"To read": [UNFILED[-1]], "Arts/Film": [UNFILED[-2]]})
    for page in FILED:
        folders[page.filed_in].append(page)
    lines = ["<!DOCTYPE NETSCAPE-Bookmark-file-1>", "<DL><p>"]
    for path, pages in folders.items():
        names = path.split("/")
        lines += [f"<DT><H3>{name}</H3><DL><p>" for name in names]
        lines += [f'<DT><A HREF="{site}{page.path}">{escape(page.title)}</A>' for page in pages]
        lines += ["</DL><p>"] * len(names)
    return "\n".join([*lines, "</DL><p>"])


class Reader:
    """Someone who types one page's examples, in a folder of their own."""

    def __init__(self, folder, site):
        self.folder, self.site = folder, site
        self.acird = Commands({"ACIRD_DATA": str(folder / "data")}, folder)
        self.last_address = self.gateway = None
        self._paths, self._gateways = {}, {}
        self._variables = {
            "PATH": f"{Path(ACIRD).parent}{os.pathsep}{os.environ['PATH']}",
            "CURL_HOME": str(folder),
        }
        (folder / ".curlrc").write_text('fail\nsilent\nshow-error\nnoproxy = "*"\n')
        (folder / "bookmarks.html").write_text(bookmarks(site), "utf-8")

    def close(self):
        self.acird.close()

    def run(self, example):
        """Run an example, which must succeed, and return what it printed."""
        if example.code == "acird serve":
            self._serve(OPEN_GATEWAY)
            return ""
        assert not re.match("acird (serve|worker)", example.code), "this would never end"
        if example.code.startswith("acird restore") and "--replace" not in example.code:
            self.acird.settings["ACIRD_DATA"] = str(self.folder / "restored")
        program = sys.executable if example.language == "python" else "sh"
        done = subprocess.run(
            [program, "-c", self.on_loopback(example.code)],
            env=os.environ | self.acird.settings | self._variables,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert done.returncode == 0, f"{example.code}\n{done.stdout}{done.stderr}"
        if example.code.startswith("acird token create"):
            self._variables["TOKEN"] = done.stdout.strip()
        return done.stdout

    def on_loopback(self, code):
        """Put this test's servers in place of the example addresses, and refuse any other."""
        code = EXAMPLE_SITE.sub(self._sample_address, code)
        for address in (OPEN_GATEWAY, GUARDED_GATEWAY):
            if address in code:
                code = code.replace(address, self._serve(address))
        own = [self.site, *(str(each.base_url) for each in self._gateways.values())]
        for host in HOST.findall(code):
            assert f"http://{host}" in own, f"write example.org in place of {host}"
        return code

    def _sample_address(self, match):
        """A folder stands for the front page, and each other path for a page that is not filed."""
        path = match[1] or "/"
        if path.endswith("/"):
            path = "/"
        elif path != "/sitemap.xml":
            path = self._paths.setdefault(path, UNFILED[len(self._paths)].path)
        self.last_address = self.site + path
        return self.last_address

    def _serve(self, address):
        if address not in self._gateways:
            self.acird.settings["ACIRD_REQUIRE_TOKEN"] = str(address == GUARDED_GATEWAY)
            self._gateways[address] = self.acird.serve()
        self.gateway = self._gateways[address]
        return str(self.gateway.base_url)

    def found(self, query):
        return [page["url"] for page in self.acird.json("search", query)["pages"]]


def changes_nothing(reader, printed):
    assert FILED[0].title in printed
    assert reader.acird.json("status")["pages"] == 0


def finds_titles_but_no_text(reader, _):
    assert reader.found("sourdough") == [reader.site + FILED[0].path]
    assert reader.found("gluten") == []


def has_crawled_and_learned(reader, printed):
    assert len(reader.found("gluten")) == 1
    assert "Learned model" in printed


def has_folders_as_classes(reader, printed):
    paths = {each["class"] for each in reader.acird.json("classes")}
    assert paths >= {page.filed_in for page in FILED}
    has_crawled_and_learned(reader, printed)


def is_filed_or_in_review(reader, _):
    page = reader.acird.json("where", reader.last_address)
    waiting = [each["url"] for each in reader.acird.json("review", "--limit", 100)["pages"]]
    assert page["state"] == "searchable"
    assert page["classes"] or page["url"] in waiting


def is_in_the_named_class(reader, _):
    assert reader.acird.json("where", reader.last_address)["classes"] == ["Arts/Film"]


def has_every_sample_page(reader, _):
    exported = {each["url"] for each in reader.acird.lines("export")}
    assert exported >= {reader.site + page.path for page in sample_pages()}


def serves_both(reader, _):
    assert "<html" in reader.gateway.get("/").text
    assert reader.gateway.get("/api/v1/status").json()["pages"] > len(FILED)


def crawls_the_linked_pages(reader, printed):
    submission = finished(reader.gateway, json.loads(printed)["id"])
    assert submission["done"] > len(UNFILED)


def keeps_no_secret(reader, printed):
    secret = printed.strip()
    assert secret not in reader.acird("token", "list", "--json").stdout
    for file in (reader.folder / "data").glob("catalog.*"):
        assert secret.encode() not in file.read_bytes()


def needed_the_token(reader, printed):
    assert json.loads(printed)["pages"]
    assert reader.gateway.get("/api/v1/status").status_code == 401


def overwrites_only_if_asked(reader, _):
    assert len(reader.found("gluten")) == 1
    reader.acird("restore", "acird.backup", code=1)
    reader.acird("restore", "acird.backup", "--replace")


# What must hold after a command, by some words of the command or its comment.
RESULTS = {
    "# preview": changes_nothing,
    "# searchable at once": finds_titles_but_no_text,
    "# also crawl the links": has_crawled_and_learned,
    "# folders become classes": has_folders_as_classes,
    "# crawl and file, or leave it": is_filed_or_in_review,
    "--class Arts/Film": is_in_the_named_class,
    "# runs at once, and then daily": has_every_sample_page,
    "/sitemap.xml": has_every_sample_page,
    "# the web app and the API": serves_both,
    '"depth": 1': crawls_the_linked_pages,
    "# printed once, stored hashed": keeps_no_secret,
    "Bearer $TOKEN": needed_the_token,
    "--replace overwrites a directory in use": overwrites_only_if_asked,
}


def results_of(example):
    line = f"{example.code} # {example.comment}"
    return [check for words, check in RESULTS.items() if words in line]


@pytest.fixture(scope="module")
def sample_site():
    with serve_site() as site:
        yield site


@pytest.fixture(scope="module")
def imported_data(sample_site, tmp_path_factory):
    """The directory of someone who has followed the first step of Getting started."""
    with closing(Reader(tmp_path_factory.mktemp("imported"), sample_site)) as reader:
        reader.acird("import", "bookmarks.html", "--fetch")
    return reader.folder / "data"


@pytest.fixture
def reader(tmp_path, sample_site):
    with closing(Reader(tmp_path, sample_site)) as made:
        yield made


@pytest.mark.parametrize("page", RUN)
def test_a_pages_examples_work(page, reader, request):
    if not RUN[page][0].code.startswith("acird import bookmarks.html"):
        shutil.copytree(request.getfixturevalue("imported_data"), reader.folder / "data")
    for example in RUN[page]:
        printed = reader.run(example)
        if example.language == "python":
            stated = re.findall(r"print\(.*\)  # (.*)", example.code)
            assert [line for line in printed.splitlines() if line in stated] == stated, printed
        else:
            for check in results_of(example):
                check(reader, printed)


@pytest.mark.parametrize("page", EXAMPLES)
def test_every_example_is_run_or_has_a_reason_not_to(page):
    left = [each for each in EXAMPLES[page] if not (is_run(each) or has_reason_not_to_run(each))]
    assert not left


def test_every_result_and_reason_belongs_to_an_example():
    everything = [example for found in EXAMPLES.values() for example in found]
    checked = {check for each in filter(is_run, everything) for check in results_of(each)}
    assert checked == set(RESULTS.values())
    for start in NOT_RUN:
        assert any(each.code.startswith(start) for each in everything), start


@pytest.mark.parametrize("address", ["https://other.example/", "other.example", "http://[::1]/"])
def test_an_example_with_another_host_is_refused_before_it_runs(reader, address):
    with pytest.raises(AssertionError, match="in place of"):
        reader.on_loopback(f"acird add {address}")
