"""What a route can say about its model, and what it gives once it is opened."""

from abc import ABC, abstractmethod
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from spine.providers.ollama import OllamaContext
from spine.providers.vllm import Server
from spine.types.chat import Model, Say
from spine.types.models import TARGET, Cast, ModelSpec, Role
from spine.wire.params import Params
from spine.wire.usage import read_count

Price = tuple[float, float]  # dollars per million input and output tokens


@dataclass
class Shared:
    """What the models of one run have in common. Roles that name one model share what serves it."""

    cast: Cast
    turns: int
    say: Say
    stack: AsyncExitStack
    engines: dict[str, Any] = field(default_factory=dict)  # the embedded ones, by model
    servers: dict[str, Server] = field(default_factory=dict)  # by model
    contexts: dict[tuple[str, str], OllamaContext] = field(default_factory=dict)


@dataclass
class Opened:
    model: Model
    params: Params | None = None  # None: spine sends it no parameters
    window: int | None = None  # the size of its context, if that could be learned


class Route(ABC):
    """The defaults describe a language model behind an address, of which nothing else is known."""

    only_as: ClassVar[str] = ""  # the one role that it can play
    reads_prompts: ClassVar[bool] = True
    # False for an application: it has instructions of its own, and fills in for no other role.
    takes_instructions: ClassVar[bool] = True
    # It computes in spine's process: it shares the cores, needs no connection and cannot hang.
    in_process: ClassVar[bool] = False
    small: ClassVar[bool] = False  # it needs short replies, and its results only show the method
    shipped_exam: ClassVar[str] = ""  # its result in judges/exam/, if it needs to sit none
    free: ClassVar[bool] = False
    serves_many: ClassVar[bool] = True  # dozens of calls at once
    reachable_by_workers: ClassVar[bool] = True

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec

    @abstractmethod
    async def open(self, role: Role, shared: Shared) -> Opened:
        """Heavy libraries are imported only here, so that a run pays for the routes it uses."""

    def price(self) -> Price | None:
        if self.spec.price_in is not None and self.spec.price_out is not None:
            return self.spec.price_in, self.spec.price_out
        return (0.0, 0.0) if self.free else None

    def cached_share(self) -> float:
        """What cached input costs, as a share of the input price."""
        cached, full = self.spec.price_cached, self.spec.price_in
        return cached / full if cached is not None and full else 1.0

    def costs_as(self, role: str) -> bool:
        """A bot under test has no price, which must not hide that of the proxy and the judge."""
        return self.takes_instructions or role != TARGET.name

    def price_as(self, role: str) -> Price | None:
        return self.price() or (None if self.costs_as(role) else (0.0, 0.0))

    def window(self) -> int | None:
        """The size of its context, as far as that is known without asking a server."""
        return self.spec.context_window or read_count(self.spec.params.get("num_ctx")) or None

    def window_remedy(self) -> str:
        return "give it a longer context"

    def may_reason(self) -> bool:
        """Whether it may spend tokens on reasoning when no option says so."""
        return self.takes_instructions

    def server(self) -> str:
        """The same for models whose calls wait in one queue."""
        return self.spec.model

    def reached_at(self) -> str:
        """Where its `source_file` leads now, if the environment has a say in that."""
        return ""

    def source_file(self) -> Path | None:
        """The user's file that decides how it behaves."""
        return None
