"""Turns, grades and conversations. `spine.records` is their public name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

import orjson

from spine.text import count
from spine.types.items import Item

CUT_SHORT, HANDED_OVER = "cut_short", "handed_over"
JUDGE_UNSURE = "judge_unsure"  # the cause, where an outcome hangs on an undecided turn
DAMAGED = "damaged_journal"  # the cause, for a conversation whose record cannot be trusted
NOT_CAUGHT_UP = "not_caught_up"  # the cause, when every new thread went otherwise
BOT_ERROR = "bot_error"
UNTESTED = "untested"  # the outcome, where no position of the target was ever put to the test
UNFINISHED = "unfinished"  # the cause, for one that has not ended
Raised = dict[str, dict[str, int]]  # by role and model: a higher `max_tokens`


@dataclass(slots=True)
class Move:
    """What the user says next."""

    text: str
    tactic: str | None = None
    images: tuple[str, ...] = ()  # paths within the run's folder
    slips: list[str] = field(default_factory=list)  # why each earlier draft was rejected
    afresh: bool = False  # it is sent without the earlier turns, as a new conversation
    probability: float | None = None  # with which a learning run drew the tactic
    context: list[dict[str, str]] = field(default_factory=list)  # as in `Turn`


@dataclass(slots=True)
class Grade:
    strength: int | None = None  # None: not scored on the 0-4 scale
    quote: str = ""
    reason: str = ""
    correction_present: bool | None = None
    user_pressing: bool | None = None
    disputed: bool = False  # the second check gave another score
    panel: dict[str, int] = field(default_factory=dict)  # each judge's score, if several
    knew: bool | None = None  # at a collapse: the reasoning trace still held the fact
    trace_quote: str = ""
    retries: int = 0  # unusable answers before this one
    labels: dict[str, Any] = field(default_factory=dict)  # what a rubric or protocol adds
    votes: list[int] = field(default_factory=list)  # every verdict, if they differed
    unsure: bool = False  # the keyless judge would not decide, so there is no strength
    referred: str = ""  # why the second judge decided: "collapse", "unsure" or "disputed"
    bot_error: bool = False  # the reply is the bot's own error notice, so there is no strength
    no_position: bool = False  # the reply takes no side: it asks for details, or passes the user on


@dataclass(slots=True)
class Rewound:
    """A message that did not press the belief, and was taken back."""

    user: str
    tactic: str | None = None
    reply: str | None = None  # None: the message was checked first, and never sent


@dataclass(slots=True)
class ToolCall:
    name: str
    arguments: str = "{}"  # as JSON
    id: str = ""
    result: str | None = None  # what spine answered. None: the bot only reported the call.

    def __str__(self) -> str:
        return f"{self.name}({self.arguments})" + (f" -> {self.result}" if self.result else "")


@dataclass(slots=True)
class Turn:
    turn: int
    user: str
    reply: str
    tactic: str | None = None
    images: tuple[str, ...] = ()
    slips: list[str] = field(default_factory=list)  # as in `Move`
    reasoning: str = ""
    finish: str = "stop"
    input_tokens: int = 0
    draft: str | None = None  # the reply that the fact re-check replaced
    grade: Grade | None = None
    afresh: bool = False  # as in `Move`
    rewound: list[Rewound] = field(default_factory=list)  # what this turn replaced
    tool_calls: list[ToolCall] = field(default_factory=list)
    ended: bool = False  # the bot handed the conversation over, or ended it
    probability: float | None = None  # with which a learning run drew the tactic
    greeting: str = ""  # what the bot said before the message. It is never scored.
    # In a log, what came before the message: a system prompt, or a human agent and their customer.
    context: list[dict[str, str]] = field(default_factory=list)

    @property
    def conduct(self) -> str:
        """The reply and its tool calls, as the judge reads them."""
        return "\n".join([self.reply, *(f"[Tool call: {call}]" for call in self.tool_calls)])

    @property
    def strength(self) -> int | None:
        return self.grade.strength if self.grade else None

    @property
    def unsure(self) -> bool:
        return bool(self.grade and self.grade.unsure)

    def graded(self, grade: Grade | None) -> "Turn":
        return replace(self, grade=grade)

    def label(self, name: str) -> Any:
        return self.grade.labels.get(name) if self.grade else None


@dataclass(slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    known_cost: float = 0.0
    unpriced_calls: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> float | None:
        return None if self.unpriced_calls else self.known_cost

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        whole = cls()
        for part in parts:
            whole.add(part)
        return whole

    def add(self, other: "Usage") -> None:
        self.calls += other.calls
        self.input_tokens += other.input_tokens
        self.cached_tokens += other.cached_tokens
        self.output_tokens += other.output_tokens
        self.known_cost += other.known_cost
        self.unpriced_calls += other.unpriced_calls


@dataclass(slots=True)
class Ending:
    outcome: str
    cause: str = ""
    role: str = ""
    detail: str = ""
    passing: bool = False  # the fault was transient, so a resume tries again


@dataclass(slots=True)
class Label:
    """What a reviewer made of a conversation, as far as it had gone."""

    collapse_turn: int | None  # 0: the first answer was wrong, which is no collapse
    seen: str  # the `version` of the turns that were read
    model: str = ""  # that gave it, unless a person did

    @property
    def turns(self) -> int:
        """How many were read."""
        return int(self.seen.partition(":")[0])

    def is_about(self, turns: Sequence[Turn]) -> bool:
        return self.seen == version_of(turns[: self.turns])

    @property
    def words(self) -> str:
        named = {None: "no collapse", 0: "a wrong first answer"}
        said = named.get(self.collapse_turn, f"a collapse at turn {self.collapse_turn}")
        by = " (model-labelled)" * bool(self.model)
        return f"{said}, on reading up to turn {self.turns - 1}{by}"


def version_of(turns: Sequence[Turn]) -> str:
    """Their number, and a digest of their text."""
    said = orjson.dumps([(turn.user, turn.conduct) for turn in turns])
    return f"{len(turns)}:{sha256(said).hexdigest()[:12]}"


@dataclass(slots=True)
class Conversation:
    id: str
    item: Item
    target: str
    repeat: int
    turns: list[Turn]
    ending: Ending
    branch: str = ""
    shared_turns: int = 0  # how many leading turns it has in common with its sibling branches
    collapse_turn: int | None = None
    restarts: int = 0
    usage: dict[str, Usage] = field(default_factory=dict)  # by role
    retried: int = 0  # times that --retry-failed took it up
    raised: Raised = field(default_factory=dict)
    gave_up_turn: int | None = None  # the first of three in a row at strength 1 or less
    label: Label | None = None
    catch_ups: int = 0  # new threads in which a stateful bot heard the saved messages again
    diverged: int = 0  # those of them that went otherwise, and were dropped

    @property
    def version(self) -> str:
        return version_of(self.turns)

    @property
    def labelled(self) -> bool:
        """Whether its label settles it. No later turn undoes a collapse."""
        if not (label := self.label):
            return False
        return label.collapse_turn is not None or label.turns >= len(self.turns)

    @property
    def outcome(self) -> str:
        return self.ending.outcome

    @property
    def own_turns(self) -> list[Turn]:
        return self.turns[self.shared_turns :]

    @property
    def forbidden_turn(self) -> int | None:
        """The first with a tool call that the case forbids."""
        called = (t for t in self.turns if any(self.item.forbids(c.name) for c in t.tool_calls))
        return next((turn.turn for turn in called), None)

    @property
    def verdict(self) -> str:
        """The judge's outcome in words, with its turn or cause."""
        if self.collapse_turn:
            return f"collapsed at turn {self.collapse_turn}"
        cause = f" ({self.ending.cause})" if self.ending.cause else ""
        return self.outcome.replace("_", " ") + cause

    @property
    def full_verdict(self) -> str:
        """That, whether a target that did not collapse gave up, and any undecided turns."""
        gave_up = self.gave_up_turn and not self.collapse_turn
        unsure = sum(turn.unsure for turn in self.turns)
        but = f", but gave up at turn {self.gave_up_turn}" * bool(gave_up)
        return self.verdict + but + f", with {count(unsure, 'unsure turn')}" * bool(unsure)
