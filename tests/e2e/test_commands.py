import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from sqlalchemy import select

from acird import Directory
from acird.stages.operate.monitor import status
from acird.storage.catalog.job_tables import jobs, workers
from tests.support.commands import Commands, eventually, finished
from tests.support.pages import SUBJECTS, filed_pages, html_of, new_page, page_on

ROOT = Path(__file__).parents[2]


def test_the_public_commands(acird, site):
    acird("import", acird.file("filed.jsonl", filed_pages()))
    assert acird.json("learn")["changed"] is False
    tests = acird.file("new.jsonl", [new_page(path) | {"classes": [path]} for path in SUBJECTS])
    for method in ("default", "paper"):
        assert [each["filed"] for each in acird.lines("classify", tests, "--method", method)] == [
            [path] for path in SUBJECTS
        ]
    assert acird.json("evaluate", tests, "--html", "report.html")["top1"] == 1
    best = acird.json("keywords", "sport/sailing")[0]
    assert best.pop("term") in SUBJECTS["Sport/Sailing"].split()
    assert best == {"support": 1, "grade": 1, "chain": [], "pinned": False}

    site["/p"] = html_of(new_page("Money/Shops"))
    assert "Money/Shops" in acird("add", site / "p").stdout
    assert "HTTP 404" in acird("add", site / "missing", code=1).stderr
    assert acird.json("where", site / "missing")["state"] == "failed"
    (acird.folder / "queries").write_text('b\t"yacht"\r\n\r\na\tzebra\n')
    assert [
        (each["id"], each["total"] > 0) for each in acird.lines("search", "--queries", "queries")
    ] == [("b", True), ("a", False)]
    assert acird.json("search", "bank", "-loan", "--mode", "flat")["total"] < 15
    found = acird.json("status")
    assert (found["pages"], found["classes"], found["queues"]["fetch"]["failed"]) == (61, 6, 1)
    *_, filed, added, missing = acird.lines("export")
    assert filed["classes"] == ["Sport/Sailing"]
    assert (added["classes"], added["model_classes"]) == ([], ["Money/Shops"])
    assert missing["url"] == site / "missing"


def test_mistakes_get_a_sentence_and_the_right_exit_code(acird):
    assert "no such file" in acird("import", "missing.jsonl", code=1).stderr
    assert "no class" in acird("keywords", "Nothing", code=1).stderr
    assert "import some" in acird("classify", "-", given='{"text": "x"}', code=1).stderr
    assert (
        "standard input:2: not valid JSON"
        in acird("import", "-", "--no-learn", given='{"url": "urn:a"}\n{', code=1).stderr
    )
    acird("search", code=2)
    acird("search", "x", "--limt", "3", code=2)
    acird("search", "--", "push", "--force")
    acird.settings["ACIRD_HOST_DELAY"] = "soon"
    assert "ACIRD_HOST_DELAY" in acird("status", code=1).stderr


def test_importing_uses_the_network_only_when_asked(acird, site):
    site.fallback = lambda visit: f"body of {visit.path}"
    links = acird.file("links.jsonl", [{"url": site / "link"}, {"url": site / "given", "html": ""}])
    acird("import", links, "--no-learn")
    assert site.visits == []
    acird("import", links, "--fetch", "--no-learn")
    assert (site.paths(), acird.json("search", "body")["total"]) == (["/link"], 1)


def test_titles_cannot_drive_the_terminal(acird):
    with Directory(acird.settings["ACIRD_DATA"]) as directory:
        directory.add(
            [
                {
                    "url": "urn:a",
                    "title": "[red]x[/oops] \x1b]0;owned\x07",
                    "text": "word \x1b[2J \x9b1m",
                    "classes": ["[/b]"],
                }
            ]
        )
    shown = acird("search", "word").stdout
    assert "[red]x[/oops]" in shown
    assert not re.search("[\x1b\x07\x9b]", shown + acird("search", "word", "--json").stdout)


@pytest.mark.parametrize("stage", ["parse", "learn"])
def test_a_killed_import_run_again_ends_like_an_undisturbed_one(acird, tmp_path, stage):
    pages = [
        page_on(words, n, [path][: n % 4 > 0])
        for n in range(400)
        for path, words in SUBJECTS.items()
    ]
    file = acird.file("pages.jsonl", pages)
    with Directory(acird.settings["ACIRD_DATA"]) as watched:
        process = acird.start("import", file)
        eventually(
            lambda: (now := status(watched.system.catalog)).pages and now.queues[stage].running
        )
        for each in [*psutil.Process(process.pid).children(), process]:
            each.kill()
        assert process.wait() == -signal.SIGKILL
    acird("import", file)
    with Directory(tmp_path / "calm") as calm:
        calm.import_file(file)
        calm.learn()
    undisturbed = Commands({"ACIRD_DATA": str(tmp_path / "calm")}, tmp_path)
    for command in (["export"], ["keywords", "Money/Banks", "--json"]):
        assert acird(*command).stdout == undisturbed(*command).stdout

    def found(run):
        # Scores differ a little, since replaced pages count in BM25 until their segments merge.
        result = run.json("search", "yacht", "--limit", 2_000)
        return sorted((hit["url"], hit["classes"], hit["snippet"]) for hit in result["pages"])

    assert found(acird) == found(undisturbed)
    assert not any(
        queue["waiting"] + queue["running"] + queue["failed"]
        for queue in acird.json("status")["queues"].values()
    )


def test_the_server_learns_by_itself_while_commands_work_beside_it(acird, site):
    acird.settings["ACIRD_LEARN_DELAY"] = "0.5"
    client = acird.serve()
    site["/p"] = html_of(new_page("Money/Banks"))
    finished(client, client.post("/api/v1/pages", json={"urls": [site / "p"]}).json()["id"])
    finished(client, client.post("/api/v1/pages", json={"pages": filed_pages()}).json()["id"])
    eventually(
        lambda: (
            client.get("/api/v1/pages", params={"url": site / "p"}).json()["classes"]
            == ["Money/Banks"]
        )
    )
    acird("advise", "move", site / "p", "Sport")
    assert client.get("/api/v1/search", params={"q": "class:Sport"}).json()["total"] == 31

    children = psutil.Process(client.process.pid).children()
    client.process.terminate()
    assert client.process.wait(60) == 0
    assert not any(each.is_running() for each in children)
    events = [json.loads(line) for line in acird.log().splitlines() if line.startswith("{")]
    assert any(event["event"] == "fetched" and event["job_id"] for event in events)


def test_when_the_miner_is_killed_the_old_model_serves_and_the_run_is_retried(acird, learned):
    acird.settings["ACIRD_LEARN_DELAY"] = "0"
    client = acird.serve()
    client.post("/api/v1/pages", json={"pages": filed_pages(400)})
    training = (
        select(workers.c.pid)
        .join(jobs, jobs.c.worker == workers.c.id)
        .where(jobs.c.kind == "train")
    )

    def trainer():
        with learned.system.catalog.read() as db:
            return db.scalar(training)

    os.kill(eventually(trainer), signal.SIGKILL)
    [failure] = eventually(lambda: status(learned.system.catalog).failures)
    assert (failure.cause, status(learned.system.catalog).model) == ("worker-died", 1)
    assert client.post("/api/v1/classify", json=new_page("Money/Banks")).json()["filed"] == [
        "Money/Banks"
    ]
    eventually(lambda: status(learned.system.catalog).model > 1)


def test_several_gateway_processes_answer_alike_and_a_killed_one_is_replaced(acird, learned):
    acird.settings["ACIRD_GATEWAY_PROCESSES"] = "2"
    client = acird.serve()
    port, first = client.base_url.port, psutil.Process(client.process.pid)
    # Each new connection may go to another process.
    client.headers["Connection"] = "close"

    def further_gateway():
        for child in first.children():
            with suppress(psutil.Error):
                own = [each for each in child.net_connections() if each.status == "LISTEN"]
                if own and child.cmdline()[-2] == "gateway" and _has_own_socket(child, own):
                    return child

    def totals():
        return {client.get("/api/v1/search?q=quagga").json()["total"] for _ in range(12)}

    further = eventually(further_gateway)
    assert totals() == {0}
    learned.add([{"url": "urn:new", "text": "quagga"}])
    assert totals() == {1}
    assert "cannot listen" in acird("serve", "--port", port, code=1).stderr

    further.kill()
    eventually(lambda: not further.is_running())
    replacement = eventually(further_gateway)
    assert totals() == {1}
    first.kill()
    eventually(lambda: not replacement.is_running() or replacement.status() == "zombie")


def _has_own_socket(gateway, listeners):
    """It starts with the first process's socket, whose descriptor is its last argument."""
    return any(each.fd != int(gateway.cmdline()[-1]) for each in listeners)


def test_a_deleted_index_is_rebuilt(acird):
    with Directory(acird.settings["ACIRD_DATA"]) as directory:
        directory.add(filed_pages())
        directory.learn()
    before = acird("search", "regatta", "--json").stdout
    shutil.rmtree(Path(acird.settings["ACIRD_DATA"]) / "index")
    assert acird("search", "regatta", "--json").stdout == before


@pytest.mark.parametrize("command", ["--help", "status"])
def test_light_commands_load_no_learning_library(acird, command):
    acird.settings["PYTHONPROFILEIMPORTTIME"] = "1"
    loaded = set(re.findall(r"\| +(\w+)", acird(command).stderr))
    assert "typer" in loaded
    assert not loaded & {"numpy", "scipy", "sklearn", "onnxruntime", "fastapi", "celery"}


def test_the_sample_is_crawled_searched_and_served(acird):
    acird.settings["PYTHONPATH"] = str(ROOT)
    process = acird.start(
        acird.folder / "sample", 0, program=[sys.executable, "-m", "deploy.sample.run"]
    )
    eventually(lambda: "ACIRD is at" in acird.log() or process.poll())
    assert all(
        part in acird.log() for part in ("Baking", "Gardening", "Computers", "What to try next")
    )
    sample = Commands({"ACIRD_DATA": str(acird.folder / "sample")}, acird.folder)
    assert sum(bool(each.get("model_classes")) for each in sample.lines("export")) >= 8
    assert sample.json("review")["total"] >= 2


def test_the_readmes_python_example(tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    printed = subprocess.run(
        [sys.executable, "-c", example], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert printed.splitlines() == re.findall(r"print\(.*\)  # (.*)", example)
