import pytest

from acird.method.text.analyser import Analyser


@pytest.mark.parametrize(
    "tag",
    [
        '<script src="a.js"/>',
        '<SCRIPT\nsrc="js/a.js" />',
        '<script src="a.js"/><script src="b.js"/><script>hidden()</script>',
        "<title/>",
        '<style type="text/css"/>',
        '<textarea name="note"/>',
        '<iframe src="a.html"/>',
        '<object data="a.svg"/>',
    ],
)
def test_text_after_an_empty_tag_is_read(tag):
    html = f"<html><head>{tag}</head><body><p>Plovers<br/>run</p>{tag}<p>fast</p></body></html>"
    assert Analyser().analyse(html=html).text.split() == ["Plovers", "run", "fast"]


@pytest.mark.parametrize(
    "script",
    ['<script src="a.js"/>hidden()</script>', "<script>write('<script/>'); hidden()</script>"],
)
def test_a_script_that_has_an_end_tag_stays_unread(script):
    assert Analyser().analyse(html=f"{script}<p>Plovers</p>").text == "Plovers"
