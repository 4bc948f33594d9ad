"""The cluster beside embedded: nDCG@10 on the search collections, and suggestions on awesome512."""

from statistics import fmean

from tests.benchmarks.common import acird, arguments, data_folder, print_heading, print_row
from tests.benchmarks.deployments import cluster, started_servers
from tests.benchmarks.search import COLLECTIONS, ndcg, read_judgements, run_acird


def search_quality(collection, folder, env=None):
    acird(folder, "import", collection / "docs.jsonl.gz", env=env)
    run, judged = run_acird(collection, folder, "blended", env), read_judgements(collection)
    return fmean(ndcg(run[query], judged[query]) for query in judged)


def suggestions(corpus, folder, env=None):
    acird(folder, "import", corpus / "train.jsonl.gz", env=env)
    answers = acird(folder, "classify", corpus / "test.jsonl.gz", "--json", env=env).lines()
    return [[each["class"] for each in answer["suggestions"]] for answer in answers]


def on_both(measure, servers, options, name):
    with data_folder(options.keep, name) as folder:
        embedded = measure(options.data / name, folder)
    with cluster(servers, "parser", "miner") as commands:
        return embedded, measure(options.data / name, commands.folder, commands.settings)


def main():
    options = arguments(__doc__, COLLECTIONS, no_filing="leave out the suggestions")
    with started_servers() as servers:
        print_heading("Collection", "nDCG@10, embedded", "nDCG@10, cluster")
        for name in options.names:
            print_row(name, *on_both(search_quality, servers, options, name))
        if options.no_filing:
            return
        embedded, clustered = on_both(suggestions, servers, options, "awesome512")
    print_heading("Test pages", "With the same five suggestions")
    print_row(len(embedded), sum(a == b for a, b in zip(embedded, clustered, strict=True)))


if __name__ == "__main__":
    main()
