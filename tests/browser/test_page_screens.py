import pytest
from playwright.sync_api import expect

from tests.support.fetches import serve
from tests.support.web import PHONE, click, faults_of, press

HOSTILE = """<!doctype html><title>Plovers</title><base href="SITE/">
<meta http-equiv=refresh content="0;url=SITE/refresh"><link rel=stylesheet href=SITE/sheet>
<link rel=prefetch href=SITE/prefetch><style>@import "SITE/import"; body {display: none}</style>
<body background=SITE/body onload="fetch('SITE/load')"><script src=SITE/script></script>
<h1>Plovers</h1><h4>Food</h4><p style="background: url(SITE/style)" id=done data-key=u>PROSE
<script>alert(1)</script><img src=SITE/img srcset="SITE/srcset 2x" onerror=alert(2)>
<iframe src=SITE/frame></iframe><object data=SITE/object></object><embed src=SITE/embed>
<video poster=SITE/poster src=SITE/video autoplay></video><input type=image src=SITE/input>
<svg onload=alert(3)><image href=SITE/svg /><style>@import "SITE/in-svg"</style></svg>
<math><mtext><table><mglyph><style><!--</style><img title="--><img src=SITE/mutant>"></table></math>
<noscript><p title="</noscript><img src=SITE/noscript>"></noscript>
<form action=SITE/form><button autofocus onfocus=alert(4)>Go</button></form>
<details open ontoggle=alert(5)><summary>More</summary></details>
</article></main><p><a href="javascript:alert(6)">Trap</a><ul><li>Worms</ul>
<table background=SITE/table><tr><th>Wing<tr><td>WIDE</table><pre>WIDE</pre>"""


@pytest.mark.once
def test_a_stored_copy_runs_nothing_and_loads_nothing_even_without_the_policy(web, site):
    html = HOSTILE.replace("SITE", site.url).replace("WIDE", "wide_" * 60)
    web.directory.add([{"url": site / "plovers"}])
    serve(web.system, {site / "plovers": html.replace("PROSE", "They run along the tide. " * 20)})
    for bypass_csp in (True, False):
        page = web.open("pages/1", bypass_csp=bypass_csp, viewport=PHONE)
        with page.expect_response("**/copy") as answer:
            click(page, "Read the stored copy", "link")
        assert "default-src 'none'" in answer.value.headers["content-security-policy"]
        copy = page.locator(".copy")
        copy.get_by_text("Trap").click()
        expect(copy.locator("h2, li, th")).to_have_text(["Food", "Worms", "Wing"])
        page.wait_for_load_state("networkidle")
    assert site.visits == []
    assert faults_of(page) == []


def test_an_edit_asks_about_another_editors_and_a_delete_is_undone(web):
    web.directory.add([{"url": "urn:owls", "title": "Owls", "text": "owl"}])
    page = web.open("pages/1", viewport=PHONE)
    page.get_by_text("Edit this page").click()
    page.get_by_label("Note").fill("Mine")
    web.directory.edit(1, description="Theirs")
    click(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Theirs")
    click(page, "Do it anyway")
    expect(page.locator(".note")).to_have_text("Mine")
    assert faults_of(page) == []
    press(page, "u")
    expect(page.locator(".note")).to_have_text("Theirs")

    click(page, "Delete")
    click(page, "Remove for good")
    click(page, "Cancel", "link")
    press(page, "u")
    expect(page.locator("main h1")).to_have_text("Owls")
