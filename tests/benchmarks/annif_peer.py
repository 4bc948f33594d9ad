"""Annif's Omikuji Bonsai and MLLM on a subject-indexing corpus. Writes `answer.json`.

Run it with the Python of an environment that has `annif[omikuji]`, in an empty folder:
`python -P annif_peer.py CORPUS LANGUAGE STEMMER`.
"""

import gzip
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

BACK_ENDS = {
    "bonsai": "backend=omikuji\ncluster_balanced=False\ncluster_k=100\nmax_depth=3\nngram=2\nmin_df=2",
    "mllm": "backend=mllm",
}
# MLLM learns a few weights, and gains little from more records.
MLLM_RECORDS = 1_000
SENTENCE_FILES = "abbrev_types.txt collocations.tab ortho_context.tab sent_starters.txt".split()


def annif(*words):
    """Run a command, and return its CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [Path(sys.executable).with_name("annif"), *words]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def set_up(corpus, language, stemmer):
    # Empty files give NLTK's plain sentence splitter, with nothing to download.
    os.environ["NLTK_DATA"] = str(Path.cwd())
    sentences = Path("tokenizers/punkt_tab/english")
    sentences.mkdir(parents=True)
    for name in SENTENCE_FILES:
        (sentences / name).touch()
    shared = f"language={language}\nanalyzer=snowball({stemmer})\nvocab=subjects"
    projects = (f"[{name}]\n{shared}\n{own}\n" for name, own in BACK_ENDS.items())
    Path("projects.cfg").write_text("".join(projects))
    scheme = next(
        each for each in (corpus / "scheme.ttl", corpus / "subjects.tsv") if each.exists()
    )
    annif("load-vocab", "subjects", scheme, "--language", language)


def read(path):
    """Each record's text on one line, and its subjects."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = map(json.loads, lines)
        return [(" ".join(f"{r['title']} {r['text']}".split()), r["subjects"]) for r in records]


def train(project, records):
    with Path("train.tsv").open("w", encoding="utf-8") as out:
        for text, subjects in records:
            print(text, " ".join(f"<{uri}>" for uri in subjects), sep="\t", file=out)
    return annif("train", project, "train.tsv", "--jobs", "1")


def suggest(name, records):
    """For each record, the score of each suggested subject."""
    from annif import create_flask_app
    from annif.corpus import Document
    from annif.registry import get_project

    with create_flask_app().app_context():
        project = get_project(name)
        for start in range(0, len(records), 32):
            batch = [Document(text=text) for text, _ in records[start : start + 32]]
            for found in project.suggest(batch):
                yield {project.subjects[each.subject_id].uri: float(each.score) for each in found}


def main(corpus, language, stemmer):
    set_up(corpus, language, stemmer)
    training, tests = read(corpus / "train.jsonl.gz"), read(corpus / "test.jsonl.gz")
    seconds = train("bonsai", training)
    seconds += train("mllm", training[:: max(1, len(training) // MLLM_RECORDS)])
    suggestions = {name: list(suggest(name, tests)) for name in BACK_ENDS}
    Path("answer.json").write_text(json.dumps({"cpu_seconds": seconds, **suggestions}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
