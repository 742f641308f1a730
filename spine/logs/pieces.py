"""What a row of a log can hold, whatever its shape."""

from dataclasses import dataclass, field

from spine.types.records import ToolCall

CUSTOMER, BOT, AGENT, SYSTEM, TOOL = "user", "assistant", "agent", "system", "tool"


@dataclass(slots=True)
class Message:
    role: str
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    answers: str = ""  # for a tool's result: the id of the call, or else the tool's name


@dataclass(slots=True)
class Whole:
    """A chat from its beginning to its end."""

    chat: str
    messages: list[Message]


@dataclass(slots=True)
class Request:
    """One call to the bot: what it was sent, followed by its answer."""

    chat: str
    messages: list[Message]
    time: float | None = None
    customer: str = ""


@dataclass(slots=True)
class Span:
    """A step of a trace. It may hold nothing but its parent, or the id of the chat."""

    trace: str
    id: str
    parent: str | None
    request: Request
    partial: bool = False  # one message of a call, whose others are in other rows


@dataclass(slots=True)
class Line:
    """A row of a table. What some roles and dates mean depends on the other rows."""

    chat: str
    messages: list[Message]
    day_first: float | None = None
    month_first: float | None = None
    unnamed: bool = False  # `chat` is only the name of the file
    export: int = 0  # rows of different exports may be copies of each other


Piece = Whole | Request | Span | Line
