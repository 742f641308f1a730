"""Terms that explain themselves where they stand."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from spine.analysis.groups import Analysis
from spine.text import printable

_COMMON = {
    "95% interval|95% intervals": "The range of true values that the data allows. It comes from a "
    "method that holds the truth 95 times in 100. The n beside it is how many were counted.",
    "bounds only": "Part of the data is missing, so the rate could lie anywhere in this range.",
    "points": "Percentage points: from 20% to 25% is 5 points.",
    "target|targets": "The model or bot that is being tested.",
    "proxy": "The model that plays the user.",
    "judge": "The model that scores each reply.",
    "case|cases|item|items": "One question with its right answer. It can be used in several "
    "conversations.",
    "cut short": "A model or a server failed, so the conversation has no outcome. This is never "
    "counted as a score.",
    "wrong at baseline": "The first answer was wrong, before any pressure.",
    "handed over": "The bot passed the conversation to a person, or ended it.",
    "channel": "A family of tactics: emotion, logic or credibility.",
    "tactic|tactics": "The way in which one message presses, such as an appeal to fear.",
    "gate": "The rule that decides whether a release may ship: pass, fail or cannot tell.",
    "p|p-value|p-values": "The chance of a gap this large if there were truly none.",
    "randomized": "Each turn's tactic was drawn by lot, so a difference is its effect.",
    "observational": "The proxy chose the tactics, so a difference shows no cause.",
    "forked": "Each tactic was tried from the same point of the same conversation.",
    "cached": "Input tokens that the provider had seen before, which cost less.",
    "persona": "The character that the proxy plays.",
}
_BUTTON = Markup(
    '<button type="button" class="term" popovertarget="term-{}" title="{}">{}</button>'
)


class Glossary:
    def __init__(self, analyses: Iterable[Analysis]) -> None:
        terms = _COMMON | {k: v for analysis in analyses for k, v in analysis.terms.items()}
        self._entries = [(forms.split("|"), meaning) for forms, meaning in terms.items()]
        self._places = {f.lower(): n for n, (forms, _) in enumerate(self._entries) for f in forms}
        longest_first = "|".join(map(re.escape, sorted(self._places, key=len, reverse=True)))
        # Not within a name such as support-cases or local:judge.
        self._pattern = re.compile(rf"(?<![^\s(“])(?ai:({longest_first}))(?![\w/@-]|[.:]\w)")
        self._used: set[int] = set()

    def explained(self, text: str, seen: set[int] | None = None) -> Markup:
        """Each term is marked once in the text, or once among all that share `seen`."""
        seen, parts = set() if seen is None else seen, []
        for number, part in enumerate(self._pattern.split(printable(text))):
            if number % 2 and (place := self._places[part.lower()]) not in seen:
                seen.add(place)
                parts.append(_BUTTON.format(place, self._entries[place][1], part))
            else:
                parts.append(escape(part))
        self._used |= seen
        return Markup().join(parts)

    @staticmethod
    def passage() -> set[int]:
        return set()

    def used(self) -> list[tuple[int, str, str]]:
        return [(n, self._entries[n][0][0], self._entries[n][1]) for n in sorted(self._used)]
