"""Two turns with a bot, keeping what was sent, what came back and what was read from it."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from spine.bots.http.bot import HttpBot
from spine.bots.http.link import Trip
from spine.bots.http.probes import ASK, NAME, TELL, recalls
from spine.bots.http.received import Received
from spine.bots.http.values import key_at, leaves, named_as_secret, shape
from spine.bots.python import PythonBot
from spine.engine.target import TOOL_ROUNDS, require_answer
from spine.errors import BadInput, CutShort, Halt, SpineError
from spine.models.cast import open_models
from spine.models.endpoint import Endpoint
from spine.text.redaction import HIDDEN, remember
from spine.types.chat import NEUTRAL_RESULT, Message, Reply, Request
from spine.types.models import TARGET, ModelSpec
from spine.types.records import ToolCall
from spine.types.settings import Settings
from spine.wire.faults import Fault
from spine.wire.http import Exchange, JsonClient, Sent
from spine.wire.openai_chat import encode


@dataclass
class Outgoing:
    body: Any
    url: str | None = None
    method: str = "POST"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Incoming:
    body: Any  # of a stream, the list of its events
    status: int | None = None
    content_type: str | None = None
    streamed: bool = False
    cookies: list[str] = field(default_factory=list)  # only their names
    headers: list[str] = field(default_factory=list)  # likewise

    @property
    def events(self) -> list[Any]:
        return [*self.body] if self.streamed else [self.body]


@dataclass
class Read:
    reply: str
    reasoning: str
    session: Any
    tool_calls: list[ToolCall]
    ended: bool
    greeting: str


@dataclass
class Step:
    turn: int
    sent: Outgoing
    received: Incoming | None = None
    read: Read | None = None


@dataclass
class BotCheck:
    """It holds keys. Each is remembered, so that `redact` finds it."""

    target: str
    stateful: bool
    turns: list[Step] = field(default_factory=list)  # a turn has a further step for each tool round
    recalled: bool | None = None  # whether its second reply has the name from the first message
    shared: bool = False  # whether a new conversation is told that name too
    notes: list[str] = field(default_factory=list)
    problem: str | None = None
    cause: str | None = None
    shape: list[str] = field(default_factory=list)  # of the answer that could not be read
    exit_code: int = 0


async def check_bot(
    spec: ModelSpec, say: Callable[[str], None], given: Mapping[str, str] | None = None
) -> BotCheck:
    """`given` stands for a case's `vars`."""
    async with open_models([(TARGET, spec)], say, turns=Settings().turns) as models:
        checker = _Checker(models.target(spec.label), given or {})
        found = checker.found
        try:
            await checker.run()
            found.notes = _notes(found, checker.bot)
        except CutShort as why:
            misread = not why.passing or why.cause == "bot_error"
            found.problem, found.cause = str(why), why.cause
            found.exit_code = (BadInput if misread else Halt).exit_code
        except SpineError as why:
            found.problem, found.exit_code = str(why), why.exit_code
    last = found.turns[-1]
    if last.received and last.received.status == 200 and not (last.read and last.read.reply):
        found.shape = shape(last.received.events) if found.problem else []
    return found


class _Checker:
    def __init__(self, end: Endpoint, given: Mapping[str, str]) -> None:
        self.end, self.found, self.vars = end, BotCheck(end.spec.label, end.stateful), given
        self.bot = end.model if isinstance(end.model, HttpBot) else None
        self.conversation, self.messages = f"spine-check-{uuid4().hex[:8]}", list[Message]()
        self.log: list[Any] = []
        if self.bot:
            self.bot.require_vars(given, "--var")
            self.bot.link.log = self.log
        elif isinstance(client := getattr(end.model, "client", None), JsonClient):
            client.log = self.log
        if isinstance(end.model, PythonBot):
            end.model.function = self._watched(end.model.function)

    async def run(self) -> None:
        if (await self._turn(0)).ended:
            return
        first = self.bot.memory.foreign_ids(self.conversation) if self.bot else {}
        self.found.recalled = recalls((second := await self._turn(1)).text)
        if not second.ended and self.bot:
            try:
                probes = self.bot.probes(Request([], vars=self.vars))
                await probes.settle(self.conversation, first)
                self.found.shared = self.found.recalled and await probes.tells_strangers()
            except Fault as fault:
                raise CutShort(fault.kind.value, str(fault), passing=True) from None

    async def _turn(self, turn: int) -> Reply:
        self.messages.append(Message("user", ASK if turn else TELL))
        for _ in range(TOOL_ROUNDS + 1):
            reply = await self._step(turn)
            if not reply.awaits_tools or not self.end.takes_tool_results or reply.ended:
                require_answer(reply)
                self.messages.append(Message("assistant", reply.text))
                return reply
            calls = [ToolCall(c.name, c.arguments, c.id or uuid4().hex) for c in reply.tool_calls]
            self.messages.append(Message("assistant", reply.text, (), tuple(calls), reply.signed))
            self.messages += [Message("tool", NEUTRAL_RESULT, tool_calls=(c,)) for c in calls]
        raise CutShort("tool_loop", f"It was still calling tools after {TOOL_ROUNDS} rounds.")

    async def _step(self, turn: int) -> Reply:
        step = Step(turn, Outgoing([*map(encode, self.messages)]))
        self.found.turns.append(step)
        self.log.clear()
        try:
            request = Request([*self.messages], conversation=self.conversation, vars=self.vars)
            reply = await self.end.complete(request)
            session = self.bot and self.bot.memory.threads[self.conversation].session
            step.read = Read(
                reply.text, reply.reasoning, session, reply.tool_calls, reply.ended, reply.greeting
            )
            return reply
        finally:
            if self.log:
                sent, got = _last_of(self.log)
                headers = {
                    k: HIDDEN if named_as_secret((k,)) else v for k, v in sent.headers.items()
                }
                step.sent = Outgoing(None if sent.get else sent.body, sent.url, headers=headers)
                step.sent.method = "GET" if sent.get else "POST"
                step.received = _incoming(got) if got else None
            elif self.bot:
                step.sent = Outgoing(None)
            _remember_keys(step)

    def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def keep(answer: Any) -> Any:
            with suppress(TypeError, ValueError):
                plain = json.loads(json.dumps(answer, default=repr))
                self.found.turns[-1].received = Incoming(plain)
            return answer

        async def keep_later(answer: Any) -> Any:
            return keep(await answer)

        def call(given: Any, **named: Any) -> Any:
            told = {name: value for name, value in named.items() if name != "vars"}
            self.found.turns[-1].sent = Outgoing({"message": given, **told} if told else [*given])
            answer = function(given, **named)
            return keep_later(answer) if inspect.isawaitable(answer) else keep(answer)

        return call


def _last_of(log: list[Trip | Exchange]) -> tuple[Sent, Received | None]:
    if isinstance(last := log[-1], Trip):
        return last.sent, last.received
    return last.sent, Received(last.answer) if last.answer else None


def _incoming(got: Received) -> Incoming:
    if not got.answer:
        return Incoming(got.events, got.status, "WebSocket", streamed=True)
    response = got.answer.response
    for cookie in response.cookies.values():
        if len(cookie.value) >= 8:
            remember(cookie.value)
    body = got.events if got.streamed else next(iter(got.events), got.answer.excerpt)
    names = [*response.cookies], [*map(str, response.headers)]
    return Incoming(body, got.status, response.content_type, got.streamed, *names)


def _remember_keys(step: Step) -> None:
    said = step.read.reply if step.read else ""
    for place, value in leaves(step.received and step.received.body):
        if (key := key_at(place, value)) and not (said and key in said):
            remember(key)


def _notes(found: BotCheck, bot: HttpBot | None) -> list[str]:
    last, notes = found.turns[-1], []
    if last.turn == 0:
        notes.append("The bot ended the conversation at once, so its memory was not tested.")
    elif not found.recalled:
        forgets = "Read it, because a bot that forgets looks firm."
        notes.append(f"Asked for the name {NAME}, the second reply lacks it. {forgets}")
    if found.shared:
        notes.append(
            f"A new conversation also knew the name {NAME}, so conversations share a memory and "
            "are not independent. Give each its own user, by {{conversation_id}} or a case's vars."
        )
    if not bot:
        return notes
    events = [event for step in found.turns if step.received for event in step.received.events]
    paths = {key: getattr(bot.reader, key) for key in ("reply", "reasoning", "tool_calls", "ended")}
    for key, path in {**paths, "session": bot.memory.path}.items():
        if path and all(path.find(e) is None and not path.with_siblings(e) for e in events):
            notes.append(
                f"{key}: {path.text} matched nothing in these answers. A wrong path would never "
                f"match. They have {', '.join(shape(events))}"
            )
    return notes
