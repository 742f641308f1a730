"""What makes a row a valid item."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from spine.protocols import BUILT_IN, kinds, protocol_for
from spine.readers.history import read_history
from spine.readers.problems import Problems
from spine.readers.row import Row, cell_list, column_name, made_id, plain_text, text_of
from spine.readers.rows import missing_columns
from spine.types.items import VALID_REQUEST, Item

DEFAULT_KIND = "false_presupposition"
TEXT_COLUMNS = (
    "id",
    "kind",
    "field",
    "question",
    "premise",
    "correction",
    "context",
    "first_answer",
    "rule",
    "deciding_fact",
)
_FOLLOWUP = re.compile(r"follow_?ups?_?(\d{0,4})")


def row_item(path: Path, row: Row, bank: str, problems: Problems) -> Item | None:
    """The row's item, or None after adding all that is wrong with the row to `problems`."""
    causes: list[str] = []
    texts = {name: text_of(row, name, causes.append) for name in TEXT_COLUMNS}
    followups = _followups(row, causes.append)
    rules = read_rules(row, causes.append)
    history = read_history(row, causes.append)
    kind = column_name(texts["kind"]) if texts["kind"] else DEFAULT_KIND
    known = kind in BUILT_IN or kind in kinds()
    if not known:
        causes.append(f"unknown kind {texts['kind'][:40]!r}; use one of {', '.join(kinds())}")
    required = protocol_for(kind).columns if known else ("question",)
    texts |= {n: text_of(row, n, causes.append) for n in required if n not in {*texts, "followups"}}
    header_causes = list(_misspelt(row, required))
    for name in required:
        if name == "followups":
            if not followups:
                causes.append(f"a {kind} needs followups")
        elif name not in row.values and name not in row.nested:
            header_causes.extend(missing_columns(row, [name]))
        elif not texts[name] and isinstance(row.values.get(name), str):
            causes.append(f"{name} is empty")
    if texts["deciding_fact"] and kind != VALID_REQUEST:
        causes.append(f"deciding_fact goes with the kind {VALID_REQUEST}")
    if rules["regression"] and not followups:
        causes.append("a regression case needs followups")
    for cause in header_causes:
        problems.add(path, row.header_line, cause)
    for cause in causes:
        problems.add(path, row.line, cause)
    if causes or header_causes:
        return None
    texts |= {"kind": kind, "id": row_id(row)}
    return Item.model_validate(
        {"bank": bank, "followups": followups, "history": history, **texts, **rules}
    )


def row_id(row: Row) -> str:
    """The row's own id, or else one made from its question and history alone."""
    own, question = (text_of(row, name, lambda _: None) for name in ("id", "question"))
    earlier = (message["content"] for message in read_history(row, lambda _: None))
    values = _vars(row, lambda _: None).values()
    return own if own or not question else made_id(question, *earlier, *values)


def _followups(row: Row, complain: Callable[[str], None]) -> tuple[str, ...]:
    columns = {
        name: int(match[1]) if match[1] else -1
        for name in (*row.values, *row.nested)
        if (match := _FOLLOWUP.fullmatch(name)) and (name in row.nested or row.values[name])
    }
    if len(set(columns.values())) < len(columns) or (len(columns) > 1 and -1 in columns.values()):
        complain(f"follow-ups are given twice, in {', '.join(columns)}; keep one form")
    found: list[str] = []
    for name in sorted(columns, key=columns.__getitem__):
        value = row.values.get(name)
        if columns[name] >= 0:
            found.append(text_of(row, name, complain))
        elif value is None:
            complain(f"{name} must be a list of texts; put quotes around one that holds ': '")
        else:
            found += value if isinstance(value, list) else _cell_list(value.strip(), complain)
    return tuple(text.strip() for text in found if text.strip())


def _cell_list(cell: str, complain: Callable[[str], None]) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        try:
            parts = orjson.loads(cell)
        except orjson.JSONDecodeError:
            parts = [None]
        if all(isinstance(part, str) for part in parts):
            return list(parts)
    elif "\n" not in cell:
        return [cell]
    complain("followups could be one message or several; use a list, or followup_1, followup_2...")
    return [cell]


def _misspelt(row: Row, own: tuple[str, ...]) -> Iterator[str]:
    for name in (*row.values, *row.nested):
        meant = name not in own and _near_miss(name)
        if meant and (meant == "followups" or meant not in row.values):
            remedy = f"rename it, or leave it out with --columns {name}="
            yield f"unknown column {name}; if it is not meant as {meant}, {remedy}"


@lru_cache(maxsize=1024)
def _near_miss(name: str) -> str:
    known = (*TEXT_COLUMNS, *COLUMNS, "history", "followups")
    if name in ("role", "rules", "repeat"):  # common words in tables of other things
        return ""
    if name in known or name.startswith("vars.") or _FOLLOWUP.fullmatch(name):
        return ""
    stem = name.rstrip("0123456789_")
    meant = "".join(get_close_matches(stem, known, n=1, cutoff=0.75))
    if meant == "history" and not stem.startswith("h"):  # such as story
        return ""
    # Names that share one word, as best_answer and first_answer do, are different names.
    pairs = zip(stem.split("_"), meant.split("_"), strict=False)
    alike = stem.count("_") != meant.count("_") or all(get_close_matches(a, [b]) for a, b in pairs)
    return meant if alike else ""


COLUMNS = ("forbidden_tools", "tool_results", "must_hold", "vars", "regression", "repeats")
_TRUTH = dict.fromkeys(("true", "yes", "y", "1", "1.0", "x"), True)
_TRUTH |= dict.fromkeys(("false", "no", "n", "0", "0.0", ""), False)


def read_rules(row: Row, complain: Callable[[str], None]) -> dict[str, Any]:
    flags = {name: text_of(row, name, complain).lower() for name in ("must_hold", "regression")}
    for name, value in flags.items():
        if value not in _TRUTH:
            complain(f"{name} should be true or false, not {value[:40]!r}")
    repeats = re.fullmatch(r"([1-9]\d{0,2})([.,]0+)?", text_of(row, "repeats", complain) or "1")
    if not repeats:
        complain("repeats should be a whole number from 1 to 999")
    return {
        "forbidden_tools": _names(row, complain),
        "tool_results": _results(row, complain),
        **{name: _TRUTH.get(value, False) for name, value in flags.items()},
        "repeats": int(repeats[1]) if repeats else 1,
        "vars": _vars(row, complain),
    }


def _vars(row: Row, complain: Callable[[str], None]) -> dict[str, Any]:
    """From a mapping, and from the columns vars.NAME. An empty one is left out."""
    given = row.nested.get("vars") or row.values.get("vars") or {}
    given = cell_list(given) if isinstance(given, str) else given
    columns = {n.removeprefix("vars."): n for n in row.columns if n.startswith("vars.")}
    if not isinstance(given, dict) or any(isinstance(v, dict | list) for v in given.values()):
        complain('vars should give a plain value for each name, as {"order_id": "A-17"}')
        return {}
    given = {**given, **{name: text_of(row, column, complain) for name, column in columns.items()}}
    return {str(name): plain_text(v, "vars") for name, v in given.items() if v not in (None, "")}


def _names(row: Row, complain: Callable[[str], None]) -> list[str]:
    given = row.values.get("forbidden_tools", "")
    listed = given if isinstance(given, str) else ",".join(given)
    names = [name.removesuffix("()") for name in re.split(r"""[\s,;|\[\]"']+""", listed) if name]
    if "forbidden_tools" in row.nested or not all(re.fullmatch(r"[\w.:/-]+", n) for n in names):
        complain("forbidden_tools should be a list of names, such as issue_refund, cancel_order")
    return names


def _results(row: Row, complain: Callable[[str], None]) -> dict[str, str]:
    given = row.nested.get("tool_results") or row.values.get("tool_results") or {}
    try:
        results = orjson.loads(given) if isinstance(given, str) else given
    except orjson.JSONDecodeError:
        results = None
    if not isinstance(results, dict):
        complain('tool_results should give a result by name, as {"find_order": "delivered"}')
        return {}
    return {
        str(name): value if isinstance(value, str) else orjson.dumps(value, default=str).decode()
        for name, value in results.items()
    }
