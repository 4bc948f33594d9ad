"""The same searches, of a million short pages. No model is learned."""

from tests.benchmarks.pages import SHORT
from tests.benchmarks.speed import searching


def measure(options):
    return searching.measure(options, 1_000_000, SHORT, learns=False)
