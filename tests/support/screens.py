"""Every screen of the web app, and a small directory that puts something on each."""

from acird.stages.curate import proposals
from deploy.sample.site import sample_pages, serve_site
from tests.support.pages import page_on

HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)">'
# These are there in an empty directory too.
SCREENS = """
    ./ search?q=apple search?q=after:1/2/2024 tags links deleted
    directory directory?q=tea terms classify export connect
    add submissions quick?url=http://127.0.0.1:9/new&title=Green+tea sources
    review review?many=true review?reason=no-class review?reason=audit proposals
    quality models operations operations/index access sign-in pages/999999
""".split()
SCREENS_OF_THINGS = """
    pages/{page} pages/{page}/copy directory/{top} directory/{leaf} submissions/{submission}
    sources/{source} sources/{source}/edit sources/{source}/remove
    proposals/{proposal} models/{older}/compare/{newer}
""".split()
STRANGE_SUBJECT = "volcano lava magma crater eruption basalt ash caldera pumice fissure"


def every_screen(**ids):
    return SCREENS + [each.format(**ids) for each in SCREENS_OF_THINGS]


def fill(directory):
    """Crawl the sample site, and add what it lacks. Gives the ids that `every_screen` needs."""
    catalog = directory.system.catalog
    with serve_site() as site:
        filed = [
            {
                "url": site + each.path,
                "classes": [each.filed_in],
                "tags": [each.filed_in.partition("/")[0].lower(), "to try"][: 1 + number % 2],
                "saved": f"2024-03-{1 + number % 28:02}",
            }
            for number, each in enumerate(sample_pages())
            if each.filed_in
        ]
        hostile = {
            "url": "file:///x",
            "title": HOSTILE,
            "html": f"<p>apple {HOSTILE}",
            "description": HOSTILE,
            "tags": [HOSTILE],
            "classes": ["Food/" + HOSTILE.replace("/", r"\/")],
        }
        gone = {"url": f"{site}/gone", "title": "A page that has gone", "classes": ["Food/Tea"]}
        unread = {"url": "urn:unread", "title": "Something for later", "classes": ["To read"]}
        directory.add([*filed, hostile, gone, unread, {"url": "urn:old"}], fetch=True)
        directory.classes.edit("To read", inbox=True)
        older = directory.learn()
        source = directory.sources.add(f"{site}/", depth=1)
        submission = directory.crawl([f"{site}/missing", filed[1]["url"]])
    directory.add(page_on(STRANGE_SUBJECT, number) for number in range(12))
    directory.advise(filed[0]["url"], "add", ["Food/Tea"])
    directory.delete("urn:old")
    newer = directory.learn()
    [proposal, *_] = proposals.propose(catalog, None)
    return {
        "page": directory.page(filed[0]["url"]).id,
        "top": directory.classes.show("Food").id,
        "leaf": directory.classes.show("Food/Tea").id,
        "submission": submission.id,
        "source": source.id,
        "proposal": proposal.id,
        "older": older.version,
        "newer": newer.version,
    }
