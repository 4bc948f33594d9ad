"""Text to words as written, and a word to its term: the form in which words are compared."""

import re
import threading
import unicodedata

import regex
import Stemmer

from acird.text.chinese import HAN, Segmenter, simplify

# Two marks stand among the words, so that positions tell what was side by side.
BLOCK_BREAK = "¶"
CLAUSE_BREAK = ","
BREAKS = frozenset({BLOCK_BREAK, CLAUSE_BREAK})

_HIRAGANA = "\u3041-\u309a"
_KATAKANA = "\u30a1-\u30fa\u30fc\uff66-\uff9f"
_HANGUL = "\uac00-\ud7a3"
_SOUTH_EAST_ASIAN = "\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3"
# Scripts in which spaces do not mark off the part that people search for.
UNSPACED = HAN + _HIRAGANA + _KATAKANA + _HANGUL + _SOUTH_EAST_ASIAN


def _token_pattern(letter: str) -> str:
    ending = rf"(?:[+＋]{{2}}(?![+＋])|[#＃](?!{letter})|(?:\.[jJ][sS]|['’][a-zA-Z]{{1,2}})(?!{letter}))?"
    dot_net = rf"(?:(?:(?<![\w.])|(?<=\b[aA][sS][pP])|(?<=\b[vV][bB]))\.[nN][eE][tT]|\.N[eE][tT])(?!{letter})"
    clause_end = r"[.:](?![a-zA-Z0-9/])|[,;!?()\[\]|\"]| [-–—·»] "
    return rf"{letter}{{1,64}}{ending}|{dot_net}|\n|{clause_end}"


_ASCII_TOKEN = re.compile(_token_pattern("[a-zA-Z0-9]"))
TOKEN = regex.compile(
    _token_pattern(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]")
    + rf"|[{HAN}]+|[{_HIRAGANA}]{{1,64}}|[{_KATAKANA}]{{1,64}}|[{_HANGUL}]{{1,64}}"
    + rf"|[{_SOUTH_EAST_ASIAN}]{{1,64}}|[，。、；：！？（）「」『』《》【】“”｜]",
    regex.VERSION1,
)
is_han = re.compile(f"[{HAN}]").match
is_unspaced = re.compile(f"[{UNSPACED}]").match

_ACCENTS = re.compile("(?<=[a-zα-ωе])[\u0300-\u036f]+|[\ufe00-\ufe0f]")
_OUTSIDE_TERMS = regex.compile(r"[^\p{L}\p{M}\p{N}+#.]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "’": "'"})
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()
_CACHED_WORDS = 300_000


def split_words(text: str, segmenter: Segmenter) -> list[str]:
    """The words of `text` as written, in order, with the two break marks among them."""
    if text.isascii():
        return list(map(_WRITTEN.__getitem__, _ASCII_TOKEN.findall(text)))
    words: list[str] = []
    for token in TOKEN.findall(text):
        if is_han(token):
            words += segmenter.cut(token)
        else:
            words.append(_WRITTEN[token])
    return words


class _Written(dict[str, str]):
    def __missing__(self, token: str) -> str:
        is_word = token[0].isalnum() or len(token.strip()) > 1
        if is_word:
            return token
        self[token] = BLOCK_BREAK if token == "\n" else CLAUSE_BREAK
        return self[token]


class _Terms(dict[str, str]):
    def __missing__(self, word: str) -> str:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        term = self[word] = _fold(word)
        return term


def _fold(word: str) -> str:
    if word in BREAKS:
        return word
    if is_unspaced(word):
        return simplify(unicodedata.normalize("NFKC", word))
    plain = fold_spelling(word)
    if plain.isascii() and "." not in plain:
        with _STEMMER_LOCK:
            plain = _STEMMER.stemWord(plain)
    return _OUTSIDE_TERMS.sub("", plain) or CLAUSE_BREAK


def fold_spelling(text: str) -> str:
    """Drop the differences of case, width, accent and Chinese script."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    return simplify(unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed)))


_WRITTEN = _Written()
term_of = _Terms().__getitem__
