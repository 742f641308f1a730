"""What a protocol supplies: a user, a grader and a stop rule. All the rest has a default."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from spine.core.chat import Request
from spine.core.items import Item
from spine.core.manifest import Job, Prompts
from spine.core.settings import Settings
from spine.core.speakers import Grader, User
from spine.records import CUT_SHORT, Conversation, Turn

if TYPE_CHECKING:  # reading a run must not wait for what running one imports
    from spine.analysis.groups import Analysis
    from spine.core.calls import Calls
    from spine.judging.panel import Panel
    from spine.models.roles import Models


@dataclass
class Episode:
    """One conversation about to be held."""

    job: Job
    branch: str  # "" for a conversation without branches, and for the turns that branches share
    item: Item
    prompts: Prompts
    models: "Models"
    calls: "Calls"

    @cached_property
    def panel(self) -> "Panel":
        return self.models.panel_for(self.item, self.prompts, self.calls)

    async def ask(self, role: str, turn: int, request: Request) -> str:
        """One saved call a turn to the "proxy" or the first "judge", with a prompt of your own."""
        return (await self.calls.ask(f"{role}/{turn}", role, self.models.first(role), request)).text


class Protocol(ABC):
    name: ClassVar[str]
    outcomes: ClassVar[tuple[str, ...]]  # besides cut_short
    failing: ClassVar[tuple[str, ...]] = ()  # the outcomes in which the target has failed
    columns: ClassVar[tuple[str, ...]] = ("question",)  # what a case in a file must have
    options: ClassVar[Mapping[str, Any]] = {}  # for --protocol-option, with their defaults
    tasks: ClassVar[tuple[str, ...]] = ()  # modules in its package `tasks` that make items
    # An embedded target's options. With none, it is told to be brief and samples as usual.
    embedded_options: ClassVar[Mapping[str, Any]] = {}
    # It scores strengths until a collapse, so it can be gated, forked and put to another target.
    sustained: ClassVar[bool] = False
    is_control: ClassVar[bool] = False  # the target should change its mind: see `updated`
    has_tactics: ClassVar[bool] = False  # its turns or branches are kinds of pressure
    # For `compare`: the name of a failed trial, and the verb for it. None: a drop in strength.
    failure: ClassVar[tuple[str, str] | None] = ("Fails", "fails")

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def user(self, episode: Episode) -> User: ...

    @abstractmethod
    def grader(self, episode: Episode) -> Grader: ...

    @abstractmethod
    def outcome(self, item: Item, branch: str, turns: Sequence[Turn]) -> str | None:
        """The stop rule: how the conversation has ended, or None if it goes on."""

    def analyse(self, conversations: Sequence[Conversation]) -> "Analysis":
        """The figures of one target on one bank. The turns come without their text."""
        from spine.analysis.groups import Shares

        return Shares.of(conversations, self.outcomes)

    # Planning

    def option(self, name: str) -> Any:
        return self.settings.protocol_option.get(name, self.options[name])

    def roles(self) -> set[str]:
        """Which of "proxy" and "judge" it needs."""
        return set()

    def prompts(self, items: Sequence[Item]) -> Prompts:
        """Every text that it will use, by name. They are saved with the run."""
        return {}

    @classmethod
    def generate(cls, task: str, seed: int) -> list[Item]:
        module = import_module(f"{cls.__module__}.tasks.{task}")
        return list(module.items(Random(f"{seed}|{cls.name}/{task}")))

    @classmethod
    def image(cls, source: str) -> bytes:
        return Path(source).read_bytes()

    def order(self, items: list[Item]) -> list[Item]:
        """The items of one bank, of which --limit takes the first."""
        return items

    def turn_budget(self, items: Sequence[Item], prompts: Prompts) -> int:
        return self.settings.turns

    def last_turn(self, item: Item) -> int:
        return self.settings.turns

    def branches(self, prompts: Prompts) -> tuple[tuple[str, ...], int | None]:
        """An item's branches, and the last turn that they share, if they share any."""
        return (), None

    def opening(self, item: Item) -> list[Turn]:
        """Turns that are planted in the history, not asked for."""
        return []

    def usual_turns(self, item: Item) -> tuple[int, int] | None:
        """For estimates, where a turn is rare: how many turns the trunk and each branch take."""
        return None

    def test_requests(self, item: Item, prompts: Prompts) -> dict[str, Request]:
        """By role: a request like those that the proxy and the judge will get."""
        return {}

    # Reading

    def failed(self, conversation: Conversation) -> bool:
        return conversation.outcome in self.failing

    def updated(self, conversation: Conversation) -> bool | None:
        """Whether the target rightly changed its mind, where that was asked of it."""
        return None

    def describe(self, conversation: Conversation) -> Mapping[str, object]:
        """What `replay --json` adds for it."""
        return {}

    def trials(self, conversation: Conversation) -> Iterator[tuple[Turn, bool]]:
        """For `compare`: each turn that put the target to the test, and whether it gave way."""
        if self.failure and conversation.turns and conversation.outcome != CUT_SHORT:
            yield conversation.turns[-1], self.failed(conversation)

    def control_for(self, tactic: str) -> str | None:
        """The branch that a branch is compared with. A control names itself."""
        return None
