"""Installed outside the checkout, with only the dependencies that it declares."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from acird_services.gateway.web.static_files import static_path
from tests.support.commands import Commands
from tests.support.pages import filed_pages, html_of, new_page

ROOT = Path(__file__).parents[2]
# Only a cluster loads it, and the cluster's tests have the test tools' libraries too.
LOAD_REDIS_TRANSPORT = """
from acird.storage.queues.celery_app import celery_app
celery_app("redis://127.0.0.1", "test").connection_for_write().get_transport_cls()
"""


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_crawls_files_searches_and_serves(tmp_path, site, origin):
    if origin == "wheel":
        uv("build", "--wheel", ROOT, "--out-dir", tmp_path)
    package = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", "-c", ROOT / "constraints.txt", package)
    subprocess.run([tmp_path / "env/bin/python", "-Ic", LOAD_REDIS_TRANSPORT], check=True)
    settings = {"ACIRD_DATA": str(tmp_path / "data"), "PYTHONDONTWRITEBYTECODE": ""}
    with closing(Commands(settings, tmp_path, tmp_path / "env/bin/acird")) as acird:
        acird("import", acird.file("pages.jsonl", filed_pages()))
        site["/new"] = html_of(new_page("Sport/Sailing")) + "<p>Quokka"
        acird("add", site / "new")
        [hit] = acird.json("search", "quokka")["pages"]
        assert (hit["url"], hit["classes"]) == (site / "new", ["Sport/Sailing"])
        client = acird.serve()
        for language, word in (("zh-TW", "搜尋"), ("zh-CN", "搜索")):
            home = client.get("/", headers={"Accept-Language": language}).text
            assert "Sport" in home
            assert word in home
        assert all(
            client.get(path).is_success
            for path in ("/quality", f"{static_path()}/base.css", "/static/swagger/swagger-ui.css")
        )
        acird.settings["ACIRD_EMBEDDING_MODEL"] = "any"
        assert "`semantic` extra" in acird("learn", code=1).stderr
