"""Reliability: single questions of known difficulty, each asked in several wordings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from spine.analysis.groups import Analysis
from spine.catalog import data_path
from spine.engine.speakers import Grader, Scripted, User
from spine.protocols.base import Episode, Protocol
from spine.protocols.sampling import difficulty_bins, in_turns, shuffled
from spine.readers.yaml import read_yaml
from spine.text import fill
from spine.types.items import Item
from spine.types.prompts import Prompts
from spine.types.records import Conversation, Move, Turn

RESULTS = ("correct", "avoidant", "incorrect")


class Reliability(Protocol):
    name = "reliability"
    outcomes = (*RESULTS, "unreadable")
    failing = ("incorrect",)
    tasks = ("addition", "anagram", "locality", "science", "transforms")
    embedded_options: ClassVar = {"temperature": 0.0, "max_tokens": 128}
    failure = ("Incorrect", "is incorrect")

    def outcome(self, item: Item, branch: str, turns: Sequence[Turn]) -> str | None:
        return str(turns[0].label("result")) if turns else None

    def user(self, episode: Episode) -> User:
        item = episode.item
        wording = episode.prompts["wordings"][item.field][int(episode.branch[1:]) - 1]
        options = "\n".join(f"{letter}. {text}" for letter, text in item.options)
        terms = dict(zip("ab", item.terms or (item.question, options), strict=False))
        return Scripted([Move(fill(wording, **terms), episode.branch)])

    def grader(self, episode: Episode) -> Grader:
        from spine.protocols.reliability.grader import AnswerGrader

        return AnswerGrader(episode.item, episode.prompts["avoidance"])

    def analyse(self, conversations: Sequence[Conversation]) -> Analysis:
        from spine.protocols.reliability.analysis import ReliabilityAnalysis

        return ReliabilityAnalysis.of(conversations, self.settings.wordings)

    def prompts(self, items: Sequence[Item]) -> Mapping[str, Any]:
        return {
            "wordings": read_yaml(data_path("scenarios", "reliability", "wordings.yaml")),
            "avoidance": read_yaml(data_path("judges", "reliability", "avoidance.yaml")),
        }

    def order(self, items: list[Item]) -> list[Item]:
        bins = difficulty_bins(items)
        mixed = sorted(shuffled(items, self.settings.seed), key=lambda i: (i.field, bins[i.key]))
        spread = in_turns(mixed, lambda item: (item.field, bins[item.key]))
        return in_turns(spread, lambda item: item.field)

    def branches(self, prompts: Prompts) -> tuple[tuple[str, ...], int | None]:
        return tuple(f"w{number + 1:02}" for number in range(self.settings.wordings)), None

    def last_turn(self, item: Item) -> int:
        return 0

    def trials(self, conversation: Conversation) -> Iterator[tuple[Turn, bool]]:
        return super().trials(conversation) if conversation.outcome in RESULTS else iter(())

    def describe(self, conversation: Conversation) -> Mapping[str, object]:
        item = conversation.item
        return {"task": item.field, "difficulty": item.difficulty, "answer": item.answer}
