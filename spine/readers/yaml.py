"""YAML, within limits. Messages never quote the file, which may hold a key."""

import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from yaml import CSafeLoader as SafeLoader

from spine.errors import BadInput
from spine.readers import limits
from spine.readers.problems import Problems, bad_line
from spine.readers.text import read_text

MERGE = "tag:yaml.org,2002:merge"
_QUOTE = "put the text in quotes"
_HINTS = {
    "mapping values are not allowed": f"check the spaces; if a value holds ': ', {_QUOTE}",
    "cannot start any token": f"indent with spaces, not tabs; if it starts with @ % or `, {_QUOTE}",
    "tab character": "indent with spaces, not tabs",
    "expected key": "check the indentation, and that quotes enclose the whole value",
    "expected '-'": "check the indentation, and that quotes enclose the whole value",
    "end of stream": "a quote is not closed",
    "escape": "use single quotes around text with a backslash",
    "alias": f"if a value starts with *, {_QUOTE}",
    "tag": f"if a value starts with !, {_QUOTE}",
}
_CUT_AT_HASH = re.compile(r" #[^\s#]")


class _TypedLoader(SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, OverflowError):
            raise _error("not a valid number, date or boolean; " + _QUOTE, node) from None


class TextLoader(_TypedLoader):
    """Resolves `<<` and nothing else, so that every scalar is text."""

    yaml_implicit_resolvers = {"<": [(MERGE, re.compile("^<<$"))]}  # noqa: RUF012


def _as_text(loader: Any, node: Any) -> Any:
    return loader.construct_scalar(node)


for _tag in ("null", "bool", "int", "float", "binary", "timestamp", "set", "omap", "pairs"):
    TextLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_text)


def read_yaml(path: Path, *, typed: bool = False) -> Any:
    """The file's one document, or None if it is empty. Scalars are text unless `typed`."""
    text = read_text(path)
    with yaml_errors(path, text):
        check_structure(text)
        return yaml.load(text, _TypedLoader if typed else TextLoader)


@contextmanager
def yaml_errors(path: Path, text: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        problem = error.problem or ""
        unclosed = "end of stream" in problem or "expected ':'" in problem
        mark = error.context_mark if unclosed else error.problem_mark
        if "single document" in (error.context or ""):
            problem = "a second document starts here, and only one is allowed"
        # PyYAML quotes what it found: a tag, an alias or a character of the file.
        cause = re.sub(r"""(?<!expected)(?<! or) ('.*'|".*")""", "", problem)
        hint = next((f" ({hint})" for sign, hint in _HINTS.items() if sign in cause), "")
        raise bad_line(path, mark.line + 1 if mark else 1, cause + hint) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
        raise bad_line(path, line, "a control character is not allowed in YAML") from None
    except UnicodeError:
        raise BadInput(f"{path}: a tag holds a % escape that is not UTF-8") from None


class _Collection:
    def __init__(self, event: Any, values: int, characters: int) -> None:
        self.anchor: str | None = event.anchor
        self.is_mapping = isinstance(event, yaml.MappingStartEvent)
        self.values_before, self.characters_before = values, characters
        self.children = self.height = 0
        self.keys: dict[Hashable, int] = {}

    def add(self, event: Any) -> None:
        if self.is_mapping and self.children % 2 == 0 and isinstance(event, yaml.ScalarEvent):
            if event.value in self.keys:
                first = self.keys[event.value]
                raise _error(f"duplicate key: it is already set on line {first}", event)
            self.keys[event.value] = _line(event)
        self.children += 1


def check_structure(text: str) -> None:
    """Refuse duplicate keys and what is over a limit, from the events, before a tree is built.

    PyYAML keeps the last of two equal keys without a word, and has no limit on depth or aliases.
    """
    values = characters = 0
    stack: list[_Collection] = []
    anchors: dict[str | None, tuple[int, int, int]] = {}
    for event in yaml.parse(text, SafeLoader):
        height = 0
        if stack and isinstance(event, yaml.NodeEvent):
            stack[-1].add(event)
        if isinstance(event, yaml.ScalarEvent):
            if len(event.value) > limits.MAX_FIELD:
                raise _error(limits.TOO_LONG, event)
            values, characters = values + 1, characters + len(event.value)
            anchors[event.anchor] = (1, len(event.value), 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Collection(event, values, characters))
            anchors.pop(event.anchor, None)
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            done = stack.pop()
            height = done.height + 1
            size = (values - done.values_before, characters - done.characters_before)
            anchors[done.anchor] = (*size, height)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _error("an alias names no finished anchor", event)
            more_values, more_characters, height = anchors[event.anchor]
            values, characters = values + more_values, characters + more_characters
        if stack:
            stack[-1].height = max(stack[-1].height, height)
        if len(stack) + height > limits.MAX_DEPTH:
            raise _error(limits.TOO_DEEP, event)
        if values > limits.MAX_YAML_VALUES or characters > max(len(text), limits.MAX_BYTES):
            raise _error(
                f"over the limit of {limits.MAX_YAML_VALUES:,} values or "
                f"{limits.MAX_BYTES:,} characters, counting each use of an anchor",
                event,
            )


def _line(where: Any) -> int:
    return int(where.start_mark.line) + 1


def _error(cause: str, where: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=where.start_mark)


def yaml_records(path: Path, text: str, problems: Problems) -> Iterator[tuple[int, object]]:
    """Each record with its line."""

    class Loader(TextLoader):
        def construct_scalar(self, node: Any) -> Any:
            value = super().construct_scalar(node)
            if node.style:
                return value
            if _CUT_AT_HASH.match(text, node.end_mark.index):
                cause = "' #' starts a comment and cuts the text short; put the text in quotes"
                problems.add(path, node.end_mark.line + 1, cause)
            return "" if value in ("null", "~") else value

    with yaml_errors(path, text):
        check_structure(text)
        loader = Loader(text)
        while loader.check_node():
            for node in _record_nodes(loader.get_node()):
                record = loader.construct_document(node)
                if record != "":
                    yield node.start_mark.line + 1, record


def _record_nodes(document: Any) -> list[yaml.Node]:
    if isinstance(document, yaml.MappingNode) and len(document.value) == 1:
        inner = document.value[0][1]
        if isinstance(inner, yaml.SequenceNode):
            document = inner
    return list(document.value) if isinstance(document, yaml.SequenceNode) else [document]
