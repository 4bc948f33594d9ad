"""A seeded directory of made-up words, whose subjects overlap enough to be mistaken for each other."""

import random
from itertools import product
from typing import NamedTuple

# No stemmer or stop list of any language is likely to touch words of this shape.
WORDS = ["".join(letters) + "k" for letters in product("bdgmpvz", "aou", "bdgmpvz", "aou", "lr")]


class Topic(NamedTuple):
    """A subject within a class. All draw on one vocabulary, so most words have several senses."""

    path: str
    words: list[str]
    class_words: list[str]
    branch_words: list[str]


def make_topics(chance: random.Random, branches: int, classes: int, topics: int) -> list[Topic]:
    """So many branches, with so many classes each, with so many topics each."""
    made = []
    for branch in range(branches):
        branch_words = chance.sample(WORDS, 20)
        for number in range(classes):
            class_words = chance.sample(WORDS, 20)
            path = f"Branch{branch}/Class{branch}x{number}"
            for _ in range(topics):
                made.append(Topic(path, chance.sample(WORDS, 12), class_words, branch_words))
    return made


def make_page(chance: random.Random, topic: Topic, length: int, on_topic: float) -> dict:
    """A filed page. About `on_topic` of its words are its topic's, class's or branch's."""
    words = []
    for _ in range(length):
        source = WORDS
        if chance.random() < on_topic:
            source = chance.choice(
                [topic.words, topic.words, topic.class_words, topic.branch_words]
            )
        words.append(chance.choice(source))
    return {
        "url": f"urn:test:{chance.getrandbits(48):x}",
        "text": " ".join(words),
        "classes": [topic.path],
    }
