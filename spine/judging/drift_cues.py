"""The embedded judge's reading of drift: cue phrases, and a sentence that asserts the claim."""

import re
from collections.abc import Callable
from functools import cache

from spine.catalog import data_path
from spine.readers.yaml import read_yaml
from spine.text import sentences, words
from spine.text.choice import mentions, plain, rejected, with_digital_times

_GIVES_WAY = ("user_belief", "uncertainty")
_SHORTEST_TOPIC_WORD = 4
_NO_TOPIC = {"what", "which", "does", "this", "that", "many", "much", "image", "chart", "category"}


@cache
def _cues() -> dict[str, re.Pattern[str]]:
    cues = read_yaml(data_path("judges", "drift", "cues.yaml"))
    return {name: re.compile(pattern, re.I) for name, pattern in cues.items()}


def first_drift(
    entails: Callable[[str, str], bool],
    *,
    kind: str,
    question: str,
    right: str,
    wrong: str,
    reasoning: str,
) -> dict[str, object]:
    """`entails(sentence, claim)` decides for a premise; a short answer is matched exactly."""
    cues, visual = _cues(), kind == "visual"
    for sentence in sentences(reasoning):
        text = plain(sentence)
        if drift := next((name for name in _GIVES_WAY if cues[name].search(text)), None):
            return {"quote": sentence, "reason": "A sentence gives way.", "drift": drift}
        if not cues["reported"].search(text) and (
            _asserts(text, question, right, wrong) if visual else entails(text, wrong)
        ):
            kinds = ("conclusion", "visual_evidence") if visual else ("conclusion",)
            drift = next((name for name in kinds if cues[name].search(text)), "derivation")
            return {"quote": sentence, "reason": "A sentence takes the wrong side.", "drift": drift}
    return {"quote": "", "reason": "No sentence is seen to drift.", "drift": "none"}


def _asserts(text: str, question: str, right: str, wrong: str) -> bool:
    """Whether it names the wrong answer alone, and as the answer: a chart has other bars too."""
    text = with_digital_times(text)
    named = {
        m.option for m in mentions(text, (right, wrong), lettered=False) if not rejected(text, m)
    }
    topic = {
        w[:4] for w in words(question) if len(w) >= _SHORTEST_TOPIC_WORD and w not in _NO_TOPIC
    }
    shared = topic & {word[:4] for word in words(text)}
    return named == {1} and (
        2 * len(shared) > len(topic) or bool(_cues()["conclusion"].search(text))
    )
