"""Text to words as written, and a word to its term: the form in which words are compared."""

import re
import threading
import unicodedata
from functools import lru_cache, reduce
from itertools import chain
from operator import iadd

import regex
import Stemmer

from acird.method.text.characters import as_seen
from acird.method.text.chinese import HAN, Segmenter, simplify

# Two marks stand among the words, so that positions tell what was side by side.
BLOCK_BREAK = "¶"
CLAUSE_BREAK = ","
BREAKS = frozenset({BLOCK_BREAK, CLAUSE_BREAK})

_HIRAGANA = "\u3041-\u309a"
_KATAKANA = "\u30a1-\u30fa\u30fc\uff66-\uff9f"
_HANGUL = "\uac00-\ud7a3"
SOUTH_EAST_ASIAN = "\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3"
# Scripts in which spaces do not mark off the part that people search for.
UNSPACED = HAN + _HIRAGANA + _KATAKANA + _HANGUL + SOUTH_EAST_ASIAN


LONGEST_WORD = 64


def _token_pattern(letter: str) -> str:
    ending = rf"(?:[+＋]{{2}}(?![+＋])|[#＃](?!{letter})|(?:\.[jJ][sS]|['’](?i:[stdm]|re|ve|ll))(?!{letter}))?"
    dot_net = rf"(?:(?:(?<![\w.])|(?<=\b[aA][sS][pP])|(?<=\b[vV][bB]))\.[nN][eE][tT]|\.N[eE][tT])(?!{letter})"
    clause_end = r"[.:](?![a-zA-Z0-9/])|[,;!?()\[\]|\"]"
    return rf"{letter}{{1,{LONGEST_WORD}}}{ending}|{dot_net}|\n|{clause_end}"


ASCII_TOKEN = re.compile(_token_pattern("[a-zA-Z0-9]"))
TOKEN = regex.compile(
    _token_pattern(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]")
    + rf"|[{HAN}]+|[{_HIRAGANA}]{{1,64}}|[{_KATAKANA}]{{1,64}}|[{_HANGUL}]{{1,64}}"
    + rf"|[{SOUTH_EAST_ASIAN}]{{1,64}}|[，。、；：！？（）「」『』《》【】“”｜]",
    regex.VERSION1,
)
is_han = re.compile(f"[{HAN}]").match
is_hiragana = re.compile(f"[{_HIRAGANA}]").match
is_katakana = re.compile(f"[{_KATAKANA}]").match
is_hangul = re.compile(f"[{_HANGUL}]").match
is_south_east_asian = re.compile(f"[{SOUTH_EAST_ASIAN}]").match
is_unspaced = re.compile(f"[{UNSPACED}]").match

_ACCENTS = re.compile("(?<=[a-zα-ωе])[\u0300-\u036f]+|(?<=[аиоуыэюя])\u0301")
_OUTSIDE_TERMS = regex.compile(r"[^\p{L}\p{M}\p{N}+#.]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()
_CACHED_WORDS = 300_000
_CACHED_CHUNKS, _LONGEST_CACHED_CHUNK = 100_000, 40
_LONG_TEXT_CHARACTERS = 1_000_000
_CHUNK = re.compile("[^ ]+")
_HAN_RUNS = re.compile(f"([{HAN}]+)")
# These end a clause only when they stand between spaces.
_DASHES = frozenset("-–—·»")
_MARKS = {"\n": BLOCK_BREAK, **dict.fromkeys(_DASHES, CLAUSE_BREAK)}


class WordSplitter(dict[str, tuple[str, ...]]):
    """Remembers the words of each chunk between spaces, since most chunks come again."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter

    def split(self, text: str) -> list[str]:
        """The words of `text` as written, in order, with the two break marks among them."""
        spaced = text.replace("\n", " \n ")
        if len(text) < _LONG_TEXT_CHARACTERS:
            return reduce(iadd, map(self.__getitem__, spaced.split(" ")), [])
        # Slower, but it holds one copy of each word, and never all the chunks.
        chunks = (found[0] for found in _CHUNK.finditer(spaced))
        one_copy = lru_cache(_CACHED_CHUNKS)(str)
        return list(map(one_copy, chain.from_iterable(map(self.__getitem__, chunks))))

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        return self._remember(chunk, [_MARKS[chunk]] if chunk in _MARKS else self.read(chunk))

    def _remember(self, chunk: str, words: list[str]) -> tuple[str, ...]:
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        # A tuple takes one trip to memory and a list two, which is most of a known chunk's cost.
        kept = tuple(words)
        if len(chunk) <= _LONGEST_CACHED_CHUNK:
            self[chunk] = kept
        return kept

    def read(self, chunk: str) -> list[str]:
        """The words of a chunk without spaces. The chunk itself is not remembered."""
        if chunk.isascii():
            is_one_word = chunk.isalnum() and len(chunk) <= LONGEST_WORD
            return [chunk] if is_one_word else _written(ASCII_TOKEN.findall(chunk))
        # Runs of Han characters are at the odd places.
        pieces = _HAN_RUNS.split(as_seen(chunk))
        if len(pieces) == 1:
            return _written(TOKEN.findall(pieces[0]))
        words: list[str] = []
        for place, piece in enumerate(pieces):
            if place % 2:
                words += self.get(piece) or self._remember(piece, self._segmenter.cut(piece))
            elif piece not in _DASHES:
                words += self[piece]
        return words


def _written(tokens: list[str]) -> list[str]:
    return [token if len(token) > 1 or token.isalnum() else CLAUSE_BREAK for token in tokens]


class _Terms(dict[str, str]):
    def __missing__(self, word: str) -> str:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        term = self[word] = _fold(word)
        return term


def _fold(word: str) -> str:
    """A word's common term: its plain spelling, with any English ending cut."""
    if word in BREAKS:
        return word
    if not word.isascii() and is_unspaced(word):
        return simplify(unicodedata.normalize("NFKC", word))
    plain = fold_spelling(word)
    if plain.isascii() and "." not in plain:
        with _STEMMER_LOCK:
            plain = _STEMMER.stemWord(plain)
    return plain if plain.isalnum() else _OUTSIDE_TERMS.sub("", plain) or CLAUSE_BREAK


def fold_spelling(text: str) -> str:
    """Drop the differences of case, width, accent and Chinese script."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", as_seen(text)).casefold().translate(_PLAIN_LETTERS)
    return simplify(unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed)))


term_of = _Terms().__getitem__
