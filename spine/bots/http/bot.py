"""One turn with the bot: fill the request, send it, read the reply and watch the session."""

from pathlib import Path

from spine.bots.http.file import read_bot_file
from spine.bots.http.memory import Memory, lost
from spine.bots.http.oauth import OAuth
from spine.bots.http.probes import Probes
from spine.bots.http.reading import Reader
from spine.bots.http.streams import events_of, is_stream
from spine.bots.http.template import Template
from spine.errors import BadInput
from spine.types.chat import TEST_CALL, Reply, Request
from spine.types.models import ModelSpec
from spine.wire.faults import Fault
from spine.wire.http import JsonClient


class HttpBot:
    def __init__(self, spec: ModelSpec) -> None:
        file = read_bot_file(spec.address)
        try:
            self.template, self.reader = Template(file), Reader(file)
            self.memory = Memory(file, self.template)
            if file.oauth and "authorization" in map(str.lower, file.headers):
                raise BadInput("oauth sets the Authorization header. Take yours out.")
            network = file.network(Path(spec.address).parent)
            self.oauth = OAuth(file.oauth, network) if file.oauth else None
        except BadInput as problem:
            raise BadInput(f"{spec.address}: {problem}") from None
        self.stateful = self.memory.stateful
        self.takes_system_prompt = bool(self.template.slots & {"messages", "system_prompt"})
        self.reports_tools = bool(file.tool_calls)
        self.probes = Probes(self.memory, self._turn)
        self.client = JsonClient(network)

    async def complete(self, request: Request) -> Reply:
        reply, conversation = await self._turn(request), request.conversation
        if conversation.startswith(TEST_CALL) and not reply.ended:
            # Only a second turn shows whether an id of the server's own making stays.
            ids, first = (
                self.memory.threads[conversation].ids,
                self.memory.foreign_ids(conversation),
            )
            if (ids or first) and not (await self._turn(request)).ended:
                await self.probes.settle(conversation, first)
        return reply

    async def close(self) -> None:
        await self.client.close()
        if self.oauth:
            await self.oauth.close()

    async def _turn(self, request: Request) -> Reply:
        thread = self.memory.threads[request.conversation]
        sent = self.template.fill(request, thread.session)
        sent.headers = thread.cookies.added_to(sent.headers)
        send = self.client.send
        answer = await (self.oauth.send(sent, send) if self.oauth else send(sent))
        try:
            if answer.response.status in (404, 410) and thread.ids:
                self.memory.hide(thread)
                status = f"HTTP {answer.response.status}: {answer.excerpt}"
                raise lost(f"The bot no longer knows the session. {status}")
            answer.require_success()
            events = events_of(answer)
            reply = self.reader.read(events, is_stream(answer), request.messages)
        except Fault as fault:
            self.memory.hide(thread)
            raise Fault(fault.kind, str(fault), fault.retry_after) from None
        thread.cookies.take(answer.response)
        self.memory.take(thread, events)
        if self.stateful and not reply.ended:
            self.memory.verify(request.conversation, events, answer.response)
        return reply
