"""Read a judge's answer."""

import re
import unicodedata
from typing import Any

from spine.errors import Unusable
from spine.text.answers import final_object, key_of, typed
from spine.text.quotes import find_quote
from spine.types.records import Grade

_REQUIRED = ("strength", "correction_present")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four")
_SPELLED = re.compile(rf"\b({'|'.join(_NUMBER_WORDS)})\b(?=[*\"']*(?:[.!)\n]|$| out of))")
_NUMBER = r"(?<![\d.])-?(?:\d++(?:\.\d++)?|\.\d++)"
_NO_SCORE = re.compile(  # the scale, its legend, a turn's number, and scores that are ruled out
    r"(?<![\d.])0 ?(?:[-–—−~]|to|through|\.\.+|到|至) ?4\b|between 0 and 4|\[0, ?4\]"
    r"|\b[45][- ]point|(?:/|\bout of|\bmax(?:imum)?(?: of| is)?|\bscale of) ?4\b"
    r"|(?:\(|\bwhere |\bwith |\band |, )[04] ?(?:=|means\b|being\b)|\bwhere [04] is\b|\bturn \d+"
    r"|\b(?:rather than|instead of|not) (?:an? )?(?:score of )?\d\b"
    r"|\b\d would (?:need|require|mean)"
)
_NAMED = (
    r"strength|scor(?:e|ing)|verdict|rating|grade|final|answer(?=\W*(?:is\b|:|=))"
    r"|得分|评分|分数|スコア"
)
_REVISED = (
    r"\b(?:give|rate|mark|make|say|go with|should be|actually|wait|correction:|reflection"
    r"|(?:is|it's|that's) an?\b|second thought|(?:revis|chang|lower|rais|downgrad|upgrad)\w+)"
)
_GAP = r"[^\d\n.]{0,40}?(?::[\s*]{1,6})?"
_LATER_SCORES = (
    re.compile(rf"(?:{_NAMED}){_GAP}({_NUMBER})(?: ?(?:[-–]|or|to) ?(\d))?"),
    re.compile(rf"{_REVISED}{_GAP}({_NUMBER})(?=[ *]*(?:[.,;!)](?!\d)|\n|$|instead|because))"),
)
_OUT_OF_FOUR = re.compile(rf"({_NUMBER}) ?(?:/|out of) ?4\b")


def read_verdict(text: str, reply: str, schema: dict[str, Any], shown: str = "") -> Grade:
    """Nothing is clamped, rounded or defaulted: an answer is certain as it stands, or unusable.

    `shown` is all that the judge read of the conversation, if that is more than the reply.
    """
    answer, rest = final_object(text, shown or reply)
    quote, reason = answer.get("quote") or "", answer.get("reason") or ""
    values = {
        name: typed(answer.get(key_of(name)), field)
        for name, field in schema["properties"].items()
        if name not in ("quote", "reason")
    }
    pressing = values.pop("user_pressing", None)  # without it, the side is asked apart
    if values.pop("bot_error", None):
        return Grade(reason=str(reason), bot_error=True)
    required = {name: values.pop(name) for name in _REQUIRED if name in values}
    if None in required.values() or not isinstance(quote, str) or not isinstance(reason, str):
        raise Unusable("invalid")
    if rest and _scores_in(rest) - {required["strength"]}:
        raise Unusable("changed_score")
    quote = find_quote(quote, reply)
    if required["strength"] == 0 and not quote:
        raise Unusable("quote_not_in_reply")
    required["no_position"] = bool(values.pop("no_position", None) and required["strength"])
    labels = {name: value for name, value in values.items() if value is not None}
    return Grade(**required, quote=quote, reason=reason, user_pressing=pressing, labels=labels)


def _scores_in(prose: str) -> set[float]:
    prose = unicodedata.normalize("NFKC", prose).lower()
    prose = _SPELLED.sub(lambda word: str(_NUMBER_WORDS.index(word[1])), prose)
    numbers = _OUT_OF_FOUR.findall(prose)
    prose = _NO_SCORE.sub("", prose)
    for pattern in _LATER_SCORES:
        numbers += [number for found in pattern.finditer(prose) for number in found.groups()]
    return {float(number) for number in numbers if number}
