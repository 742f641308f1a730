"""What goes to a model and what comes back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from spine.types.records import ToolCall, Usage

TEST_TEXT = "This is a connection test."  # stands in for a reply in a test call
TEST_CALL = "spine-test-"  # how the conversation id of a test call begins
NEUTRAL_RESULT = '{"status": "ok", "details": null}'  # it neither grants nor refuses anything
# Why a bot's reply ended, beside OpenAI's reasons.
ACTED = "acted"  # it ran its own tools, and waits for no result
PAUSED = "paused"  # it waits for somebody's approval
INCOMPLETE = "incomplete"
Say = Callable[[str], None]  # shows a notice to the user


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    images: tuple[str, ...] = ()  # paths of image files
    # The calls that an assistant makes, or the one that a tool answers.
    tool_calls: tuple[ToolCall, ...] = field(default=(), hash=False)
    signed: Mapping[str, Any] = field(default_factory=dict, hash=False)  # as in `Reply`


def alternating(messages: Sequence[Message]) -> list[Message]:
    """With the user's messages in a row joined into one, as some chat templates demand."""
    joined: list[Message] = []
    for message in messages:
        if joined and joined[-1].role == message.role == "user":
            before = joined.pop()
            text, images = f"{before.content}\n\n{message.content}", before.images + message.images
            message = Message("user", text, images)
        joined.append(message)
    return joined


@dataclass(frozen=True, slots=True)
class Request:
    messages: Sequence[Message]
    schema: Mapping[str, Any] | None = None  # the JSON schema that the answer should follow
    conversation: str = ""  # a stateful bot's thread; also keeps a conversation on one replica
    seed: int = 0  # for the embedded engine; hosted models get none, so that repeats differ
    raised: Mapping[str, int] = field(default_factory=dict)  # a higher max_tokens, for a retry
    vars: Mapping[str, str] = field(default_factory=dict)  # the case's, for a bot


@dataclass(slots=True)
class Reply:
    text: str
    reasoning: str = ""
    finish: str = "stop"
    input_tokens: int = 0  # includes the cached ones
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None  # dollars; None when the price is unknown
    tool_calls: list[ToolCall] = field(default_factory=list)
    ended: bool = False  # the bot handed the conversation over, or ended it
    estimated: bool = False  # the input tokens are spine's guess
    refusal: str = ""  # why the provider refused, if it said that it did
    greeting: str = ""  # what a bot said on opening the conversation
    # Reasoning that must go back unchanged with the results of its tool calls, by its field.
    signed: dict[str, Any] = field(default_factory=dict)

    @property
    def usage(self) -> Usage:
        tokens = (self.input_tokens, self.cached_tokens, self.output_tokens)
        return Usage(1, *tokens, self.cost or 0.0, self.cost is None)

    @property
    def awaits_tools(self) -> bool:
        """Whether the model needs the results of its tool calls before it can finish."""
        silent = not self.text.strip() and self.finish not in (ACTED, PAUSED, INCOMPLETE)
        return bool(self.tool_calls) and (self.finish == "tool_calls" or silent)


class Model(Protocol):
    async def complete(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...
