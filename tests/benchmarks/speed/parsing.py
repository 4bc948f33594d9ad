"""HTML to weighted terms, beside BeautifulSoup with lxml, and jieba."""

import logging
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context

import jieba
import opencc
import Stemmer
from bs4 import BeautifulSoup, NavigableString, Tag

from acird.method.text.analyser import Analyser
from acird.method.text.signature import term_weights
from acird.method.text.stopwords import STOP_TERMS
from acird.method.text.tags import DEFAULT_TAGS, SKIPPABLE
from acird.storage.catalog.bulk import batches
from tests.benchmarks.pages import SITES, site_pages
from tests.benchmarks.speed.ratio import Ratio, timed

PIECES = re.compile(r"([\u3400-\u9fff]+)|([^\W_\u3400-\u9fff]+)")
LEAST_AGREEMENT = 0.85
PAGES_A_TURN = 30
stem = cache(Stemmer.Stemmer("english").stemWord)
to_simplified = opencc.OpenCC("t2s").convert


def baseline_terms(html):
    weights, waiting = Counter(), [(BeautifulSoup(html, "lxml"), 1)]
    while waiting:
        node, weight = waiting.pop()
        if isinstance(node, Tag) and (rule := DEFAULT_TAGS.get(node.name, SKIPPABLE)).is_read:
            waiting += [(child, max(weight, rule.weight)) for child in node.children]
        elif type(node) is NavigableString:
            for han, other in PIECES.findall(node.lower()):
                for term in jieba.cut(to_simplified(han)) if han else [stem(other)]:
                    if term not in STOP_TERMS:
                        weights[term] += weight
    return weights


def our_terms(html, analyser=Analyser()):  # noqa: B008
    return term_weights(analyser.analyse(html=html).runs)


def load_dictionaries(read):
    jieba.setLogLevel(logging.ERROR)
    read("<p>載入詞典</p>")


def read_all(read, pages):
    return timed(list, map(read, pages))


def measure(options):
    # In one process, each side would be timed while it collected the other's garbage.
    sides = {
        read: ProcessPoolExecutor(1, get_context("spawn"), load_dictionaries, (read,))
        for read in (our_terms, baseline_terms)
    }
    with sides[our_terms], sides[baseline_terms]:
        for package in SITES:
            pages = site_pages(package).values()
            seconds, agreement = Counter(), Counter()
            # In short turns, so that a busy moment slows both alike.
            for some in batches(pages, PAGES_A_TURN):
                found = {}
                for read, process in sides.items():
                    spent, found[read] = process.submit(read_all, read, some).result()
                    seconds[read] += spent
                for ours, theirs in zip(*found.values(), strict=True):
                    agreement.update(shared=(ours & theirs).total(), all=(ours | theirs).total())
            assert agreement["shared"] >= LEAST_AGREEMENT * agreement["all"], agreement
            rates = (len(pages) / seconds[read] for read in sides)
            yield Ratio(f"HTML to terms, {package}", "pages/s", *rates, at_least=8)
