"""One turn with the bot: fill the request, send it, read the reply and watch the session."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import orjson

from spine.bots.http.file import read_bot_file
from spine.bots.http.formats import FORMATS
from spine.bots.http.formats.base import GAP, Format
from spine.bots.http.formats.catalog import entries
from spine.bots.http.link import Link
from spine.bots.http.memory import Memory, Thread, lost
from spine.bots.http.paths import AnswerPath, flat
from spine.bots.http.probes import Probes
from spine.bots.http.reading import Reader
from spine.bots.http.received import Received
from spine.bots.http.template import HISTORY, VAR, Template
from spine.bots.variables import for_the_bot, with_variables, without_secrets
from spine.errors import BadInput, CutShort
from spine.types.chat import TEST_CALL, Reply, Request
from spine.types.models import ModelSpec
from spine.wire.faults import Fault, Kind
from spine.wire.http import Sent


class HttpBot:
    def __init__(self, spec: ModelSpec) -> None:
        given = read_bot_file(spec.address)
        try:
            self.file = file = given.completed()
            self.template, self.reader = Template(file), Reader(file)
            self.opening = Template(file.open) if file.open else None
            self.greeting = AnswerPath("greeting", file.open.greeting if file.open else "")
            named = FORMATS.get(file.format, Format)
            self.memory = Memory(file, self.template, named)
            self.slots = self.template.slots | (self.opening.slots if self.opening else set())
            if "agent" in self.slots and not (file.agent or file.format):
                raise BadInput("{{agent}} needs `agent: NAME`.")
            self.link = Link(file, Path(spec.address).parent, self.reader)
        except BadInput as problem:
            raise BadInput(f"{spec.address}: {problem}") from None
        self.name, self.base = spec.address, given.base_url() if given.format else ""
        self.stateful = self.memory.stateful
        self.takes_tool_results = named.takes_tool_results or not self.stateful
        self.takes_system_prompt = bool(self.slots & {*HISTORY, "system_prompt"})
        self.reports_tools = bool(file.tool_calls or file.format) and file.format != "rasa"
        self._agent: asyncio.Task[str | None] | None = None

    def require_vars(self, given: Mapping[str, str], whose: str) -> dict[str, Any]:
        """The value for each of the file's {{vars.NAME}}, whatever its letter case."""
        filled = for_the_bot(given)
        values = {name.casefold(): value for name, value in filled.items()} | filled
        found: dict[str, Any] = {}
        for slot in filter(None, map(VAR.fullmatch, sorted(self.slots))):
            name, sends = slot[1], f"{self.name} sends {{{{{slot[0]}}}}}, and {whose} has no"
            if (value := values.get(name, values.get(name.casefold()))) is None:
                raise BadInput(f"{sends} vars.{name}.")
            if slot[2] and not re.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d+)?", value):
                raise BadInput(f"{sends} number there.")
            found[slot[0]] = orjson.loads(value) if slot[2] else value
        return found

    def probes(self, request: Request) -> Probes:
        return Probes(self.memory, lambda own: self._turn(replace(own, vars=request.vars)))

    async def complete(self, request: Request) -> Reply:
        reply, conversation = await self._turn(request), request.conversation
        if conversation.startswith(TEST_CALL) and not reply.ended:
            # Only a second turn shows whether an id of the server's own making stays.
            first = self.memory.foreign_ids(conversation)
            has_ids = self.memory.threads[conversation].ids or first
            if has_ids and not (await self._turn(request)).ended:
                await self.probes(request).settle(conversation, first)
        return reply

    async def end(self, conversation: str, *, whole: bool) -> None:
        self.memory.threads.pop(conversation, None)
        if whole and (socket := self.link.sockets.get(conversation)):
            await socket.finish()
        await self.link.end(conversation)

    async def close(self) -> None:
        await self.link.close()

    async def _turn(self, request: Request) -> Reply:
        conversation = request.conversation
        thread = self.memory.threads[conversation]
        values = await self._values(request, thread)
        send = partial(self.link.send, conversation, thread.cookies)
        try:
            if not thread.opened:
                await self._open(conversation, thread, values)
            sent = self.template.fill(values | {"session": thread.session})
            got = await thread.format.exchange(sent, send, request.messages)
            if got.answer and got.status in (404, 410) and thread.ids:
                status = f"HTTP {got.status}: {got.answer.excerpt}"
                raise lost(f"The bot no longer knows the session. {status}")
            got.require_success()
            reply = self.reader.read(got, thread.format, request.messages)
        except CutShort as why:
            self.memory.hide(thread)
            raise lost(why.detail) if why.cause == "session_lost" else why from None
        except Fault as fault:
            self.memory.hide(thread)
            raise Fault(fault.kind, str(fault), fault.retry_after) from None
        self.memory.take(thread, got, self.memory.path)
        if self.stateful and not reply.ended:
            self.memory.verify(conversation, got)
        reply.greeting, thread.greeting = thread.greeting, ""
        return without_secrets(reply, request.vars)

    async def _values(self, request: Request, thread: Thread) -> dict[str, Any]:
        system = [m for m in request.messages if m.role == "system"]
        shown = [
            m for m in request.messages if m not in system or "system_prompt" not in self.slots
        ]
        history = thread.format.history(shown) if self.slots & HISTORY else []
        return {
            **self.require_vars(request.vars, "the case"),
            "agent": await self._agent_name() if "agent" in self.slots else None,
            "conversation_id": request.conversation,
            "conversation_uuid": self.memory.as_uuid(request.conversation),
            "message": request.messages[-1].content,
            "message_id": str(uuid4()),
            "messages": history,
            "earlier": history[:-1],
            "session": None,
            "system_prompt": system[0].content if system else "",
        }

    async def _open(self, conversation: str, thread: Thread, values: Mapping[str, Any]) -> None:
        answers, first = list[Received](), None
        if self.opening and self.file.open and self.file.open.is_socket:
            first = self.opening.fill(values).body
        elif self.opening:
            answers.append(await self._opened(conversation, thread, self.opening.fill(values)))
            self.memory.take(thread, answers[0], self.memory.opening_path)
        if self.file.is_socket:
            sent = self.template.fill({**values, "session": thread.session})
            answers.append(await self.link.connect(conversation, thread.cookies, sent, first))
            self.memory.take(thread, answers[-1], self.memory.opening_path or self.memory.path)
        if self.memory.opening_path and thread.session is None:
            raise self.memory.no_session(self.memory.opening_path, answers[0])
        path = self.greeting or (self.reader.reply if self.file.is_socket else self.greeting)
        said = flat([path.with_siblings(event) for got in answers for event in got.events])
        thread.greeting, thread.opened = GAP.join(s for s in said if isinstance(s, str)), True

    async def _opened(self, conversation: str, thread: Thread, sent: Sent) -> Received:
        try:
            got = await self.link.send(conversation, thread.cookies, sent)
            if got.answer:  # it may have no body at all
                got.answer.require_success()
        except Fault as fault:
            # The bot has heard nothing yet, so even one that keeps state may be tried again.
            kind = Kind.UNREACHABLE if fault.kind is Kind.SERVER else fault.kind
            raise Fault(kind, f"On opening the session: {fault}", fault.retry_after) from None
        return got

    async def _agent_name(self) -> str | None:
        if self.file.agent:
            return with_variables(self.file.agent)
        if not self._agent or (self._agent.done() and self._agent.exception()):
            self._agent = asyncio.create_task(self._only_agent())
        return await asyncio.shield(self._agent)

    async def _only_agent(self) -> str | None:
        """The one model, app or assistant that the server lists."""
        agents, names = entries()[self.file.format].agents, list[str]()
        if agents and self.base:
            headers = {k: v for k, v in self.template.headers.items() if "{{" not in v}
            asked = Sent(self.base + agents.url, {}, headers, get=not agents.post)
            got = await self.link.send("", None, asked)
            if got.status in (401, 403):
                got.require_success()
            found = flat([*map(AnswerPath("agents", agents.names).find, got.events)])
            names = sorted({n for n in found if isinstance(n, str) and got.status == 200})
        if len(names) > 1 or (agents and agents.needed and not names):
            listed = ", ".join(names[:12]) or "none"
            raise BadInput(f"{self.name}: name the bot as `agent`. The server lists {listed}.")
        return names[0] if names else (agents and agents.usual) or None
