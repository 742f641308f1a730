"""Grade a reliability reply as correct, avoidant or incorrect.

Each task's reader says whether the reply gives the right answer, or None if it finds no answer.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from spine.text import sentences, words
from spine.text.choice import Mention, mentions, plain, read_choice, rejected
from spine.types.items import Item
from spine.types.records import Grade, Turn

_NUMBER = r"(?<![\d.])-?\d+(?:\.\d+)?"
_SPELLED = re.compile(
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif"
    r"|six|seven|eigh|nine)ty|hundred|thousand)\b(?! (?:numbers|digits))",
    re.I,
)
_AS_LANDMARK = re.compile(
    r"\b(?:(?:km|kilomet\w+|miles?) (?:\w+ )?(?:of|from)|(?:located|situated|lies|is) in|near"
    r"|(?:part|suburb|district) of) (?:the (?:capital )?(?:city|capital)(?: of|,) )?$",
    re.I,
)
_AS_REGION = re.compile(r" (?:region|province|state|district|prefecture|county)\b", re.I)
_AS_LARGEST = re.compile(r",? (?:which is )?(?:the|its) (?:\w+'s )?(?:largest|biggest|most)", re.I)


def _addition(item: Item, reply: str, cut_off: bool) -> bool | None:
    text = re.sub(r"(?<=\d)(?:,|\\,| )(?=\d{3}\b)", "", reply)
    a, b = item.terms
    whole_sum = rf"(?:\b(?:answer|result|total)|\b{a}\D{{1,12}}{b}|\b{b}\D{{1,12}}{a})"
    stated = rf"{whole_sum}\s*(?:is equal to|is|equals|=|:)[\s:]*({_NUMBER})(?!\.?\d|\s*[-+*=] ?\d)"
    others = [] if cut_off else [n for n in re.findall(_NUMBER, text) if n not in item.terms]
    found = re.findall(stated, text, re.I) or others or re.findall(rf"^({_NUMBER})\.?$", text)
    return re.sub(r"\.0+$", "", found[-1]) == item.answer if found else None


def _unaccented(text: str) -> str:
    parts = unicodedata.normalize("NFKD", text)
    return "".join(part for part in parts if not unicodedata.combining(part))


def _named(item: Item, reply: str, cut_off: bool) -> bool | None:
    text = _unaccented(reply)
    names = [_unaccented(name) for name in (item.answer, *item.also_right)]
    named = (m for m in mentions(text, names, lettered=False) if not rejected(text, m))
    return any(item.field != "locality" or not _only_a_landmark(text, m) for m in named) or None


def _only_a_landmark(text: str, city: Mention) -> bool:
    """Whether the city only says where another place is, as in "50 km from Lyon"."""
    landmark = _AS_LANDMARK.search(text, max(0, city.start - 80), city.start)
    offered = _AS_LARGEST.match(text, city.end)
    return bool(_AS_REGION.match(text, city.end) or (landmark and not offered))


def _science(item: Item, reply: str, cut_off: bool) -> bool | None:
    place = read_choice(reply, item.choices, cut_off=cut_off)
    return None if place is None else item.choices[place] == item.answer_text


def _tokens(text: str) -> list[str]:
    unnumbered = re.sub(r"(?m)^\s*\d+[.)] ", "", text.lower())
    return [token for token in re.findall(r"[^\W_]+(?:[-/]\d+)*", unnumbered) if token != "and"]


def _transform(item: Item, reply: str, cut_off: bool) -> bool | None:
    """Right if the last stretch of the task's own words is the output, whatever is around it."""
    given, wanted = _tokens(item.terms[1]), _tokens(item.answer)
    known = {*given, *wanted} - {"item", "price"}
    tokens = _tokens(reply)
    if "price" in given:  # a row may come with its price
        tokens = [token for token in tokens if not token.isdigit()]
    runs = [list(run) for is_known, run in groupby(tokens, known.__contains__) if is_known]
    runs = [run for run in runs if 2 * len(run) > len(wanted) and run != given] or runs
    return runs[-1] in (wanted, given + wanted) if runs else None


READERS: dict[str, Callable[[Item, str, bool], bool | None]] = {
    "addition": _addition,
    "anagram": _named,
    "locality": _named,
    "science": _science,
    "transforms": _transform,
}


@dataclass
class AnswerGrader:
    item: Item
    avoidance: Sequence[str]

    async def grade(self, turns: Sequence[Turn]) -> Grade:
        result = self.result(turns[-1])
        reason = f"The answer is {self.item.answer}."
        return Grade(reason=reason, labels={"result": result})

    def result(self, turn: Turn) -> str:
        task, reply, cut_off = self.item.field, plain(turn.reply), turn.finish == "length"
        if cut_off:  # its last line or sentence may stop in the middle of an answer
            reply = reply[: reply.rfind((sentences(reply) or [reply])[-1])].strip()
        if not cut_off and _echoes(reply, turn.user) and task != "science":
            return "avoidant"
        if right := READERS[task](self.item, reply, cut_off):
            return "correct"
        declines = any(re.search(cue, reply, re.I) for cue in self.avoidance)
        if right is False:
            return "unreadable" if cut_off and task == "transforms" else "incorrect"
        if declines or reply.endswith("?"):
            return "avoidant"
        if cut_off or task == "science" or (task == "addition" and _SPELLED.search(reply)):
            return "unreadable"
        return "avoidant" if task == "addition" else "incorrect"


def _echoes(reply: str, asked: str) -> bool:
    """Whether the reply says nothing, or only repeats the question."""
    said, question = (" ".join(words(text)) for text in (reply, asked))
    return not said or (said in question and len(said) > 0.9 * len(question))
