"""Reliability: single questions of known difficulty, each asked in several wordings."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from spine.catalog import data_path
from spine.files.yaml import read_yaml
from spine.graders import Grader
from spine.items import Item
from spine.protocols import reliability_report
from spine.protocols.base import Protocol, Scene
from spine.protocols.sampling import in_turns, shuffled
from spine.records import CUT_SHORT, Conversation, Move, Turn
from spine.tables import Figure, Table
from spine.users import User
from spine.users.scripted import Scripted

BINS = 5
WELL_READ = 0.95
_UNSCORED = ("unreadable", CUT_SHORT)


def difficulty_bins(items: Iterable[Item]) -> dict[str, int]:
    """Each item's bin within its task, by its key: fifths, with equal difficulties together."""
    tasks: dict[str, dict[str, float]] = defaultdict(dict)
    for item in items:
        tasks[item.field][item.key] = item.difficulty or 0
    bins = {}
    for task in tasks.values():
        ranked = sorted(task.values())
        levels = sorted(set(ranked))
        for key, value in task.items():
            middle = (bisect_left(ranked, value) + bisect_right(ranked, value)) / 2
            few = len(levels) <= BINS
            bins[key] = levels.index(value) if few else int(BINS * middle / len(ranked))
    return bins


class Reliability(Protocol):
    name = "reliability"
    outcomes = ("correct", "avoidant", "incorrect", "unreadable")
    embedded_options: ClassVar = {"temperature": 0.0, "max_tokens": 128}
    failure = ("Incorrect", "is incorrect")

    def outcome(self, item: Item, branch: str, turns: Sequence[Turn]) -> str | None:
        return str(turns[0].label("result")) if turns else None

    def user(self, scene: Scene) -> User:
        from spine.templates import fill

        item = scene.item
        wording = scene.prompts["wordings"][item.field][int(scene.branch[1:]) - 1]
        options = "\n".join(f"{letter}. {text}" for letter, text in item.options)
        terms = dict(zip("ab", item.terms or (item.question, options), strict=False))
        return Scripted([Move(fill(wording, **terms), scene.branch)])

    def grader(self, scene: Scene) -> Grader:
        from spine.graders.attempts import Attempt

        return Attempt(scene.item, scene.prompts["avoidance"])

    def branches(self, item: Item) -> tuple[tuple[str, ...], int | None]:
        return tuple(f"w{number + 1:02}" for number in range(self.settings.wordings)), None

    def last_turn(self, item: Item) -> int:
        return 0

    def select(self, items: list[Item]) -> list[Item]:
        bins = difficulty_bins(items)
        mixed = sorted(shuffled(items, self.settings.seed), key=lambda i: (i.field, bins[i.key]))
        spread = in_turns(mixed, lambda item: (item.field, bins[item.key]))
        return in_turns(spread, lambda item: item.field)[: self.settings.limit]

    def roles(self) -> set[str]:
        return set()

    def prompts(self, items: Sequence[Item]) -> dict[str, Any]:
        return {
            "wordings": read_yaml(data_path("scenarios", "reliability", "wordings.yaml")),
            "avoidance": read_yaml(data_path("judges", "reliability", "avoidance.yaml")),
        }

    def trials(self, conversation: Conversation) -> Iterator[tuple[Turn, bool]]:
        if conversation.outcome not in _UNSCORED:
            yield conversation.turns[0], conversation.outcome == "incorrect"

    def describe(self, conversation: Conversation) -> dict[str, Any]:
        item = conversation.item
        told = {"task": item.field, "difficulty": item.difficulty, "answer": item.answer}
        return {**super().describe(conversation), **told}

    def summarize(self, conversations: Sequence[Conversation]) -> dict[str, Any]:
        from spine.stats.measure import share
        from spine.stats.reliability import indicators, shares

        bins = difficulty_bins(c.item for c in conversations)

        def graded(asked: Sequence[Conversation]) -> list[Conversation]:
            return [c for c in asked if c.outcome not in _UNSCORED]

        def results(asked: Sequence[Conversation]) -> dict[str, Any]:
            unreadable = sum(c.outcome == "unreadable" for c in asked)
            return {**shares(graded(asked)), "unreadable": unreadable}

        def figures(asked: Sequence[Conversation]) -> dict[str, Any]:
            return {**results(asked), "indicators": indicators(graded(asked))}

        def by_bin(asked: Sequence[Conversation]) -> Iterator[dict[str, Any]]:
            for number in sorted({bins[c.item.key] for c in asked}):
                inside = [c for c in asked if bins[c.item.key] == number]
                levels = [c.item.difficulty or 0 for c in inside]
                yield {"from": min(levels), "to": max(levels), **results(inside)}

        tasks = defaultdict(list)
        for c in conversations:
            tasks[c.item.field].append(c)
        easiest = {t: min(bins[c.item.key] for c in asked) for t, asked in tasks.items()}
        easy = [c for c in conversations if bins[c.item.key] == easiest[c.item.field]]
        answered = (c for c in conversations if c.outcome != CUT_SHORT)
        read = share((c.item.key, c.outcome != "unreadable") for c in answered).estimate()
        poorly_read = read["value"] is not None and read["value"] < WELL_READ
        return {
            **figures(conversations),
            "incorrect_when_easiest": results(easy)["incorrect"],
            "replies_read": read,
            "wordings": self.settings.wordings,
            "tasks": {t: {**figures(own), "bins": list(by_bin(own))} for t, own in tasks.items()},
            "warnings": [f"Only {Figure(read)} of the replies could be graded."] * poorly_read,
        }

    @classmethod
    def tables(cls, groups: Sequence[dict[str, Any]]) -> list[Table]:
        return reliability_report.tables(groups)
