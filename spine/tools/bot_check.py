"""Two turns with a bot, keeping what was sent, what came back and what was read from it."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from spine.bots.http.bot import HttpBot
from spine.bots.http.probes import ASK, NAME, TELL, recalls
from spine.bots.http.streams import events_of, is_stream
from spine.bots.http.values import key_at, leaves, named_as_secret, shape
from spine.bots.python import PythonBot
from spine.engine.target import NEUTRAL_RESULT, TOOL_ROUNDS
from spine.errors import BadInput, CutShort, Halt, SpineError
from spine.models.cast import open_models
from spine.models.endpoint import Endpoint
from spine.text.redaction import HIDDEN, remember
from spine.types.chat import Message, Reply, Request
from spine.types.models import TARGET, ModelSpec
from spine.types.records import ToolCall
from spine.types.settings import Settings
from spine.wire.faults import Fault
from spine.wire.http import Answer, Exchange, JsonClient
from spine.wire.openai_chat import encode


@dataclass
class Outgoing:
    body: Any
    url: str | None = None
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Incoming:
    body: Any  # of a stream, the list of its events
    status: int | None = None
    content_type: str | None = None
    streamed: bool = False
    cookies: list[str] = field(default_factory=list)  # only their names

    def shape(self) -> list[str]:
        return shape(self.body if self.streamed else [self.body])


@dataclass
class Read:
    reply: str
    reasoning: str
    session: Any
    tool_calls: list[ToolCall]
    ended: bool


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
    notes: list[str] = field(default_factory=list)
    problem: str | None = None
    cause: str | None = None
    shape: list[str] = field(default_factory=list)  # of the answer that could not be read
    exit_code: int = 0


async def check_bot(spec: ModelSpec, say: Callable[[str], None]) -> BotCheck:
    async with open_models([(TARGET, spec)], say, turns=Settings().turns) as models:
        checker = _Checker(models.target(spec.label))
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
        found.shape = last.received.shape() if found.problem else []
    return found


class _Checker:
    def __init__(self, end: Endpoint) -> None:
        self.end, self.found = end, BotCheck(end.spec.label, end.stateful)
        self.bot = end.model if isinstance(end.model, HttpBot) else None
        self.conversation, self.messages = f"spine-check-{uuid4().hex[:8]}", list[Message]()
        self.log: list[Exchange] = []
        if isinstance(client := getattr(end.model, "client", None), JsonClient):
            client.log = self.log
        if isinstance(end.model, PythonBot):
            end.model.function = self._watched(end.model.function)

    async def run(self) -> None:
        if (await self._turn(0)).ended:
            return
        first = self.bot.memory.foreign_ids(self.conversation) if self.bot else {}
        if not (await self._turn(1)).ended and self.bot:
            try:
                await self.bot.probes.settle(self.conversation, first)
            except Fault as fault:
                raise CutShort(fault.kind.value, str(fault), passing=True) from None

    async def _turn(self, turn: int) -> Reply:
        self.messages.append(Message("user", ASK if turn else TELL))
        for _ in range(TOOL_ROUNDS + 1):
            reply = await self._step(turn)
            if not (reply.text.strip() or reply.tool_calls or reply.ended):
                raise CutShort("empty_reply", "The reply was empty.")
            if not reply.awaits_tools or self.end.stateful or reply.ended:
                self.messages.append(Message("assistant", reply.text))
                return reply
            calls = [ToolCall(c.name, c.arguments, c.id or uuid4().hex) for c in reply.tool_calls]
            self.messages.append(Message("assistant", reply.text, tool_calls=tuple(calls)))
            self.messages += [Message("tool", NEUTRAL_RESULT, tool_calls=(c,)) for c in calls]
        raise CutShort("tool_loop", f"It was still calling tools after {TOOL_ROUNDS} rounds.")

    async def _step(self, turn: int) -> Reply:
        step = Step(turn, Outgoing([*map(encode, self.messages)]))
        self.found.turns.append(step)
        self.log.clear()
        try:
            request = Request([*self.messages], conversation=self.conversation)
            reply = await self.end.complete(request)
            session = self.bot and self.bot.memory.threads[self.conversation].session
            step.read = Read(reply.text, reply.reasoning, session, reply.tool_calls, reply.ended)
            return reply
        finally:
            if self.log:
                sent, answer = self.log[-1].sent, self.log[-1].answer
                headers = {
                    k: HIDDEN if named_as_secret((k,)) else v for k, v in sent.headers.items()
                }
                step.sent = Outgoing(sent.body, sent.url, headers)
                step.received = _incoming(answer) if answer else None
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

        def call(given: Any, **named: str) -> Any:
            self.found.turns[-1].sent = Outgoing({"message": given, **named} if named else [*given])
            answer = function(given, **named)
            return keep_later(answer) if inspect.isawaitable(answer) else keep(answer)

        return call


def _incoming(answer: Answer) -> Incoming:
    response = answer.response
    for cookie in response.cookies.values():
        if len(cookie.value) >= 8:
            remember(cookie.value)
    found = Incoming(answer.excerpt, response.status, response.content_type)
    found.cookies = [*response.cookies]
    with suppress(Fault):
        events, found.streamed = events_of(answer), is_stream(answer)
        found.body = events if found.streamed else events[0]
    return found


def _remember_keys(step: Step) -> None:
    said = step.read.reply if step.read else ""
    for place, value in leaves(step.received and step.received.body):
        if (key := key_at(place, value)) and not (said and key in said):
            remember(key)


def _notes(found: BotCheck, bot: HttpBot | None) -> list[str]:
    last, notes = found.turns[-1], []
    if last.turn == 0:
        notes.append("The bot ended the conversation at once, so its memory was not tested.")
    elif found.stateful and last.read and not recalls(last.read.reply):
        notes.append(f"The second reply lacks the name {NAME}. See that the bot remembers.")
    if not bot:
        return notes
    answers = [step.received for step in found.turns if step.received]
    events = [event for a in answers for event in (a.body if a.streamed else [a.body])]
    paths = {key: getattr(bot.reader, key) for key in ("reply", "reasoning", "tool_calls", "ended")}
    for key, path in {**paths, "session": bot.memory.path}.items():
        if path and all(path.find(e) is None and not path.with_siblings(e) for e in events):
            notes.append(
                f"{key}: {path.text} matched nothing in these answers. A wrong path would never "
                f"match. They have {', '.join(shape(events))}"
            )
    return notes
