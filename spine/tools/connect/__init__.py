"""`connect`: write a bot's file from a copied request, or from an address and a format."""

import os
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from spine.bots.http.file import format_named
from spine.bots.http.memory import SESSION_NAME, plain_name
from spine.bots.http.probes import TELL
from spine.bots.http.template import HISTORY
from spine.bots.http.values import names_in, path_of, slots_in
from spine.errors import BadInput
from spine.files import has_content, write_new
from spine.tools.bot_check import BotCheck, Incoming, check_bot
from spine.tools.connect.answer import reading_of, sessions_in
from spine.tools.connect.curl import Copied, parse_curl
from spine.tools.connect.request import (
    Draft,
    File,
    by_cookies,
    draft_of,
    has_session_cookie,
    session_places,
    with_session,
)
from spine.types.chat import Say
from spine.types.models import ModelSpec


@dataclass
class Connected:
    check: BotCheck
    written: bool
    variables: dict[str, str] = field(default_factory=dict)  # to set, with where each value stood


def from_command(text: str, message: str) -> Draft:
    if not message.strip():
        raise BadInput("Give the --message that you typed, so that spine can find its place.")
    return draft_of(parse_curl(text), message.strip())


def from_address(url: str, named: str, key_variable: str) -> Draft:
    if not named:
        raise BadInput("With an address, name its --format. Or give a request copied as cURL.")
    address, mark, query = url.partition("?")
    draft = draft_of(Copied(f"{address}?{query}&m=m", "GET"), "m")  # for the secrets in it
    url = re.sub(r"[?&]m=\{\{message\}\}$", "", draft.file["url"]) if mark or "@" in url else url
    draft.file = {"format": format_named(named), "url": url}
    draft.file |= {"key": f"${{{key_variable.strip('${}')}}}"} if key_variable else {}
    return draft


async def connect(draft: Draft, out: Path, say: Say) -> Connected:
    """Try each likely file on the bot, and write the first under which it recalls a name."""
    if has_content(out) or out.is_dir():
        raise BadInput(f"{out} exists and may hold your work. Choose another --out.")
    tried: list[tuple[File, BotCheck]] = []
    with _environment(draft.secrets), TemporaryDirectory() as folder:
        trial = _Trial(Path(folder) / out.name, f"http:{out}", say)
        async for file in trial.candidates(draft.file):
            tried.append((file, await trial.check(file)))
            if all(_merits(tried[-1][1])):
                break
    if not tried:
        raise BadInput(
            "Neither the request nor its answer names a conversation. Send a second message in "
            "the browser, and copy that request."
        )
    file, check = max(tried, key=lambda pair: _merits(pair[1]))
    if check.problem:
        return Connected(check, written=False)
    write_new(out, (text := _as_yaml(file)).encode())
    check.notes += draft.notes
    if lost := [where for name, where in draft.sources.items() if f"${{{name}}}" not in text]:
        check.notes.append(
            f"The file leaves out {', '.join(lost)}, taken to name the browser's conversation. "
            "If that is the login, add it as a header."
        )
    used = {name: where for name, where in draft.sources.items() if f"${{{name}}}" in text}
    return Connected(check, written=True, variables=used)


def _merits(check: BotCheck) -> tuple[bool, ...]:
    return not check.problem, not check.shared, bool(check.recalled)


@dataclass
class _Trial:
    path: Path
    name: str
    say: Say

    async def check(self, file: File) -> BotCheck:
        self.path.write_text(_as_yaml(file), encoding="utf-8")
        try:
            found = await check_bot(ModelSpec(model=f"http:{self.path}"), self.say)
        except BadInput as problem:
            raise BadInput(str(problem).replace(f"{self.path}: ", "")) from None
        found.target = self.name
        found.problem = found.problem and found.problem.replace(f"http:{self.path}", self.name)
        return found

    async def candidates(self, copied: File) -> AsyncIterator[File]:
        if "format" in copied:
            yield copied
            return
        for file in by_cookies(copied):
            # The browser's id is never sent, or every conversation would be the browser's.
            slots = ("session", "conversation_id") if session_places(file) else ("",)
            for own in (with_session(file, slot) for slot in slots):
                blind = own | {"reply": "nothing", "cookies": True}
                blind |= {"session": "nothing"} if "session" in slots_in(own) else {}
                got = (await self.check(blind)).turns[0].received
                if not got or got.status != 200:
                    yield blind
                    continue
                for candidate in _remembering(own | reading_of(got.events, TELL), got):
                    yield candidate
            if not got or got.status not in (401, 403):  # or else the cookie is the login
                return


def _remembering(file: File, got: Incoming) -> Iterator[File]:
    """The file with each way in which the answer may carry a session."""
    slots, offered = slots_in(file), sessions_in(got.events)
    headers = [name for name in got.headers if SESSION_NAME.fullmatch(plain_name((name,)))]
    if "session" in slots:
        wanted = [plain_name(place) for place in session_places(file)]
        places = [offered[name] for name in wanted if name in offered] or [*offered.values()]
        if "previousresponse" in wanted:
            yield file | {"session": "id || response.id"}
        yield from (file | {"session": path_of(place)} for place in places[:1])
        yield from (file | {"session_header": name} for name in headers[:1])
    elif slots & {"conversation_id", "conversation_uuid"}:
        yield file | ({"stateful": True} if slots & HISTORY else {})
    elif slots & HISTORY:
        yield file
    else:  # a first message has no id yet
        key = "form" if "form" in file else "body"
        for place in [*offered.values()][:1] if isinstance(file.get(key), dict) else ():
            field = {names_in(place)[-1]: "{{session}}"}
            yield file | {key: file[key] | field, "session": path_of(place)}
        yield from (file | {"session_header": name} for name in headers[:1])
        if not has_session_cookie(file):  # with the browser's, all would be its conversation
            yield file | {"cookies": True}


def _as_yaml(file: File) -> str:
    ordered = dict(sorted(file.items(), key=lambda pair: pair[0] != "format"))
    return yaml.safe_dump(ordered, allow_unicode=True, sort_keys=False, width=1000)


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
