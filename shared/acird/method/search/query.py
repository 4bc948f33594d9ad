"""What a query asks of the index: the pages that count as found, and the tokens that rank them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.as_typed import MOST_TYPED_WORDS, exact_match, not_meant_as_negation
from acird.method.search.code_tokens import code_pieces, code_tokens, is_underscored
from acird.method.search.engine import (
    AllOf,
    AnyOf,
    Condition,
    InClasses,
    Not,
    Phrase,
    Prefix,
    Weights,
)
from acird.method.search.filters import read_filter
from acird.method.search.lexicon import Lexicon
from acird.method.search.query_languages import QueryLanguages, guess_languages
from acird.method.search.sought_words import SoughtWords
from acird.method.search.syntax import Expression, Group, Negation, Text, parse_query
from acird.method.search.tokens import phrase_tokens
from acird.method.search.unspaced import regional_variants, unspaced_stem
from acird.method.search.weights import loose_finders, weigh
from acird.method.text.analyser import WEB_PREFIX, Analyser, bare_address
from acird.method.text.language_detection import language_code
from acird.method.text.words import BREAKS, fold_spelling, is_unspaced, term_of

# In a question, or with this many words around them, quotation marks are prose and not a demand.
_PROSE_WORDS = 10
# Engines limit a query's clauses. In a query of more words, a run's words are required as one phrase.
_MOST_REQUIRED = 300
_PREFIX = re.compile(r"([^\W_]{2,64})\*")
_NOTHING, _EVERYTHING = AnyOf(()), AllOf(())


@dataclass
class Query:
    """A query as the index takes it.

    A page must meet `loose`, which any one of the plain words does, and all the `filters`. `words`
    are the telling words as typed. `spellings` and the words with these `starts` are highlighted too.
    `gist` is the text that says what is wanted, without filters and exclusions. A snippet shows the first
    of the `literals` that its page has.
    """

    loose: Condition = _NOTHING
    filters: list[Condition] = field(default_factory=list)
    weights: Weights = field(default_factory=dict)
    exact: Condition | None = None
    words: list[str] = field(default_factory=list)
    spellings: set[str] = field(default_factory=set)
    starts: set[str] = field(default_factory=set)
    literals: list[str] = field(default_factory=list)
    is_strict: bool = False
    gist: str = ""
    # What was typed, with its operators but without its filters.
    plain: str = ""
    # Whether pages that lack the words may be found by their meaning.
    admits_near_pages: bool = False
    languages: QueryLanguages = field(default_factory=QueryLanguages)

    @property
    def condition(self) -> Condition:
        parts = self.filters if self.loose == _EVERYTHING else [self.loose, *self.filters]
        return parts[0] if len(parts) == 1 else AllOf(tuple(parts))

    @cached_property
    def terms(self) -> list[str]:
        return list(self.word_of_term)

    @cached_property
    def word_of_term(self) -> dict[str, str]:
        return {self.languages.likeliest.term(word): word for word in self.words}


def read_query(
    text: str, analyser: Analyser, taxonomy: Taxonomy, languages: Sequence[str], lexicon: Lexicon
) -> Query:
    """Read what was typed. `languages` are the codes of those that the directory holds."""
    expression, plain = parse_query(text)
    is_sequence = isinstance(expression, Group) and not expression.operator
    parts = expression.parts if isinstance(expression, Group) and is_sequence else (expression,)
    words = [word for each in _searched_texts(expression) for word in analyser.words(each)]
    words = [word for word in words if word not in BREAKS]
    asked = (language_code(p.text) for p in parts if isinstance(p, Text) and p.field == "lang")
    guessed = guess_languages(words, languages, lexicon, next(asked, None))
    query = _Reader(analyser, taxonomy, lexicon, guessed, len(words)).read(parts)
    query.plain = plain
    if not text.strip():
        query.loose = _EVERYTHING
    elif len(words) <= MOST_TYPED_WORDS:
        query.exact = exact_match(plain, analyser.words(plain))
        query.literals = [plain] if query.exact else []
        query.literals += sorted(code_pieces(plain), key=len, reverse=True)
    return query


class _Reader:
    def __init__(
        self,
        analyser: Analyser,
        taxonomy: Taxonomy,
        lexicon: Lexicon,
        languages: QueryLanguages,
        length: int,
    ) -> None:
        self._analyser, self._taxonomy, self._lexicon = analyser, taxonomy, lexicon
        self._languages, self._length = languages, length
        self._is_short = length <= MOST_TYPED_WORDS
        self._required_words, self._loose_words = SoughtWords(languages), SoughtWords(languages)

    def read(self, parts: Sequence[Expression]) -> Query:
        loose = [p for p in parts if isinstance(p, Text) and not p.quoted and not p.field]
        is_question = any(part.text.endswith("?") and len(part.text) > 1 for part in loose[-1:])
        if is_question or sum(len(self._words(part.text)) for part in loose) >= _PROSE_WORDS:
            loose = [part for part in parts if isinstance(part, Text) and not part.field]
        loose_set = set(loose)
        strict = [part for part in parts if part not in loose_set]

        filters = [each for part in strict if (each := self._strict(part, wanted=True))]
        self._read_loose(loose)
        required, optional = self._required_words, self._loose_words
        finders = loose_finders(optional)
        # Only words that were typed side by side count as neighbours.
        typed = " ".join(p.text if isinstance(p, Text) and not p.field else "," for p in parts)
        only_leaves_out = all(_only_narrows(part) or isinstance(part, Negation) for part in strict)
        return Query(
            loose=AnyOf(finders) if finders or not filters else _EVERYTHING,
            filters=filters,
            weights=weigh(
                required, optional, self._analyser.words(typed), self._languages, self._lexicon
            ),
            words=required.words + optional.words,
            spellings=required.spellings | optional.spellings,
            starts=required.starts | optional.starts,
            is_strict=any(not _only_narrows(part) for part in strict),
            gist=" ".join(text for part in parts for text in _wanted_texts(part)),
            admits_near_pages=only_leaves_out and not optional.starts,
            languages=self._languages,
        )

    def _read_loose(self, parts: Sequence[Text]) -> None:
        """Any one of these finds a page. Stop words count only when there is nothing else."""
        sought, plain = self._loose_words, []
        for part in parts:
            if prefix := _prefix_in(part):
                sought.add_prefix(prefix, self._lexicon)
            else:
                plain.append(part)
        chunks = [self._words(part.text) for part in plain]
        telling = [words for words in chunks if any(map(self._languages.is_telling, words))]
        has_other = self._required_words.finders or sought.starts
        for words in telling or ([] if has_other else chunks):
            sought.add(words, is_alone=len(telling) <= 1)
        sought.add_doubtful_stop_words(list(chain.from_iterable(chunks)))
        for part, words in zip(plain, chunks, strict=True):
            sought.finders += [Phrase((token,)) for token in code_tokens(part.text)]
            if part.quoted and phrase_tokens(words):
                sought.finders.append(self._languages.likeliest_phrase(words))

    def _strict(self, part: Expression, *, wanted: bool) -> Condition | None:
        """The condition that a part sets, or None if it has no words.

        Only `wanted` words rank and are highlighted.
        """
        match part:
            case Negation(inner):
                negated = self._strict(inner, wanted=not wanted)
                if negated and wanted and (as_typed := self._not_meant(part)):
                    return AnyOf((Not(negated), as_typed))
                return negated and Not(negated)
            case Group(operator, parts):
                telling = [p for p in parts if operator or not self._is_filler(p)] or parts
                found = [each for p in telling if (each := self._strict(p, wanted=wanted))]
                return AnyOf(tuple(found)) if operator == "OR" and found else _all_of(found)
            case Text(text, _, "class"):
                return InClasses(self._classes(text))
            case Text(_, _, "" | "title"):
                return self._required(part, wanted=wanted)
            case Text(text, _, name):
                return read_filter(name, text)

    def _not_meant(self, negation: Negation) -> Condition | None:
        inner = negation.part
        if not (self._is_short and isinstance(inner, Text)) or inner.quoted or inner.field:
            return None
        found = not_meant_as_negation(negation.before, negation.sign, inner.text, self._analyser)
        if found:
            # A lone letter is highlighted only as a flag, by the literals.
            words = [word for word in self._words(inner.text) if len(word) > 1]
            self._required_words.add_as_typed(found, words)
        return found

    def _required(self, part: Text, *, wanted: bool) -> Condition | None:
        words, in_title = self._words(part.text), part.field == "title"
        if prefix := _prefix_in(part):
            sought = self._required_words if wanted else SoughtWords(self._languages)
            return AnyOf(sought.add_prefix(prefix, self._lexicon))
        if not phrase_tokens(words):
            return None
        if wanted:
            self._required_words.add(words, is_alone=False)
        if part.quoted or not all(map(is_unspaced, words)) or self._length > _MOST_REQUIRED:
            or_compounds = wanted and not part.quoted
            phrase = self._languages.phrase(words, in_title=in_title, or_compounds=or_compounds)
            names = [Phrase((each,)) for each in code_tokens(part.text) if is_underscored(each)]
            return _all_of([phrase, *names])
        # Unquoted Chinese asks for each of its words, in either region's spelling.
        each_word: list[Condition] = []
        for word in list(filter(self._languages.is_telling, words)) or words:
            term = unspaced_stem(word)
            variants = regional_variants(term) if self._is_short else set()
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
        if not isinstance(part, Text) or part.quoted or part.field or _prefix_in(part):
            return False
        return not any(map(self._languages.is_telling, self._words(part.text)))


def _prefix_in(part: Text) -> Prefix | None:
    """Unspaced scripts need no star, since any part of their words is found."""
    found = None if part.quoted else _PREFIX.fullmatch(part.text)
    if not found or is_unspaced(found[1]) or not (start := fold_spelling(found[1])).isalnum():
        return None
    return Prefix(start, part.field == "title")


def _searched_texts(expression: Expression) -> Iterator[str]:
    match expression:
        case Text(text, _, "" | "title"):
            yield text
        case Negation(inner):
            yield from _searched_texts(inner)
        case Group(_, parts):
            for part in parts:
                yield from _searched_texts(part)


def _wanted_texts(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Group):
        for part in expression.parts:
            yield from _wanted_texts(part)
    elif isinstance(expression, Text):
        yield from _searched_texts(expression)


def _only_narrows(part: Expression) -> bool:
    return isinstance(part, Text) and part.field not in ("", "title")


def _all_of(parts: Sequence[Condition]) -> Condition | None:
    return AllOf(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)
