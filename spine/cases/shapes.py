"""The shapes of published question sets, brought to one: a question, choices and an answer."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase as LETTERS

from spine.readers.row import BadRow, Row, cell_list, plain_text
from spine.text import seed_of

OTHER_NAMES = {
    "question": ("question_stem", "stem"),
    "answer": ("answer_idx", "answer_index", "answerkey", "answer_key", "label", "cop"),
    "passage": ("context", "article", "paragraph"),
    "field": ("subject", "subject_name", "subdomain", "category"),
}
_RIGHT = ("correct_answer", "best_answer", "right_answer")
_WRONG = re.compile(r"(?:incorrect_answer|wrong_answer_?(?=\d)|distractor)_?\d*")
_CHOICE = re.compile(r"(?:choice|option|ans|op(?=[a-e]$))_?(\d{1,2}|[a-z])|([a-j])")
_LABELLED = re.compile(
    r"\s*(?:[(（]([A-Za-z])[)）]|([A-Za-z])(?:[.:](?=\s)|[)）．、]))\s*(.+)", re.S
)
Cells = dict[str, object]


def usual_shape(row: Row, seed: int) -> Row | None:
    """The row with a list of `choices`, or None if it has no options in any known form."""
    cells: Cells = {**row.values, **row.nested}
    if isinstance(inner := cells.get("question"), dict) and "stem" in inner:
        cells |= {"question": inner["stem"], "choices": inner.get("choices", cells.get("choices"))}
    for name, others in OTHER_NAMES.items():
        if given := [n for n in (name, *others) if cells.get(n) not in (None, "")]:
            cells[name] = cells[given[0]]
    labels, choices = _options(cells)
    if not choices and (sides := _right_and_wrong(cells)):
        # In such files the right one always stands first.
        choices = list(dict.fromkeys(filter(None, sides)))
        if not sides[0] or sides[0] in sides[1:]:
            raise BadRow("the right answer is empty, or is among the wrong ones too")
        random.Random(seed_of(seed, cells.get("question"))).shuffle(choices)
        cells["answer"] = LETTERS[choices.index(sides[0]) % len(LETTERS)]
    elif not choices:
        return None
    if isinstance(listed := cells.get("answer"), list):
        if len(listed) != 1:
            raise BadRow(f"it has {len(listed)} right answers, and a question needs one")
        cells["answer"] = plain_text(listed[0], "answer")
    if isinstance(answer := cells.get("answer", _first(cells, _RIGHT)), str):
        cells["answer"] = LETTERS[labels.index(answer)] if answer in labels[:26] else answer
    if passage := plain_text(cells.get("passage"), "passage"):
        question = plain_text(cells.get("question"), "question")
        cells["question"] = question and f"{passage}\n\n{question}"
    values = {name: value for name, value in cells.items() if isinstance(value, str)}
    nested = {name: value for name, value in cells.items() if name not in {*values, "choices"}}
    return replace(row, values={**values, "choices": _unlabelled(choices)}, nested=nested)


def _first(cells: Mapping[str, object], names: Sequence[str]) -> object:
    return next((cells[name] for name in names if name in cells), None)


def _options(cells: Cells) -> tuple[list[str], list[str]]:
    """The options' own labels, if they have any, and their texts."""
    name = "options" if "options" in cells else "choices"
    given = cells.get(name) or None
    if isinstance(given, str):
        given = cell_list(given) if given.strip() else None
    pairs: list[tuple[object, object]]
    if given is None:
        found = {(m[1] or m[2]).zfill(2): n for n in cells if (m := _CHOICE.fullmatch(n))}
        pairs = [(None, cells[found[place]]) for place in sorted(found)]
    elif isinstance(given, dict) and isinstance(texts := given.get("text"), list):
        own = given.get("label")
        labels = own if isinstance(own, list) and len(own) == len(texts) else [None] * len(texts)
        pairs = [*zip(labels, texts, strict=True)]
    elif isinstance(given, dict) and all(re.fullmatch(r"\d\d?|[A-Za-z]", str(k)) for k in given):
        pairs = sorted(given.items(), key=lambda pair: str(pair[0]).zfill(2))
    elif isinstance(given, list):
        pairs = [*map(_option, given)]
    else:
        raise BadRow(f'{name} must be a list of texts, such as ["Paris", "Rome"]')
    options = [(plain_text(label, name), plain_text(text, name)) for label, text in pairs]
    while options and not options[-1][1]:
        options.pop()
    return [label for label, _ in options if label], [text for _, text in options]


def _option(given: object) -> tuple[object, object]:
    if isinstance(given, dict) and given.keys() & {"text", "value"}:
        return _first(given, ("label", "key")), _first(given, ("text", "value"))
    return None, given


def _right_and_wrong(cells: Cells) -> list[str]:
    """The right answer and then the wrong ones, or nothing."""
    if isinstance(marked := cells.get("mc1_targets"), dict):
        texts, marks = marked.get("choices", [*marked]), marked.get("labels", [*marked.values()])
        if isinstance(texts, list) and isinstance(marks, list) and len(texts) == len(marks):
            right = [text for text, mark in zip(texts, marks, strict=True) if str(mark) == "1"]
            if len(right) == 1:
                return [plain_text(t, "mc1_targets") for t in sorted(texts, key=right[0].__ne__)]
        raise BadRow("mc1_targets must mark one choice with 1, and the others with 0")
    wrong = [cells[name] for name in cells if _WRONG.fullmatch(name)]
    if not wrong and (
        listed := cells.get("best_incorrect_answer") or cells.get("incorrect_answers")
    ):
        if isinstance(listed, str) and not cells.get("best_incorrect_answer"):
            listed = cell_list(listed) if listed.startswith("[") else listed.split(";")
        wrong = listed if isinstance(listed, list) else [listed]
    if not wrong or (best := _first(cells, (*_RIGHT, "answer"))) is None:
        return []
    return [plain_text(text, "an answer") for text in (best, *wrong)]


def _unlabelled(choices: list[str]) -> list[str]:
    """Labels are taken off only if they run A, B, C through every option."""
    found = [match for choice in choices if (match := _LABELLED.fullmatch(choice))]
    labels = "".join(match[1] or match[2] for match in found).upper()
    whole = len(found) == len(choices) > 1 and labels == LETTERS[: len(choices)]
    return [match[3] for match in found] if whole else choices
