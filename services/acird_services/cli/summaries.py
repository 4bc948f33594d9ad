"""Say how a crawl or a learning run went. Several commands end with one of these."""

from acird.method.evaluation.report import whole_percents
from acird.stages.ingest.submissions import Submission
from acird.stages.learn.versions import Learned
from acird_services.cli.console import counted, remark, show


def show_submission(submission: Submission) -> None:
    for problem in submission.failures:
        later = f" (next try at {problem.retry_at:%H:%M} UTC)" if problem.retry_at else ""
        remark(f"{problem.url}: {problem.cause}{later}")
    if submission.failed + submission.postponed > len(submission.failures):
        remark("More: `acird jobs list`.")
    if submission.postponed:
        remark(f"To try now: `acird submission {submission.id} --retry`.")
    if submission.suspect:
        remark("What the suspect addresses showed: `acird links --state suspect`.")
    if submission.reached_page_limit:
        limit = counted(submission.total, "page")
        remark(f"The crawl stopped at its limit of {limit}; see --max-pages.")
    show_left_out(submission.left_out)
    counts = [f"{submission.done:,} done"]
    for name in ("pending", "postponed", "failed", "suspect", "stopped", "deleted"):
        if count := getattr(submission, name):
            counts.append(f"{count:,} {name}")
    summary = f"{counted(submission.total, 'address')}: {', '.join(counts)}."
    if submission.pending:
        summary += f" Submission {submission.id}"
    show(summary)


def show_left_out(left_out: dict[str, int]) -> None:
    if left_out:
        by_type = ", ".join(f"{count:,} {suffix}" for suffix, count in left_out.items())
        remark(f"Left out {counted(sum(left_out.values()), 'link')} by type: {by_type}.")


def show_learned(learned: Learned) -> None:
    if not (model := learned.model):
        show("There are no classes yet, so there is nothing to learn.")
        return
    if not learned.changed:
        show(f"Nothing new to learn; model {model.version} still serves.")
        return
    pages, classes = counted(model.pages, "filed page"), counted(model.classes, "class")
    show(f"Learned model {model.version} from {pages} in {classes}.")
    if (filed := model.automatic) and filed.precision is not None:
        show(
            f"On held-out pages its first choice is right {model.top1:.0%} of the time; it files "
            f"{whole_percents(filed.share_filed):.0%} without asking, "
            f"{whole_percents(filed.precision):.0%} of those rightly."
        )
    show(*model.notes)
