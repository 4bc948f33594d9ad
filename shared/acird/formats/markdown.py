"""Markdown, as the HTML that its reader sees."""

import re
from html import escape

from markdown_it import MarkdownIt

from acird.formats.titles import first_line, real_title
from acird.method.text.spans import parse_html

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(\w+ *[:=].*?)\n\1[ \t]*(?:\n|$)", re.DOTALL)
_STATED_TITLE = re.compile(r"^title *[:=](.*)", re.MULTILINE | re.IGNORECASE)
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read_markdown(text: str, file_title: str) -> str:
    """Return it as HTML. The title is that of the front matter, or the first heading."""
    text, stated = text.replace("\r\n", "\n").replace("\r", "\n"), []
    if front := _FRONT_MATTER.match(text):
        stated = [each.strip(" \t\"'") for each in _STATED_TITLE.findall(front[2])]
        text = text[front.end() :]
    body = _MARKDOWN.render(text)
    tree = parse_html(body)
    headings = [each.text() for each in tree.css("h1, h2, h3, h4, h5, h6")]
    title = real_title([*stated, *headings, first_line(tree.text()), file_title])
    # The front matter's other fields, such as tags, describe the page.
    about = re.sub(r"(?m)^\w+ *[:=]", "", front[2]) if front else ""
    keywords = f'<meta name="keywords" content="{escape(about)}">' if about else ""
    return f"<!doctype html><title>{escape(title)}</title>{keywords}{body}"
