"""What a query asks of the index: the pages that count as found, and the tokens that rank them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice, pairwise

from acird.errors import InputError
from acird.method.knowledge.paths import parse_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import (
    AllOf,
    AnyOf,
    Condition,
    InClasses,
    InLanguage,
    Not,
    OnSite,
    Phrase,
    Ranking,
)
from acird.method.search.syntax import Expression, Group, Negation, Text, parse_query
from acird.method.search.tokens import character_pairs, phrase_tokens
from acird.method.text.analyser import WEB_PREFIX, Analyser, bare_address
from acird.method.text.chinese import regional_spellings
from acird.method.text.stopwords import STOP_TERMS
from acird.method.text.words import BREAKS, is_han, is_unspaced, term_of
from acird.urls import site_of

# In a question, or with this many words around them, quotation marks are prose and not a demand.
_PROSE_WORDS = 10
_MOST_RANKED, _MOST_HINTS, _MOST_REPEATS = 400, 40, 3
_LONGEST_REGIONAL_WORD = 6
_LANGUAGE_ALIASES = {"zh-tw": "zh-hant", "zh-hk": "zh-hant", "zh-cn": "zh-hans"}


@dataclass
class Query:
    """`words` are the telling words as typed. `filters` is what remains without the loose words."""

    condition: Condition = field(default_factory=lambda: AnyOf(()))
    ranked_by: Ranking = field(default_factory=Ranking)
    words: list[str] = field(default_factory=list)
    spellings: set[str] = field(default_factory=set)
    filters: list[Condition] = field(default_factory=list)
    is_strict: bool = False

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(map(term_of, self.words)))

    def narrow(self, to: Condition) -> None:
        self.filters.append(to)
        self.condition = AllOf((self.condition, to))


def read_query(text: str, analyser: Analyser, taxonomy: Taxonomy) -> Query:
    return _Reader(analyser, taxonomy).read(parse_query(text))


class _Reader:
    def __init__(self, analyser: Analyser, taxonomy: Taxonomy) -> None:
        self._analyser, self._taxonomy, self._query = analyser, taxonomy, Query()
        self._ranked: list[Phrase] = []

    def read(self, expression: Expression) -> Query:
        query = self._query
        is_sequence = isinstance(expression, Group) and not expression.operator
        parts = expression.parts if isinstance(expression, Group) and is_sequence else (expression,)
        loose = [p for p in parts if isinstance(p, Text) and not p.quoted and not p.field]
        is_question = any(part.text.endswith("?") and len(part.text) > 1 for part in loose[-1:])
        if is_question or sum(len(self._words(part.text)) for part in loose) >= _PROSE_WORDS:
            loose = [part for part in parts if isinstance(part, Text) and not part.field]
        strict = [part for part in parts if part not in loose]

        query.filters = [each for part in strict if (each := self._strict(part, wanted=True))]
        query.is_strict = any(not _only_narrows(part) for part in strict)
        alternatives = self._loose(loose, may_be_empty=bool(self._ranked))
        counts = Counter(dict.fromkeys(self._ranked, 1)) + Counter(alternatives)
        words = [
            p for p, n in islice(counts.items(), _MOST_RANKED) for _ in range(min(n, _MOST_REPEATS))
        ]
        query.ranked_by = Ranking(words, self._hints(parts))
        found = [AnyOf(tuple(dict.fromkeys(alternatives))[:_MOST_RANKED])] if alternatives else []
        query.condition = _all_of([*found, *query.filters]) or AnyOf(())
        return query

    def _hints(self, parts: Sequence[Expression]) -> list[Phrase]:
        """What ranks a page but does not find it: words side by side, and single characters."""
        typed = " ".join(p.text if isinstance(p, Text) and not p.field else "," for p in parts)
        pairs = pairwise(self._analyser.words(typed))
        spaced = (
            pair for pair in pairs if all(_is_telling(w) and not is_unspaced(w) for w in pair)
        )
        characters = (c for word in self._query.words if is_han(word) for c in term_of(word))
        hints = [
            *map(phrase_tokens, spaced),
            *((each,) for each in characters if each not in STOP_TERMS),
        ]
        return list(map(Phrase, dict.fromkeys(hints)))[:_MOST_HINTS]

    def _loose(self, parts: Sequence[Text], *, may_be_empty: bool) -> list[Phrase]:
        """Any one of these finds a page. Stop words count only when there is nothing else."""
        chunks = [self._words(part.text) for part in parts]
        telling = [words for words in chunks if any(map(_is_telling, words))]
        phrases: list[Phrase] = []
        for words in telling or ([] if may_be_empty else chunks):
            phrases += self._alternatives(words, is_alone=len(telling) <= 1)
        phrases += [
            Phrase(t) for p in parts if p.quoted and (t := phrase_tokens(self._words(p.text)))
        ]
        return phrases

    def _alternatives(self, words: list[str], *, is_alone: bool) -> Iterator[Phrase]:
        has_telling = any(map(_is_telling, words))
        for run in _runs(words):
            telling = list(filter(_is_telling, run)) if has_telling else run
            self._query.words += telling
            if is_unspaced(run[0]):
                yield from self._unspaced_tokens(run, telling)
            elif len(run) > 1:
                # e-mail, XJ-4500 and addresses are sought whole, and also written solid.
                parts = [] if is_alone else [word for word in telling if len(word) > 2]
                yield from [Phrase(phrase_tokens(run))] * (len(parts) < len(run))
                yield from (Phrase(phrase_tokens([word])) for word in ["".join(run)[:64], *parts])
            else:
                yield from (Phrase((term_of(word),)) for word in telling)

    def _unspaced_tokens(self, run: list[str], telling: list[str]) -> list[Phrase]:
        terms = list(map(term_of, telling))
        pairs = [p for p in character_pairs(" ".join(map(term_of, run))) if p not in STOP_TERMS]
        # A lone character left over by the segmenter would find half the directory.
        whole = [term for term in terms if len(term) > 1 or len(terms) == 1]
        tokens = dict.fromkeys(whole + pairs if terms else [])
        variants = {v for text in {*terms, "".join(terms)} for v in self._regional(text)}
        return [Phrase((token,)) for token in tokens] + [
            _substring(each) for each in sorted(variants)
        ]

    def _regional(self, term: str) -> set[str]:
        if not (is_han(term) and 1 < len(term) <= _LONGEST_REGIONAL_WORD):
            return set()
        self._query.spellings |= (variants := regional_spellings(term))
        return variants

    def _strict(self, part: Expression, *, wanted: bool) -> Condition | None:
        """None for a part with no words in it. Only `wanted` words rank and are highlighted."""
        match part:
            case Negation(inner):
                negated = self._strict(inner, wanted=not wanted)
                return negated and Not(negated)
            case Group(operator, parts):
                telling = [p for p in parts if operator or not self._is_filler(p)] or parts
                found = [each for p in telling if (each := self._strict(p, wanted=wanted))]
                return AnyOf(tuple(found)) if operator == "OR" and found else _all_of(found)
            case Text(text, _, "site"):
                return OnSite(_site(text))
            case Text(text, _, "lang"):
                language = text.lower().replace("_", "-")
                return InLanguage(_LANGUAGE_ALIASES.get(language, language))
            case Text(text, _, "class"):
                return InClasses(self._classes(text))
            case Text():
                return self._required(part, wanted=wanted)

    def _required(self, part: Text, *, wanted: bool) -> Condition | None:
        words, in_title = self._words(part.text), part.field == "title"
        if not (tokens := phrase_tokens(words)):
            return None
        if wanted:
            self._ranked += self._alternatives(words, is_alone=False)
        if part.quoted or not all(map(is_unspaced, words)):
            return Phrase(tokens, in_title)
        # Unquoted Chinese asks for each of its words, in either region's spelling.
        each_word = (
            [
                Phrase(tuple(spelling), in_title)
                for spelling in sorted({term, *self._regional(term)})
            ]
            for term in map(term_of, list(filter(_is_telling, words)) or words)
        )
        return _all_of([AnyOf(tuple(any_)) if len(any_) > 1 else any_[0] for any_ in each_word])

    def _classes(self, path: str) -> frozenset[int]:
        """A path, or else any class of that name."""
        taxonomy = self._taxonomy
        if not path.strip("/ "):
            return frozenset()
        named = [each.id for each in taxonomy if path.casefold() in map(str.casefold, each.names)]
        top, *below = parse_path(path)
        exact = taxonomy.find(path) if below or not named else taxonomy.child_named(None, top)
        return frozenset().union(*map(taxonomy.subtree, [exact] if exact else named))

    def _words(self, text: str) -> list[str]:
        if WEB_PREFIX.match(text):
            return [word for word in self._analyser.words(bare_address(text)) if word not in BREAKS]
        words = self._analyser.words(text)
        return words if any(term_of(word) not in BREAKS for word in words) else []

    def _is_filler(self, part: Expression) -> bool:
        is_plain = isinstance(part, Text) and not part.quoted and not part.field
        return (
            is_plain
            and isinstance(part, Text)
            and not any(map(_is_telling, self._words(part.text)))
        )


def _is_telling(word: str) -> bool:
    """IT, US and WHO are not stop words."""
    return term_of(word) not in STOP_TERMS or (len(word) > 1 and word.isupper())


def _only_narrows(part: Expression) -> bool:
    return isinstance(part, Text) and part.field in ("site", "lang", "class")


def _runs(words: Iterable[str]) -> Iterator[list[str]]:
    """Words in one kind of script with no punctuation between them."""
    for (is_break, _), run in groupby(words, lambda w: (term_of(w) in BREAKS, not is_unspaced(w))):
        if not is_break:
            yield list(run)


def _substring(text: str) -> Phrase:
    return Phrase((text,) if len(text) <= 2 else tuple(text))


def _all_of(parts: Sequence[Condition]) -> Condition | None:
    return AllOf(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def _site(typed: str) -> str:
    try:
        return (
            site_of(typed if WEB_PREFIX.match(typed) else f"https://{typed.lstrip('*.')}") or typed
        )
    except (ValueError, IndexError, InputError):
        return typed
