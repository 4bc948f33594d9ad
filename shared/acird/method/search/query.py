"""What a query asks of the index: the pages that count as found, and the tokens that rank them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise

from acird.errors import InputError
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
from acird.method.search.lexicon import Lexicon
from acird.method.search.query_languages import QueryLanguages, guess_languages
from acird.method.search.sought_words import SoughtWords
from acird.method.search.syntax import Expression, Group, Negation, Text, parse_query
from acird.method.search.tokens import phrase_tokens
from acird.method.search.unspaced import regional_variants, unspaced_stem
from acird.method.text.analyser import WEB_PREFIX, Analyser, bare_address
from acird.method.text.language_detection import language_code
from acird.method.text.words import BREAKS, is_unspaced, term_of
from acird.urls import site_of

# In a question, or with this many words around them, quotation marks are prose and not a demand.
_PROSE_WORDS = 10
_MOST_RANKED, _MOST_HINTS, _MOST_FAINT, _MOST_REPEATS = 400, 100, 100, 3


@dataclass
class Query:
    """A query as the index takes it.

    `words` are the telling words as typed. `filters` is what remains without the loose words.
    """

    condition: Condition = field(default_factory=lambda: AnyOf(()))
    ranked_by: Ranking = field(default_factory=Ranking)
    words: list[str] = field(default_factory=list)
    spellings: set[str] = field(default_factory=set)
    filters: list[Condition] = field(default_factory=list)
    is_strict: bool = False
    languages: QueryLanguages = field(default_factory=QueryLanguages)

    @property
    def terms(self) -> list[str]:
        return list(self.word_of_term)

    @property
    def word_of_term(self) -> dict[str, str]:
        return {self.languages.likeliest.term(word): word for word in self.words}

    def narrow(self, to: Condition) -> None:
        self.filters.append(to)
        self.condition = AllOf((self.condition, to))


def read_query(
    text: str, analyser: Analyser, taxonomy: Taxonomy, languages: Sequence[str], lexicon: Lexicon
) -> Query:
    """Read what was typed. `languages` are the codes of those that the directory holds."""
    expression = parse_query(text)
    is_sequence = isinstance(expression, Group) and not expression.operator
    parts = expression.parts if isinstance(expression, Group) and is_sequence else (expression,)
    words = [word for each in _searched_texts(expression) for word in analyser.words(each)]
    asked = (language_code(p.text) for p in parts if isinstance(p, Text) and p.field == "lang")
    guessed = guess_languages(
        [word for word in words if word not in BREAKS], languages, lexicon, next(asked, None)
    )
    return _Reader(analyser, taxonomy, guessed).read(parts)


class _Reader:
    def __init__(self, analyser: Analyser, taxonomy: Taxonomy, languages: QueryLanguages) -> None:
        self._analyser, self._taxonomy, self._languages = analyser, taxonomy, languages
        self._required_words, self._loose_words = SoughtWords(languages), SoughtWords(languages)

    def read(self, parts: Sequence[Expression]) -> Query:
        loose = [p for p in parts if isinstance(p, Text) and not p.quoted and not p.field]
        is_question = any(part.text.endswith("?") and len(part.text) > 1 for part in loose[-1:])
        if is_question or sum(len(self._words(part.text)) for part in loose) >= _PROSE_WORDS:
            loose = [part for part in parts if isinstance(part, Text) and not part.field]
        strict = [part for part in parts if part not in loose]

        filters = [each for part in strict if (each := self._strict(part, wanted=True))]
        self._read_loose(loose)
        required, optional = self._required_words, self._loose_words
        finders = [*_first(optional.finders, _MOST_RANKED), *_first(optional.faint, _MOST_FAINT)]
        found = [AnyOf(tuple(dict.fromkeys(finders)))] if finders else []
        return Query(
            condition=_all_of([*found, *filters]) or AnyOf(()),
            ranked_by=self._ranking(parts),
            words=required.words + optional.words,
            spellings=required.spellings | optional.spellings,
            filters=filters,
            is_strict=any(not _only_narrows(part) for part in strict),
            languages=self._languages,
        )

    def _ranking(self, parts: Sequence[Expression]) -> Ranking:
        required, optional = self._required_words, self._loose_words
        counts = Counter(dict.fromkeys(required.finders, 1)) + Counter(optional.finders)
        words: list[Phrase] = []
        for phrase, count in islice(counts.items(), _MOST_RANKED):
            words += [phrase] * min(count, _MOST_REPEATS)
        hints = [*self._neighbours(parts), *required.hints, *optional.hints]
        faint = [phrase for phrase in optional.faint + required.faint if phrase not in counts]
        return Ranking(words, _first(hints, _MOST_HINTS), _first(faint, _MOST_FAINT))

    def _neighbours(self, parts: Sequence[Expression]) -> Iterator[Phrase]:
        """Each two telling words that were typed side by side."""
        typed = " ".join(p.text if isinstance(p, Text) and not p.field else "," for p in parts)
        for pair in pairwise(self._analyser.words(typed)):
            if all(self._languages.is_telling(word) and not is_unspaced(word) for word in pair):
                yield self._languages.likeliest_phrase(pair)

    def _read_loose(self, parts: Sequence[Text]) -> None:
        """Any one of these finds a page. Stop words count only when there is nothing else."""
        chunks = [self._words(part.text) for part in parts]
        telling = [words for words in chunks if any(map(self._languages.is_telling, words))]
        for words in telling or ([] if self._required_words.finders else chunks):
            self._loose_words.add(words, is_alone=len(telling) <= 1)
        self._loose_words.add_doubtful_stop_words(list(chain.from_iterable(chunks)))
        for part, words in zip(parts, chunks, strict=True):
            if part.quoted and phrase_tokens(words):
                self._loose_words.finders.append(self._languages.likeliest_phrase(words))

    def _strict(self, part: Expression, *, wanted: bool) -> Condition | None:
        """The condition that a part sets, or None if it has no words.

        Only `wanted` words rank and are highlighted.
        """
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
                return InLanguage(language_code(text) or text)
            case Text(text, _, "class"):
                return InClasses(self._classes(text))
            case Text():
                return self._required(part, wanted=wanted)

    def _required(self, part: Text, *, wanted: bool) -> Condition | None:
        words, in_title = self._words(part.text), part.field == "title"
        if not phrase_tokens(words):
            return None
        if wanted:
            self._required_words.add(words, is_alone=False)
        if part.quoted or not all(map(is_unspaced, words)):
            or_compounds = wanted and not part.quoted
            return self._languages.phrase(words, in_title=in_title, or_compounds=or_compounds)
        # Unquoted Chinese asks for each of its words, in either region's spelling.
        each_word: list[Condition] = []
        for word in list(filter(self._languages.is_telling, words)) or words:
            term = unspaced_stem(word)
            variants = regional_variants(term)
            self._required_words.spellings |= variants
            spelled = tuple(Phrase(tuple(each), in_title) for each in sorted({term, *variants}))
            each_word.append(AnyOf(spelled) if len(spelled) > 1 else spelled[0])
        return _all_of(each_word)

    def _classes(self, path: str) -> frozenset[int]:
        """A path or URI, or else every class with that name, label or notation."""
        if not path.strip("/ "):
            return frozenset()
        return frozenset().union(*map(self._taxonomy.subtree, self._taxonomy.candidates(path)))

    def _words(self, text: str) -> list[str]:
        if WEB_PREFIX.match(text):
            return [word for word in self._analyser.words(bare_address(text)) if word not in BREAKS]
        words = self._analyser.words(text)
        return words if any(term_of(word) not in BREAKS for word in words) else []

    def _is_filler(self, part: Expression) -> bool:
        if not isinstance(part, Text) or part.quoted or part.field:
            return False
        return not any(map(self._languages.is_telling, self._words(part.text)))


def _searched_texts(expression: Expression) -> Iterator[str]:
    match expression:
        case Text(text, _, "" | "title"):
            yield text
        case Negation(inner):
            yield from _searched_texts(inner)
        case Group(_, parts):
            for part in parts:
                yield from _searched_texts(part)


def _only_narrows(part: Expression) -> bool:
    return isinstance(part, Text) and part.field in ("site", "lang", "class")


def _first(phrases: Iterable[Phrase], most: int) -> list[Phrase]:
    return list(dict.fromkeys(phrases))[:most]


def _all_of(parts: Sequence[Condition]) -> Condition | None:
    return AllOf(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def _site(typed: str) -> str:
    try:
        return (
            site_of(typed if WEB_PREFIX.match(typed) else f"https://{typed.lstrip('*.')}") or typed
        )
    except (ValueError, IndexError, InputError):
        return typed
