"""What holds each conversation together, and the signs that the bot has lost it.

A bot that has lost its session meets every message as the first, and so looks firm.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from aiohttp import ClientResponse

from spine.bots.http.cookies import SESSION_COOKIE, Cookies
from spine.bots.http.file import BotFile
from spine.bots.http.paths import AnswerPath
from spine.bots.http.template import Template
from spine.bots.http.values import Place, leaves, named_as_secret, names_in, path_of, shape
from spine.errors import BadInput, CutShort
from spine.text.redaction import redact, remember

SESSION_NAME = re.compile(r"session|conv(ersation)?|thread|chat|dialog(ue)?|^sid$")
SESSION = "the session"


@dataclass(frozen=True)
class Echo:
    """What an answer has under a name that carried {{conversation_id}}."""

    value: str
    path: str  # where the answer has it
    of_session: bool  # False for `id` or `sender`, which may name the reply instead


def plain_name(place: Place) -> str:
    """One name for session_id, sessionId, X-Session-Id and session.id."""
    *_, parent, name = ["", "", *(re.sub(r"^x-|[\W_]", "", n.lower()) for n in names_in(place))]
    name = parent if name == "id" and SESSION_NAME.search(parent) else name
    return name.removesuffix("id") if len(name) > 3 else name


def echoes(
    names: Iterable[str], ours: str, events: Sequence[Any], headers: Mapping[str, str]
) -> dict[str, Echo]:
    """By name. Wherever one of its values holds our own id, that is the value."""
    found: dict[str, Echo] = {}
    for part in [*events, {str(name): value for name, value in headers.items()}]:
        for place, value in leaves(part):
            if type(value) in (str, int) and value != "" and (name := plain_name(place)) in names:
                mine = ours.lower() in str(value).lower()
                if mine or name not in found:
                    of_session = bool(SESSION_NAME.search(name))
                    found[name] = Echo(ours if mine else str(value), path_of(place), of_session)
    return found


@dataclass
class Thread:
    cookies: Cookies
    session: Any = None
    ids: dict[str, str] = field(default_factory=dict)  # those that the server made, by title
    echoes: dict[str, Echo] = field(default_factory=dict)


def lost(detail: str) -> CutShort:
    return CutShort("session_lost", redact(detail)[:800])


def replaced(echo: Echo) -> CutShort:
    return lost(
        f"The bot replaced the id that it was given, at {echo.path}, so it meets each message as "
        f"the first. In its file, write `session: {echo.path}`, and send {{{{session}}}} in place "
        "of {{conversation_id}}."
    )


class Memory:
    def __init__(self, file: BotFile, template: Template) -> None:
        slots = template.slots
        self.path, self.rotates = AnswerPath("session", file.session), file.rotates
        self.stateful, self.sends_session = "messages" not in slots, "session" in slots
        self.by_our_id = "conversation_id" in slots and not self.sends_session
        self.by_cookie = not slots & {"conversation_id", "session"}
        if self.sends_session and not self.path:
            raise BadInput("{{session}} needs `session: PATH`, the place where the answer has it.")
        if self.stateful and ("message" not in slots or (self.by_cookie and not file.cookies)):
            raise BadInput(
                "the bot would not remember the conversation. Use {{messages}}, or {{message}} "
                "with {{conversation_id}}, {{session}} or `cookies: true`."
            )
        self.carriers = set(map(plain_name, template.places_with("conversation_id"))) - {""}
        cookies = file.cookies if self.stateful else bool(file.cookies)
        self.threads: dict[str, Thread] = defaultdict(lambda: Thread(Cookies(cookies)))
        self.steady: set[str] = set()  # the ids that this bot has kept from one turn to the next
        self.changing: set[str] = set()  # those that it has changed
        self.signed: set[str] = set()  # and those that may change at any time

    def take(self, thread: Thread, events: Sequence[Any]) -> None:
        """Read the session. An answer without one leaves the last in force."""
        for value in map(self.path.find, events):
            if isinstance(value, list) and value and all(each == value[0] for each in value):
                value = value[0] if type(value[0]) in (str, int) else value  # one in each bubble
            if value is not False and value not in (None, "", [], {}):
                if isinstance(value, str) and not value.isprintable():
                    raise lost(f"The session at {self.path.text} holds a control character.")
                thread.session = value

    def verify(self, conversation: str, events: Sequence[Any], response: ClientResponse) -> None:
        thread = self.threads[conversation]
        if self.path and thread.session is None:
            has = ", ".join(shape(events))
            raise lost(f"No session at {self.path.text}. The answer has {has}")
        if self.by_cookie and not thread.cookies.values:
            raise lost(
                "The bot set no cookie for its own address, so it cannot know the conversation "
                "again. Send {{messages}}, {{conversation_id}} or {{session}}."
            )
        if not self.rotates:
            self._compare_ids(thread)
            if self.by_our_id:
                self._compare_echoes(conversation, events, response)

    def foreign_ids(self, conversation: str) -> dict[str, Echo]:
        """The latest values, other than our id, under the names that carried it."""
        found = self.threads[conversation].echoes
        return {name: echo for name, echo in found.items() if echo.value != conversation}

    def in_doubt(self) -> str | None:
        """The session id or cookie that changes on every turn, which may mean a lost memory."""
        if SESSION in self.changing:
            named = SESSION_NAME.fullmatch(plain_name(tuple(re.findall(r"\w+", self.path.text))))
            return SESSION if named else None
        alone = self.by_cookie and not self.steady and not self.signed
        return min(self.changing, default=None) if alone else None

    def hide(self, thread: Thread) -> None:
        """Mark its cookies and session as secrets. Only on an error, as each slows redaction."""
        keys = [*thread.cookies.values.values()]
        keys += [thread.session] if named_as_secret((self.path.text,)) else []
        for key in keys:
            if isinstance(key, str) and len(key) >= 8:
                remember(key)

    def _compare_ids(self, thread: Thread) -> None:
        """An id may stay, or change on every turn. One that stayed and then changes was lost."""
        before, thread.ids = thread.ids, self._ids(thread)
        for title in before.keys() & thread.ids.keys():
            if before[title] == thread.ids[title]:
                self.steady.add(title)
            elif _is_signed(before[title]):
                self.signed.add(title)
            elif title in self.steady:
                raise lost(
                    f"The bot replaced {title}, which it otherwise keeps from turn to turn. "
                    "If it renews that and still remembers, write `rotates: true` in its file."
                )
            else:
                self.changing.add(title)

    def _ids(self, thread: Thread) -> dict[str, str]:
        cookies = thread.cookies.values
        ids = {
            f"the cookie {name}": value
            for name, value in cookies.items()
            if SESSION_COOKIE.search(name) or (self.by_cookie and len(cookies) == 1)
        }
        if type(thread.session) in (str, int) and not self.by_our_id:
            ids[SESSION] = str(thread.session)
        return ids

    def _compare_echoes(self, ours: str, events: Sequence[Any], response: ClientResponse) -> None:
        """A server may map our id to one of its own. If that changes, the session is lost."""
        thread = self.threads[ours]
        found = echoes(self.carriers, ours, events, response.headers)
        if self.path:
            found["session"] = Echo(str(thread.session), self.path.text, of_session=True)
        for name, echo in found.items():
            before = thread.echoes.get(name, echo)
            if echo.value not in (before.value, ours) and (echo.of_session or before.value == ours):
                raise replaced(echo)
        thread.echoes |= found


def _is_signed(value: str) -> bool:
    """A signed token holds state or a time, and changes whenever that does."""
    return value.count(".") >= 2 or len(value) > 128
