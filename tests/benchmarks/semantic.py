"""Top-1 with and without embeddings; with --few, from 0, 1, 2 and 5 pages a class."""

from dataclasses import replace

from acird.method.evaluation.measures import automatic_filing
from acird.method.evaluation.trials import judged_page
from acird.method.semantic.embedder import Embedder
from tests.benchmarks.common import SEVEN, arguments, print_heading, print_row
from tests.benchmarks.in_memory import MODEL, Loaded
from tests.benchmarks.peers import Peers


def with_all_pages(name, loaded):
    classifier = loaded.trainer().train(0.9).classifier
    verdicts = classifier.classify(loaded.tests.corpus, loaded.taxonomy)
    outcomes = list(map(judged_page, loaded.tests.labels, verdicts))
    filing = automatic_filing(outcomes, loaded.taxonomy)
    top1 = sum(each.is_right for each in outcomes) / len(outcomes)
    print_row(
        name, "all", by_words(loaded, classifier), top1, "", filing.precision, filing.share_exact
    )


def with_few_pages(name, loaded):
    for count in (0, 1, 2, 5):
        rows = loaded.first_of_each_class(count)
        classifier, best_peer = loaded.trainer(rows).train(0.9).classifier, ""
        if rows:
            peers = Peers([loaded.records[0][row] for row in rows], loaded.records[1])
            best_peer = max(peers.top1(run()) for run in peers.runs().values())
        print_row(
            name, count, by_words(loaded, classifier), loaded.top1(classifier), best_peer, "", ""
        )


def by_words(loaded, classifier):
    return loaded.top1(classifier, replace(loaded.tests.corpus, embeddings=None))


def main():
    options, embedder = arguments(__doc__, SEVEN, few="also train on few pages"), Embedder(MODEL)
    print_heading(
        "Corpus",
        "Pages a class",
        "Words",
        "With embeddings",
        "Best peer",
        "Precision",
        "Exactly right",
    )
    for name in options.names:
        with_all_pages(name, loaded := Loaded(options.data / name, embedder))
        if options.few:
            with_few_pages(name, loaded)


if __name__ == "__main__":
    main()
