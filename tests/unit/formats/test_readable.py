import pytest

from acird.formats.readable import readable_html

PROSE = "<p>Plovers run along the tide line, and pick worms from the wet sand.</p>"


def readable(html):
    return readable_html(html, "https://birds.test/shore/plovers", "Plovers")


def test_the_structure_stays_and_the_menus_go():
    menu = "<nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>"
    notice = "<div id=cookie-bar>We use cookies. <button>OK</button></div>"
    body = "<h3>Food</h3><ol start=3><li>Worms</ol><h5>Code</h5><pre>a  &lt; b</pre>"
    table = "<table><tr><th colspan=2>Wing</table>"
    html = f"{notice}{menu}<main><h1>Plovers</h1>{PROSE}{body}{table}</main><footer>© Us</footer>"
    assert readable(html) == (
        f'<div>{PROSE}<h2>Food</h2><ol start="3"><li>Worms</li></ol><h3>Code</h3>'
        '<pre tabindex="0">a  &lt; b</pre>'
        '<table tabindex="0"><tbody><tr><th colspan="2">Wing</th></tr></tbody></table></div>'
    )


@pytest.mark.parametrize(
    ("href", "kept"),
    [
        ("../sea", "https://birds.test/sea"),
        ("//other.test/", "https://other.test/"),
        *((each, None) for each in ("javascript:x()", " java\nscript:x()", "data:text/html,x")),
        *((each, None) for each in ("file:///etc", "#top", "http://[")),
    ],
)
def test_a_link_leads_to_the_web_or_nowhere(href, kept):
    link = f'<a href="{kept}" rel=' if kept else "<a rel="
    assert link in readable(f'{PROSE[:-4]} <a href="{href}" ping=/p target=x>More</a>')


def test_a_picture_leaves_its_description():
    assert readable("<p><img src=a.png alt='A <nest>'><a href=b><img src=b.png></a>") == (
        "<p>[A &lt;nest&gt;]</p>"
    )


def test_a_link_in_a_file_does_not_lead_into_the_app():
    assert "href" not in readable_html(f"{PROSE}<a href=/sign-out>Out</a>", "urn:a", "")
