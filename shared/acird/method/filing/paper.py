"""The papers' classifier: the cosine of a page's supports and a class's keyword grades."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from acird.method.arrays import Array, best_columns, matrix_of, row_slice, unit_rows
from acird.method.filing.explanation import EXPLAINING_WORDS
from acird.method.filing.features import chunks
from acird.method.filing.suggestions import SUGGESTIONS, Suggestion, Verdict
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.keywords import KEYWORD_GRADE, Keyword, Method
from acird.method.knowledge.mining import SETTINGS
from acird.method.knowledge.supports import page_supports
from acird.method.knowledge.term_table import TermTable


class CosineClassifier:
    def __init__(self, keywords: Mapping[int, Sequence[Keyword]], *, promoted: bool = True) -> None:
        """Take each class's keywords. Without `promoted`, they count by support, as before PTS."""
        self._classes = list(keywords)
        self._columns: dict[str, int] = {}
        cells = []
        for row, listed in enumerate(keywords.values()):
            for keyword in listed:
                grade = keyword.grade if promoted else keyword.support
                if grade >= KEYWORD_GRADE:
                    column = self._columns.setdefault(keyword.key, len(self._columns))
                    cells.append((grade, row, column))
        grades, rows, columns = np.array(cells).reshape(-1, 3).T
        # The extra column stands for every term that is no class's keyword.
        shape = (len(self._classes), len(self._columns) + 1)
        self._grades = unit_rows(matrix_of(grades, rows, columns, shape))

    def classify(
        self, corpus: Corpus, *, explain: bool = False, limit: int = SUGGESTIONS
    ) -> Iterator[Verdict]:
        """File each page in its best class, however unsure, if the two share a term."""
        for pages in chunks(corpus):
            yield from self._classify(corpus.take(pages), explain, limit)

    def _classify(self, corpus: Corpus, explain: bool, limit: int) -> Iterator[Verdict]:
        table = TermTable.of_words(corpus)
        threshold = SETTINGS[Method.PAPER].page_threshold
        supports = unit_rows(page_supports(table.term_weights(), threshold))
        columns = np.array([self._columns.get(key, len(self._columns)) for key in table.keys], int)
        grades = self._grades[:, columns]
        cosines = (supports @ grades.T).toarray()

        def shared_words(page: int, row: int) -> list[str]:
            terms, own = row_slice(supports, page)
            keywords, graded = row_slice(grades, row)
            shared, here, there = np.intersect1d(terms, keywords, return_indices=True)
            best: Array = np.argsort(-own[here] * graded[there], kind="stable")[:EXPLAINING_WORDS]
            return table.spell(shared[best], np.array([page]))

        for page, best in enumerate(best_columns(cosines, limit).tolist()):
            suggestions = []
            for row in best:
                cosine = float(cosines[page, row])
                terms = shared_words(page, row) if explain and cosine else []
                suggestions.append(Suggestion(self._classes[row], min(1.0, cosine), terms))
            filed = [each for each in suggestions[:1] if each.confidence > 0]
            yield Verdict(suggestions, filed)
