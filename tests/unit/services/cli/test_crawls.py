"""The exit code of `acird add`."""

import pytest
from typer.testing import CliRunner

from acird_services.cli.commands import crawls
from acird_services.cli.main import app
from tests.support.sources import LivingSite


@pytest.mark.parametrize(("last", "code"), [("missing", 1), ("b", 0)])
def test_only_a_named_address_fails_a_crawl_wherever_it_stands(
    site, tmp_path, monkeypatch, last, code
):
    monkeypatch.setattr(crawls, "_DESCRIBED_PAGES", 1)
    living = LivingSite(site)
    living.publish("a", "b", "broken")
    del living.pages["broken"]
    arguments = ["add", site / "", site / last, "--depth", "1"]
    done = CliRunner().invoke(app, arguments, env={"ACIRD_DATA": str(tmp_path / "data")})
    assert "HTTP 404" in done.output
    assert done.exit_code == code
