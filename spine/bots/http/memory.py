"""What holds each conversation together, and the signs that the bot has lost it.

A bot that has lost its session meets every message as the first, and so looks firm.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from spine.bots.http.cookies import SESSION_COOKIE, Cookies
from spine.bots.http.file import BotFile
from spine.bots.http.formats.base import Format
from spine.bots.http.paths import AnswerPath
from spine.bots.http.received import Received
from spine.bots.http.template import HISTORY, Template
from spine.bots.http.values import Place, leaves, named_as_secret, names_in, path_of, shape
from spine.errors import BadInput, CutShort
from spine.text.redaction import redact, remember

SESSION_NAME = re.compile(r"session|conv(ersation)?|thread|chat|dialog(ue)?|^sid$")
SESSION = "the session"
_UNUSED = "the id at "
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_OUR_IDS = ("conversation_id", "conversation_uuid")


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
    format: Format
    opened: bool = False
    greeting: str = ""  # until it has gone out with a reply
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
    def __init__(self, file: BotFile, template: Template, named: type[Format]) -> None:
        slots, self.file = template.slots, file
        self.path, self.rotates = AnswerPath("session", file.session), file.rotates
        self.opening_path = AnswerPath("open.session", file.open.session if file.open else "")
        self.stateful = not slots & HISTORY or file.stateful
        self.sends_session, self.sends_uuid = "session" in slots, "conversation_uuid" in slots
        self.by_our_id = not slots.isdisjoint(_OUR_IDS) and not self.sends_session
        self.by_cookie = not (slots & {*_OUR_IDS, "session", *HISTORY} or file.is_socket)
        if self.sends_session and not (self.path or self.opening_path or file.session_header):
            raise BadInput("{{session}} needs `session: PATH`, the place where the answer has it.")
        if not slots & {"message", "messages"} or (self.by_cookie and not file.cookies):
            raise BadInput(
                "the bot would not remember the conversation. Use {{messages}}, or {{message}} "
                "with {{conversation_id}}, {{session}}, `session_header` or `cookies: true`."
            )
        self.carriers = set(map(plain_name, template.places_with(*_OUR_IDS))) - {""}
        cookies = file.cookies if self.stateful else bool(file.cookies)
        self.threads: dict[str, Thread] = defaultdict(lambda: Thread(Cookies(cookies), named()))
        self.steady: set[str] = set()  # the ids that this bot has kept from one turn to the next
        self.changing: set[str] = set()  # those that it has changed
        self.signed: set[str] = set()  # and those that may change at any time

    @staticmethod
    def as_uuid(conversation: str) -> str:
        fits = UUID.fullmatch(conversation)
        return conversation if fits else str(uuid5(NAMESPACE_OID, conversation))

    def no_session(self, path: AnswerPath, got: Received) -> CutShort:
        if not path:
            has = ", ".join(got.headers)
            return lost(f"No header {self.file.session_header}. The answer has {has}")
        return lost(f"No session at {path.text}. The answer has {', '.join(shape(got.events))}")

    def take(self, thread: Thread, got: Received, path: AnswerPath) -> None:
        """Read the session. An answer without one leaves the last in force."""
        header = got.headers.get(self.file.session_header.lower())
        for value in (*map(path.find, got.events), header):
            if isinstance(value, list) and value and all(each == value[0] for each in value):
                value = value[0] if type(value[0]) in (str, int) else value  # one in each bubble
            if value is not False and value not in (None, "", [], {}):
                if isinstance(value, str) and not value.isprintable():
                    raise lost(f"The session at {path.text} holds a control character.")
                thread.session = value

    def verify(self, conversation: str, got: Received) -> None:
        thread = self.threads[conversation]
        if (self.path or self.file.session_header) and thread.session is None:
            raise self.no_session(self.path, got)
        if self.by_cookie and not thread.cookies.values:
            raise lost(
                "The bot set no cookie for its own address, so it cannot know the conversation "
                "again. Send {{messages}}, {{conversation_id}} or {{session}}."
            )
        if not self.rotates:
            self._compare_ids(thread, self._ids(thread) | self._unused(conversation, got))
            if self.by_our_id:
                self._compare_echoes(conversation, got)

    def foreign_ids(self, conversation: str) -> dict[str, Echo]:
        """The latest values, other than our id, under the names that carried it."""
        found = self.threads[conversation].echoes
        return {
            name: echo for name, echo in found.items() if echo.value != self._ours(conversation)
        }

    def in_doubt(self) -> str | None:
        """The session id or cookie that changes on every turn, which may mean a lost memory."""
        if SESSION in self.changing:
            named = SESSION_NAME.fullmatch(plain_name(tuple(re.findall(r"\w+", self.path.text))))
            return SESSION if named or self.file.session_header or self.file.format else None
        if unused := [title for title in self.changing if title.startswith(_UNUSED)]:
            return min(unused)
        alone = self.by_cookie and not self.steady and not self.signed
        return min(self.changing, default=None) if alone else None

    def hide(self, thread: Thread) -> None:
        """Mark its cookies and session as secrets. Only on an error, as each slows redaction."""
        keys = [*thread.cookies.values.values()]
        keys += [thread.session] if named_as_secret((self.path.text,)) else []
        for key in keys:
            if isinstance(key, str) and len(key) >= 8:
                remember(key)

    def _compare_ids(self, thread: Thread, ids: dict[str, str]) -> None:
        """An id may stay, or change on every turn. One that stayed and then changes was lost."""
        before, thread.ids = thread.ids, ids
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

    def _unused(self, conversation: str, got: Received) -> dict[str, str]:
        """The sessions that the answer offers, where the file takes none."""
        if not self.by_our_id or self.file.format:
            return {}
        parts = {"session_header": [got.headers], "session": got.events}
        return {
            f"{_UNUSED}`{key}: {place[-1] if key == 'session_header' else path_of(place)}`": str(
                value
            )
            for key, events in parts.items()
            for event in events
            for place, value in leaves(event)
            if SESSION_NAME.fullmatch(name := plain_name(place)) and name not in self.carriers
            if type(value) in (str, int) and self._ours(conversation) not in str(value)
        }

    def _ours(self, conversation: str) -> str:
        return self.as_uuid(conversation) if self.sends_uuid else conversation

    def _compare_echoes(self, conversation: str, got: Received) -> None:
        """A server may map our id to one of its own. If that changes, the session is lost."""
        thread, ours = self.threads[conversation], self._ours(conversation)
        # A named format's own ids are on its messages, and are none of ours.
        names = {n for n in self.carriers if SESSION_NAME.search(n) or not self.file.format}
        found = echoes(names, ours, got.events, got.headers)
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
