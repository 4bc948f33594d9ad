"""Pages that a script writes."""

from tests.support.sites import Answer

_SHOW = "const show = (html) => { document.getElementById('root').innerHTML = html };"


def shell(code="", *sources):
    """A page that runs the scripts at `sources`, then `code`. They may call `show(html)`."""
    loaded = "".join(f'<script src="{source}"></script>' for source in sources)
    return f"<title>App</title><div id=root></div><script>{_SHOW}</script>{loaded}<script>{code}</script>"


def script(code, **headers):
    return Answer(code, headers={"Content-Type": "text/javascript", **headers})
