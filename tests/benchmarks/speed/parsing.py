"""HTML to weighted terms, beside BeautifulSoup with lxml, and jieba."""

import logging
import re
from collections import Counter
from functools import cache

import jieba
import opencc
import Stemmer
from bs4 import BeautifulSoup, NavigableString, Tag

from acird.method.text.analyser import Analyser
from acird.method.text.signature import term_weights
from acird.method.text.stopwords import STOP_TERMS
from acird.method.text.tags import DEFAULT_TAGS, SKIPPABLE
from tests.benchmarks.pages import SITES, site_pages
from tests.benchmarks.speed.ratio import Ratio, timed

PIECES = re.compile(r"([\u3400-\u9fff]+)|([^\W_\u3400-\u9fff]+)")
LEAST_AGREEMENT = 0.85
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


def measure(options):
    jieba.setLogLevel(logging.ERROR)
    for read in (our_terms, baseline_terms):
        read("<p>載入詞典</p>")
    for package in SITES:
        seconds, agreement = Counter(), Counter()
        # Page by page in turn, so that a busy moment slows both alike.
        for html in site_pages(package).values():
            (ours, terms), (theirs, expected) = timed(our_terms, html), timed(baseline_terms, html)
            seconds.update(ours=ours, theirs=theirs, pages=1)
            agreement.update(shared=(terms & expected).total(), all=(terms | expected).total())
        assert agreement["shared"] >= LEAST_AGREEMENT * agreement["all"], agreement
        rates = (seconds["pages"] / seconds[side] for side in ("ours", "theirs"))
        yield Ratio(f"HTML to terms, {package}", "pages/s", *rates, at_least=8)
