"""Find words in the source that would reach a screen without passing through a catalog."""

import ast
import re
from html.parser import HTMLParser

from jinja2 import Environment, nodes

from tests.support.catalogs import ERRORS, MARKERS, calls_in

# The calls that carry a finished message, with its place among their arguments.
_CARRIERS = {"Done": 0, "Remark": 0} | dict.fromkeys(
    ("BackendDownError", "Cause", "FetchError", "HTTPException", "Skip", "Unread"), 1
)
# Names, sample addresses, and the attributes that a macro writes outside any tag.
_SAME_IN_ANY_LANGUAGE = re.compile(
    r"\b(?:ACIRD|Annif|CSV|DOT|GraphML|HTML|JSON Lines|nDCG|OPML|SKOS|URI|UTC)\b"
    r'|^(?:https?:)?/\S*$|[\w-]+="[^"]*"'
)
_WORD = re.compile(r"[A-Za-z]{2}")
_TWO_WORDS = re.compile(r"[A-Za-z]{2},? [a-z]{2}")
_CAPITALISED = re.compile(r"\s*[A-Z][a-z]+(?:[ .…!?]|$)")
_SENTENCE = re.compile(r"\s*[A-Z][a-z]*(?: [a-z]{2}|[.…!?]$)")
_READ_ATTRIBUTES = ("alt", "aria-label", "label", "placeholder", "title")
_SHOWN_BY_SCRIPTS = re.compile(
    r"(?:\.(?:textContent|innerText|innerHTML|title|placeholder|ariaLabel) \+?= "
    r"|\b(?:alert|confirm|prompt|Text|createTextNode|setCustomValidity)\()$"
)
_COMMENT_OR_STRING = re.compile(r"""//.*|(?P<quote>["'`])(?P<words>(?:\\.|[^\\])*?)(?P=quote)""")


def loose_in_python(source):
    """Yield templates that are no single literal, and words that are outside any template."""
    tree, calls = calls_in(source)
    for call in calls:
        name, arguments = call.func.id, call.args
        if name in MARKERS:
            templates, values = arguments[: MARKERS[name]], arguments[MARKERS[name] :]
            loose = [each for each in values if _has_loose_words(each)]
            # An error also takes a message that is already made.
            is_loose = _is_made_of_literals if name in ERRORS else _is_no_name
            loose += [
                each
                for each in templates
                if not isinstance(each, ast.Constant) and is_loose(each, tree)
            ]
        elif name in _CARRIERS:
            carried = arguments[_CARRIERS[name] :][:1]
            carried += [each.value for each in call.keywords if each.arg == "detail"]
            loose = [each for each in carried if _is_made_of_literals(each, tree)]
        else:
            continue
        yield from (f"line {each.lineno}: {ast.unparse(each)}" for each in loose)


def loose_in_template(source):
    """Yield the words of a Jinja template that are outside `_()` and `ngettext()`."""
    html = "".join(text for _, kind, text in Environment().lex(source) if kind == "data")
    yield from (text for text in readable_texts(html) if _WORD.search(_without_names(text)))
    yield from _loose_in_expressions(Environment().parse(source))


def loose_in_script(source):
    """Yield a script's strings that read like a sentence, or that it shows as they are."""
    for found in _COMMENT_OR_STRING.finditer(source):
        words = re.sub(r"\$\{.*?\}", "", found["words"] or "")
        is_shown = _SHOWN_BY_SCRIPTS.search(source[: found.start()][-60:])
        if _SENTENCE.match(words) or (is_shown and _WORD.search(words)):
            yield found[0]


def readable_texts(html):
    """What a person reads on a screen, without code and what is marked as English."""
    reader = _WordReader()
    reader.feed(html)
    reader.close()
    return [text.strip() for text in reader.texts if text.strip()]


def _is_no_name(node, _tree):
    return not isinstance(node, ast.Name | ast.Starred)


def _is_made_of_literals(node, tree):
    """Whether this is a literal or glued text, or a name that the module gives to one."""
    match node:
        case ast.Constant(value=str(text)):
            return bool(text)
        case ast.JoinedStr() | ast.BinOp() | ast.Call(func=ast.Attribute(attr="format" | "join")):
            return True
        case ast.Subscript(value=text, slice=ast.Slice()):
            return _is_made_of_literals(text, tree)
        case ast.IfExp(body=first, orelse=second) | ast.BoolOp(values=[first, second]):
            return _is_made_of_literals(first, tree) or _is_made_of_literals(second, tree)
        case ast.Name(id=name) if tree:
            return any(_is_made_of_literals(each, None) for each in _values_of(name, tree))
    return False


def _values_of(name, tree):
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=target)]) | ast.AugAssign(ast.Name(id=target)):
                if target == name:
                    yield node.value


def _has_loose_words(node):
    if isinstance(node, ast.Call) and ast.unparse(node.func) in (*MARKERS, "Foreign"):
        return False
    if isinstance(node, ast.Constant):
        return bool(_TWO_WORDS.search(str(node.value)))
    return any(map(_has_loose_words, ast.iter_child_nodes(node)))


def _loose_in_expressions(node):
    children = list(node.iter_child_nodes())
    if isinstance(node, nodes.Call) and getattr(node.node, "name", "") in ("_", "ngettext"):
        count = MARKERS[node.node.name]
        if not all(isinstance(each, nodes.Const) for each in node.args[:count]):
            yield f"line {node.lineno}: a template that is no literal"
        children = node.args[count:]
    elif _is_capitalised(getattr(node, "value", None)):
        yield node.value
    for child in children:
        yield from _loose_in_expressions(child)


def _is_capitalised(value):
    return isinstance(value, str) and _CAPITALISED.match(_without_names(value))


def _without_names(text):
    return _SAME_IN_ANY_LANGUAGE.sub("", text)


class _WordReader(HTMLParser):
    """Collects what a person reads or hears, except code and what says that it stays as it is."""

    def __init__(self):
        super().__init__()
        self.texts, self._skipped = [], None

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        stays = given.get("translate") == "no" or given.get("lang") == "en"
        if self._skipped or (stays and tag == "input"):
            return
        if stays or tag in ("code", "kbd", "pre", "script", "style"):
            self._skipped = tag
        else:
            self.texts += [given.get(name) or "" for name in _READ_ATTRIBUTES]

    def handle_endtag(self, tag):
        if tag == self._skipped:
            self._skipped = None

    def handle_data(self, data):
        if not self._skipped:
            self.texts.append(data)
