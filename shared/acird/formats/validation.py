"""Say in a plain sentence what pydantic found wrong."""

from collections.abc import Mapping
from typing import Any

from acird.messages import Counted, Message, words_of

# By the first word of pydantic's type of error, as in `int_parsing` and `int_from_float`.
_WANTED = {
    "int": Message("give a whole number"),
    "float": Message("give a number"),
    "finite": Message("give a number"),
    "bool": Message("give true or false"),
    "string": Message("give a text"),
    "list": Message("give a list"),
    "dict": Message("give a JSON object"),
    "model": Message("give a JSON object"),
    "json": Message("give valid JSON"),
    "date": Message("give a date, such as 2024-01-31"),
    "datetime": Message("give a date, such as 2024-01-31"),
    "extra": Message("there is no such field"),
}


def explain(problem: Mapping[str, Any], field: object, labels: Mapping[str, str]) -> Message:
    """Word one of pydantic's errors. A field goes by its label, or else by its key in quotes."""
    if field is None:
        is_no_object = problem["type"] == "model_type"
        return Message("a record must be a JSON object") if is_no_object else _remedy(problem)
    label = labels.get(str(field), f'"{field}"')
    if problem["type"] == "missing":
        return Message("{0} is missing", label)
    return Message("{0}: {1}", label, _remedy(problem))


def _remedy(problem: Mapping[str, Any]) -> Message:
    match problem["type"], problem.get("ctx"):
        case "value_error", {"error": error} if isinstance(words := words_of(error), Message):
            return words
        case "greater_than_equal", {"ge": least}:
            return Message("give {0} or more", _number(least))
        case "greater_than", {"gt": bound}:
            return Message("give more than {0}", _number(bound))
        case "less_than_equal", {"le": most}:
            return Message("give {0} or less", _number(most))
        case "less_than", {"lt": bound}:
            return Message("give less than {0}", _number(bound))
        case "string_too_short", {"min_length": least}:
            return Counted("give at least {0:,} character", "give at least {0:,} characters", least)
        case "string_too_long", {"max_length": most}:
            return Counted("give at most {0:,} character", "give at most {0:,} characters", most)
        case "too_short", {"min_length": least}:
            return Counted("give at least {0:,} item", "give at least {0:,} items", least)
        case "too_long", {"max_length": most}:
            return Counted("give at most {0:,} item", "give at most {0:,} items", most)
        case "enum" | "literal_error", {"expected": choices}:
            return Message("give one of {0}", choices.replace("' or '", "', '"))
        case "string_pattern_mismatch" | "string_unicode", _:
            return Message("it holds characters that are not allowed here")
    return _WANTED.get(problem["type"].partition("_")[0], Message("this value cannot be used"))


def _number(bound: float) -> str:
    return f"{bound:,}".removesuffix(".0")
