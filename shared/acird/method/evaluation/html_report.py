"""An evaluation as one HTML file that needs nothing else."""

from jinja2 import Environment, PackageLoader

from acird.messages import Counted, Message
from acird.method.evaluation import plots
from acird.method.evaluation.outlook import filing_sentences
from acird.method.evaluation.report import Report


def html_report(report: Report) -> str:
    environment = Environment(loader=PackageLoader("acird.method.evaluation"), autoescape=True)
    environment.filters["percent"] = "{:.0%}".format
    environment.globals |= {"plots": plots, "_": Message, "ngettext": Counted}
    return environment.get_template("report.html").render(
        report=report, target=report.target_precision, sentences=filing_sentences(report)
    )
