"""Add, change and remove some of a source's pages, and run it twice, with or without killing workers."""

import random
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.support.commands import eventually

MARK = "<p>everypage {}</p>"


@dataclass
class Result:
    """`wrong` are the pages on which search and the site disagree."""

    wrong: set
    sent: list
    expected: set
    kills: int


def upheave(commands, web, start, count, kill=None):
    """Each of the site's pages must hold `MARK`, still unfilled. `kill` ends the run's workers."""
    templates, chance = dict(web.pages), random.Random(0)
    web.pages |= {path: _marked(html, "asbefore") for path, html in templates.items()}
    assert commands.start("sources", "add", web / start).wait(1_200) == 0, commands.log()

    chosen = chance.sample(sorted(templates.keys() - {start}), 2 * count)
    changed, removed = chosen[:count], chosen[count:]
    new = [f"new-{number}.html" for number in range(count)]
    for path, added in zip(changed, new, strict=True):
        web.pages[path] = _marked(templates[path], f'amended <a href="/{added}">news</a>')
        web.pages[added] = f"<title>{added}</title>{MARK.format('amended ' + added)}"
    for path in removed:
        del web.pages[path]
    web.sent.clear()
    kills = sum(_run(commands, web, kill) for _ in range(2))

    def found(word):
        hits = commands.json("search", f'"{word}"', "--limit", 10_000)["pages"]
        pages = [page for hit in hits for page in (hit, *hit["duplicates"])]
        return {page["url"].removeprefix(web / "") for page in pages}

    fresh = {*changed, *new}
    wrong = found("everypage") ^ web.pages.keys()
    wrong |= found("everypage amended") ^ fresh
    wrong |= found("everypage asbefore") ^ (web.pages.keys() - fresh)
    return Result(wrong, list(web.sent), fresh, kills)


def kill_children(command):
    """End the workers that an embedded command has started."""
    for child in psutil.Process(command.pid).children():
        with suppress(psutil.NoSuchProcess):
            child.kill()


def _marked(html, words):
    return html.replace(MARK, MARK.format(words))


def _run(commands, web, kill):
    """Run the source, killing its workers when half of the site has been asked for."""
    halfway, serve, killed = len(web.site.visits) + len(web.pages) // 2, web.site.fallback, []

    def stalling(visit):
        # The run cannot end before its workers are killed.
        while kill and not killed and len(web.site.visits) > halfway:
            time.sleep(0.05)
        return serve(visit)

    web.site.fallback = stalling
    command = commands.start("sources", "run")
    if kill:
        eventually(lambda: len(web.site.visits) > halfway, 600)
        killed.append(kill(command))
    assert command.wait(1_200) == 0, commands.log()
    web.site.fallback = serve
    return len(killed)
