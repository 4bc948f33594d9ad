"""Read the rules of a source's form. Their classes are picked as anywhere else, by asking."""

import json
from collections.abc import Sequence

from fastapi import Request

from acird.errors import InputError
from acird.formats.records import validated
from acird.messages import Counted, Message
from acird.method.knowledge.paths import shown_path
from acird.runtime.system import System
from acird.stages.curate import class_choice
from acird.stages.sources.settings import Rule, read_rule
from acird_services.gateway.reader_languages import asked_languages
from acird_services.gateway.web.forms import filled_lines
from acird_services.gateway.web.picker import create_for_action, options_of, picked_class
from acird_services.gateway.web.questions import Answer, Question
from acird_services.gateway.web.sentences import FIELD_LABELS

_NAMED_CLASSES = 10


def picked_rules(request: Request, stored: Sequence[Rule] = (), *, dry_run: bool) -> list[Rule]:
    """The lines of `rules`, and the one more that `pattern` and the picker give.

    New classes are created at once, unless this is a `dry_run`.
    """
    form = request.state.form
    lines = filled_lines(str(form.get("rules", "")))
    # A class's name may hold a `=`, so a line that was not touched is not read again.
    by_line = {str(rule): rule for rule in stored}
    written = {line: read_rule(line) for line in lines if line not in by_line}
    paths = _meant_paths(request, [rule.path for rule in written.values()], dry_run=dry_run)
    for line, rule in written.items():
        by_line[line] = Rule(pattern=rule.pattern, path=paths[rule.path])
    rules = [by_line[line] for line in lines]
    pattern = str(form.get("pattern", "")).strip()
    if path := picked_class(request, dry_run=dry_run):
        rules.append(validated(Rule, {"pattern": pattern or "*", "path": path}, FIELD_LABELS))
    elif pattern:
        raise InputError("name a class for the pattern {0}", pattern)
    if not dry_run:
        for path in paths.values():
            create_for_action(request, path)
    return rules


def _meant_paths(request: Request, typed: Sequence[str], *, dry_run: bool) -> dict[str, str]:
    """The path that each typed class means. One that is like no other is new, once confirmed."""
    system: System = request.app.state.system
    paths, new = _answered(request), {}
    for each in typed:
        if each in paths:
            continue
        meant = class_choice.path_or_offers(system.catalog, each, asked_languages(request))
        if isinstance(meant, str):
            paths[each] = meant
        elif meant.paths:
            options = options_of(request, meant, creates=True)
            answers = [_answer(option.label, {each: option.path}) for option in options]
            raise Question(Message("Which class is “{0}”?", each), [], answers)
        else:
            new[each] = meant.new or each
    if new and not dry_run:
        heading = Counted("Create {0:,} new class?", "Create {0:,} new classes?", len(new))
        named = [shown_path(path) for path in new.values()][:_NAMED_CLASSES]
        raise Question(heading, named, [_answer(Message("Create"), new)])
    paths |= new
    return {each: paths[each] for each in typed}


def _answer(label: str, paths: dict[str, str]) -> Answer:
    return Answer(label, "meant", json.dumps(paths))


def _answered(request: Request) -> dict[str, str]:
    try:
        answers = [dict(json.loads(str(each))) for each in request.state.form.getlist("meant")]
    except (TypeError, ValueError):
        raise InputError("the form is out of date; load the screen again") from None
    return {str(typed): str(path) for each in answers for typed, path in each.items()}
