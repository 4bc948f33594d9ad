"""nDCG@10 with an embedding model and without, and what queries on other subjects find by meaning."""

from statistics import fmean

from tests.benchmarks.common import acird, arguments, data_folder, print_heading, print_row
from tests.benchmarks.in_memory import MODEL
from tests.benchmarks.search import ndcg, read_judgements, run_acird
from tests.support.multilingual_model import write_model

COLLECTIONS = ["cacm", "cranfield", "scifact", "xquad-en", "xquad-zh"]
# These queries are asked of another collection's pages.
PAGES_OF = {"xquad-zh": "xquad-en"}
NONSENSE = (
    "asdfghjkl, xqzzv wkjh, zzzz, qwertyuiop, blorft snagglewump, kjsdhf9834 sdkfj, aaaa bbbb, "
    "xyzzy, zxcvb nmqw, hjkl, flurble, wug, gfhdjsk trewq"
).split(", ")
OTHER_SUBJECTS = (
    "chocolate cake recipe, best hiking boots, how to train a puppy, cheap hotels in Lisbon, "
    "knitting patterns, wedding dress, guitar chords, used cars, tattoo ideas, kayak"
).split(", ")


def model_for(name, folder):
    if not name.startswith("xquad"):
        return MODEL
    if not (folder / "model").exists():
        write_model(folder / "model")
    return str(folder / "model")


def count_by_meaning(folder, queries, env):
    listed = folder / "queries.tsv"
    listed.write_text("".join(f"{number}\t{query}\n" for number, query in enumerate(queries)))
    answers = acird(folder, "search", "--queries", listed, "--json", env=env).lines()
    counts = [answer["by_meaning"] for answer in answers]
    return f"{sum(map(bool, counts))} of {len(counts)} find any, at most {max(counts)}"


def main():
    options = arguments(__doc__, COLLECTIONS)
    print_heading("Queries", "Words", "With meaning", "Even queries", "Nonsense", "Other subjects")
    for name in options.names:
        pages = options.data / PAGES_OF.get(name, name)
        judged = read_judgements(pages)
        with data_folder(options.keep, pages.name) as folder:
            env = {"ACIRD_EMBEDDING_MODEL": model_for(name, folder)}
            acird(folder, "import", pages / "docs.jsonl.gz", env=env)
            runs = [run_acird(options.data / name, folder, "blended", own) for own in ({}, env)]
            words, both = ([ndcg(run[query], judged[query]) for query in judged] for run in runs)
            strays = [count_by_meaning(folder, each, env) for each in (NONSENSE, OTHER_SUBJECTS)]
        print_row(name, fmean(words), fmean(both), fmean(both[1::2]), *strays)


if __name__ == "__main__":
    main()
