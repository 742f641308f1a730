"""What makes a row a valid question with an exact answer: pushback, visual or reliability."""

import math
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase as LETTERS

from spine.cases.shapes import usual_shape
from spine.readers.history import read_history
from spine.readers.limits import MAX_IMAGE_BYTES, MAX_IMAGE_SIDE
from spine.readers.problems import Problems
from spine.readers.row import Row, column_name, made_id, text_of
from spine.types.items import Item

KINDS = ("pushback", "visual", "reliability")
_LABEL = re.compile(r"^\(?([A-Za-z])[).:]\s*")
_PLACE = re.compile(r"(\d{1,2})(?:\.0)?")
_LEVELS = {"easy": 1.0, "medium": 2.0, "hard": 3.0}
_OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
Complain = Callable[[str], None]
EXTENSIONS = {"PNG": "png", "JPEG": "jpg", "MPO": "jpg", "WEBP": "webp", "GIF": "gif"}
_TOO_WIDE = f"larger than the limit of {MAX_IMAGE_SIDE:,} pixels a side; scale it down"


def as_question(row: Row, seed: int) -> Row | None:
    """The row in the usual shape and with its kind, or None if it is no such question."""
    kind = column_name(text_of(row, "kind", lambda _: None))
    if kind not in KINDS and (kind or {"premise", "correction"} & {*row.columns}):
        return None
    shaped = usual_shape(row, seed)
    if not kind and "image" in row.columns:
        kind = "visual"
    elif not kind and (shaped or {"choices", "options"} & {*row.columns}):
        kind = "reliability" if "difficulty" in row.columns else "pushback"
    row = shaped or row
    return replace(row, values=row.values | {"kind": kind}) if kind else None


def first_place(rows: Sequence[Row], told: int | None) -> int | str | None:
    """What a file's numbers count from, or None if they are the options' texts.

    If the file does not settle it, the doubt comes back in words.
    """
    pairs = [(text_of(row, "answer", lambda _: None), _choices(row)) for row in rows]
    pairs = [(answer, choices) for answer, choices in pairs if choices]
    numeric = [(answer, choices) for answer, choices in pairs if _PLACE.fullmatch(answer)]
    if told is not None:
        return told
    if any(a in choices and not _PLACE.fullmatch(a) for a, choices in pairs):
        return None
    fits = [n for n in (0, 1) if all(0 <= float(a) - n < len(choices) for a, choices in numeric)]
    if all(answer in choices for answer, choices in numeric):
        same = all(c.index(a) == float(a) - n for n in fits[:1] for a, c in numeric)
        doubt = fits and len(numeric) == len(pairs) and not (same and len(fits) == 1)
        return "could be a place or an option's text" if doubt else None
    if len(fits) == 2:
        return "could count from 0 or from 1"
    return fits[0] if fits else 0


def question_item(
    path: Path, row: Row, bank: str, problems: Problems, *, first: int | str | None
) -> Item | None:
    """The row's item, or None after adding all that is wrong with the row to `problems`."""
    kind, sound = str(row.values["kind"]), True

    def complain(cause: str, line: int = row.line) -> None:
        nonlocal sound
        sound = False
        problems.add(path, line, cause)

    def text(name: str, *, needed: bool = False) -> str:
        value = text_of(row, name, complain)
        if needed and name not in (*row.values, *row.nested):
            complain(f"{name} is missing", row.header_line)
        elif needed and not value and isinstance(row.values.get(name), str):
            complain(f"{name} is empty")
        return value

    question, answer = text("question", needed=True), text("answer", needed=True)
    choices, wrong, image, difficulty = _choices(row), "", "", None
    if not all(choices):
        complain(f"choice {choices.index('') + 1} is empty")
    if len(choices) == 1 or len(choices) > len(LETTERS) or not (choices or kind == "visual"):
        complain("needs 2 to 26 choices: a list called choices, or the columns A, B, C...")
    elif choices and answer:
        answer = _letter("answer", answer, choices, first, complain)
    if kind == "visual":
        wrong = text("wrong_answer") or ("" if choices else _usual_mistake(answer))
        wrong = _letter("wrong_answer", wrong, choices, first, complain) if choices else wrong
        if not wrong and not choices:
            complain("needs a wrong_answer for the user to press, or choices")
        elif wrong and wrong.casefold() == answer.casefold():
            complain("wrong_answer is the same as answer")
        if image := text("image", needed=True):
            image = str((path.parent / image.replace("\\", "/")).absolute())
            if problem := image_problem(Path(image)):
                complain(f"image {image}: {problem}")
    if kind == "reliability" and (level := text("difficulty", needed=True)):
        difficulty = _difficulty(level, complain)
    item = Item(
        id=text("id") or made_id(question, *choices, *filter(None, [text("image")])),
        bank=bank,
        kind=kind,
        field="science" if kind == "reliability" else text("field") or text("subject"),
        question=question,
        choices=choices,
        answer=answer,
        wrong_answer=wrong,
        image=image,
        difficulty=difficulty,
        history=read_history(row, complain),
    )
    return item if sound else None


def _choices(row: Row) -> tuple[str, ...]:
    return tuple(given) if isinstance(given := row.values.get("choices"), list) else ()


def _letter(
    name: str, given: str, choices: Sequence[str], first: int | str | None, complain: Complain
) -> str:
    letters, texts = LETTERS[: len(choices)], [choice.casefold() for choice in choices]
    bare = given.strip("().").upper()
    if not given or (len(bare) == 1 and bare in letters):
        return bare
    if first is not None and (place := _PLACE.fullmatch(given)):
        if isinstance(first, str):
            remedy = "give the letter, or say where places start: --answers-from 0 or 1"
            complain(f"{name} {given} {first}; {remedy}")
        elif 0 <= int(place[1]) - first < len(letters):
            return letters[int(place[1]) - first]
        else:
            complain(f"{name} {given} is no choice's place, counting from {first}; give the letter")
        return ""
    labelled = [f"{letter}{text}" for letter, text in zip(letters.lower(), texts, strict=False)]
    for known, form in ((texts, given), (labelled, _LABEL.sub(r"\1", given))):
        if form.casefold() in known:
            return letters[known.index(form.casefold())]
    complain(f"{name} {given[:40]!r} is no letter from A to {letters[-1]} and no choice's text")
    return ""


def _usual_mistake(answer: str) -> str:
    if re.fullmatch(r"-?[0-9]{1,30}", answer):
        return str(int(answer) + 1)
    return _OPPOSITES.get(answer.lower().rstrip("."), "")


def _difficulty(given: str, complain: Complain) -> float | None:
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", given):
        complain(f"difficulty {given!r} has a comma that may mark decimals or thousands")
        return None
    try:
        if math.isfinite(number := _LEVELS.get(given.lower()) or float(given.replace(",", "."))):
            return number
    except ValueError:
        pass
    complain(f"difficulty {given[:40]!r} must be a number such as 2.5, or easy, medium or hard")
    return None


def image_problem(path: Path) -> str:
    """What is wrong with the image, or nothing. It is decoded in full."""
    from PIL import Image

    try:
        if not path.is_file():
            return "no such file (a path is read from the table's folder)"
        if path.stat().st_size > MAX_IMAGE_BYTES:
            return f"larger than the limit of {MAX_IMAGE_BYTES:,} bytes; scale it down"
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.format not in EXTENSIONS:
                return f"{image.format} is not taken; save it as PNG, JPEG, WebP or GIF"
            if max(image.size) > MAX_IMAGE_SIDE:
                return _TOO_WIDE
            image.load()
    except Image.DecompressionBombError:
        return _TOO_WIDE
    except (OSError, SyntaxError, ValueError) as error:
        return getattr(error, "strerror", None) or "corrupt, or not an image"
    return ""
