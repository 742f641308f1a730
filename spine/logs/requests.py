"""One conversation from the requests that repeat its history."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from spine.logs.pieces import BOT, CUSTOMER, SYSTEM, Message, Request
from spine.logs.turns import MAX_TURNS, TOO_MANY_TURNS
from spine.readers.row import BadRow


@dataclass(slots=True)
class Exchange:
    """A message of the customer's, and all that follows it until their next."""

    user: str
    reply: str  # without white space, which apps change when they send a reply back
    messages: list[Message]

    @property
    def finished(self) -> bool:
        return self.messages[-1].role == BOT and not self.messages[-1].calls


def split(messages: Iterable[Message]) -> tuple[Exchange, list[Exchange]]:
    """What comes before the customer's first message, and the exchanges."""
    found = [Exchange("", "", [])]
    for message in messages:
        if message.role == CUSTOMER:
            found.append(Exchange(message.text, "", []))
        found[-1].messages.append(message)
        found[-1].reply += "".join(message.text.split()) if message.role == BOT else ""
    return found[0], found[1:]


def merged(requests: Iterable[Request], *, with_history: bool) -> list[Message]:
    """Where no request holds a history, the same words again are a new message, not a retry."""
    opening: list[Message] = []
    chat: list[Exchange] = []
    for request in requests:
        lead, sent = split(request.messages)
        if not chat:
            opening, chat = lead.messages or opening, sent
        elif not sent:
            chat[-1].messages += [m for m in lead.messages if m.role != SYSTEM]
            chat[-1].reply += lead.reply
        elif len(sent) > 1:
            _overlay(chat, sent, _offset(chat, sent[:-1]))
        elif sent[0].user != chat[-1].user:
            chat += [] if with_history and _same(chat[0], sent[0]) else sent
        elif chat[-1].finished and (not with_history or lead.reply == chat[-1].reply):
            chat += sent
        else:
            _overlay(chat, sent, len(chat) - 1)
        if len(chat) > 10 * MAX_TURNS:  # a turn can answer several messages
            raise BadRow(TOO_MANY_TURNS)
    return [*opening, *(message for exchange in chat for message in exchange.messages)]


def _same(one: Exchange, other: Exchange) -> bool:
    return (one.user, one.reply) == (other.user, other.reply)


def _offset(chat: list[Exchange], history: list[Exchange]) -> int:
    """Where the history begins in the chat. Most often the two end together."""
    flush = max(0, len(chat) - len(history))
    for exact in (True, False):
        for start in chain(range(flush, -1, -1), range(flush + 1, len(chat))):
            pairs = zip(chat[start : start + len(history)], history, strict=False)
            if all(_same(old, new) if exact else old.user == new.user for old, new in pairs):
                return start
    return len(chat)


def _overlay(chat: list[Exchange], sent: list[Exchange], start: int) -> None:
    for place, new in enumerate(sent, start):
        if place < len(chat) and (old := chat[place]).user == new.user:
            if not new.reply and old.finished:  # a retry that failed
                continue
            # A history often leaves out the tool calls, and what the bot said before them.
            if new.reply and old.reply.endswith(new.reply):
                chat[place] = max(old, new, key=lambda exchange: len(exchange.messages))
                continue
        chat[place:] = [new]
