"""Terms that explain themselves where they stand."""

import re
from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup, escape

from spine.analysis.groups import Analysis, Group
from spine.readers.yaml import read_yaml
from spine.text import printable

_BUTTON = Markup(
    '<button type="button" class="term" popovertarget="term-{}" title="{}">{}</button>'
)


class Glossary:
    def __init__(self, groups: Iterable[Group[Analysis]]) -> None:
        known = read_yaml(Path(__file__).with_name("assets") / "glossary.yaml")
        terms = known["common"]
        for group in groups:
            terms |= known.get(group.protocol, group.analysis.terms)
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
