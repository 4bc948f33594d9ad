"""Held-out top-1 on the training pages, with each scorer left out of the blend in turn."""

from statistics import fmean

import numpy as np

from acird.method.filing.blend import fit_blend, rank
from acird.method.filing.trainer import run_steps
from acird.method.filing.training.fits import scorers_for
from acird.method.filing.training.held_out import gather_held_out
from acird.method.filing.training.plan import PLAN
from tests.benchmarks.common import SEVEN, arguments, print_heading, print_row
from tests.benchmarks.in_memory import Loaded


def measure(corpus):
    trainer = Loaded(corpus).trainer()
    run_steps(trainer.work)
    _, [held_out] = gather_held_out(trainer.work)
    scorers = scorers_for(trainer.work.get(PLAN))
    truth = held_out.is_chosen(held_out.base_scores.candidates)
    scores = {}
    for left_out in ["none", *(scorer.name for scorer in scorers)]:
        kept = [number for number, scorer in enumerate(scorers) if scorer.name != left_out]
        base_scores = held_out.base_scores._replace(scores=held_out.base_scores.scores[:, :, kept])
        ranking = rank(base_scores, fit_blend(base_scores, truth, [scorers[each] for each in kept]))
        scores[left_out] = float(np.mean(held_out.is_chosen(ranking.classes[:, :1])))
    return scores


def main():
    options = arguments(__doc__, SEVEN)
    measured = [measure(options.data / name) for name in options.names]
    print_heading("Left out", "Mean top-1", "Largest loss")
    for name in measured[0]:
        print_row(
            name,
            f"{fmean(each[name] for each in measured):.4f}",
            max(e["none"] - e[name] for e in measured),
        )


if __name__ == "__main__":
    main()
