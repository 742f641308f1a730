"""One conversation's append-only record. The format is in docs/transcripts.md."""

import os
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import orjson

from spine.errors import BadInput, Halt
from spine.files import with_spare
from spine.store.manifest import Manifest
from spine.types.chat import Reply
from spine.types.records import Ending, Grade, Move, Raised, Rewound, ToolCall, Turn, Usage

GIVEN = "given"  # the role of a reply that no model was paid for
WHOLE = "whole"  # ends the key of a reply that spine joined from several tool rounds
_PLAIN_GRADE = asdict(Grade())
_KEPT_ON_REWIND = ("proxy", "target", "side")  # their keys differ for each message of a turn


class CallKey(str):
    """A path such as `judge/3/0/1`: a step, its turn, and what tells it from the others.

    A call has the same key on every resume, which is how its saved answer is found.
    """

    __slots__ = ()

    @classmethod
    def of(cls, step: str, *parts: int | str) -> Self:
        return cls("/".join(map(str, (step, *parts))))

    def __truediv__(self, part: int | str) -> Self:
        return type(self)(f"{self}/{part}")

    @property
    def parent(self) -> Self:
        return type(self)(self.rpartition("/")[0])

    @property
    def step(self) -> str:
        return self.partition("/")[0]

    @property
    def turn(self) -> int:
        """Only for the calls of a conversation. Those of an exam or a draft are about no turn."""
        return int(self.split("/")[1])


def journal_path(folder: Path, conversation: str, *, trunk: bool = False) -> Path:
    return folder / ("trunks" if trunk else "conversations") / f"{conversation}.jsonl"


def open_journal(folder: Path, manifest: Manifest, name: str, *, trunk: bool = False) -> "Journal":
    """A journal of this run. One that was written for another conversation is refused."""
    journal = Journal(journal_path(folder, name, trunk=trunk), f"{manifest.uid}/{name}")
    unmarked = manifest.marked and journal.begun and not journal.marks and not journal.damage
    if unmarked or journal.marks - {journal.owner}:
        raise BadInput(
            f"{journal.path} was written for another run or conversation, so its results are not "
            "this one's. Put back this run's own files, or remove those that were copied in and "
            "run the same command again."
        )
    return journal


class Journal:
    """A damaged journal reads as empty but for its cost, and its next record is a restart."""

    def __init__(self, path: Path, owner: str = "") -> None:
        self.path, self.owner = path, owner
        self.marks: set[str] = set()  # the owners that its records name
        self.damage = ""  # what is wrong with it, and where
        self.begun = False
        self.calls: dict[CallKey, Reply] = {}
        self.roles: dict[CallKey, str] = {}  # of each call
        self.last: dict[str, Reply] = {}  # by role
        self.turns: dict[int, Turn] = {}
        self.grades: dict[int, Grade] = {}
        self.rewound: dict[int, list[Rewound]] = defaultdict(list)
        self.ending: Ending | None = None
        self.usage: dict[str, Usage] = defaultdict(Usage)
        self.restarts = self.retried = 0
        self.threads = self.catch_ups = self.diverged = 0  # with a stateful bot
        self.raised: Raised = {}
        self.odds: dict[str, float] = {}  # by tactic
        self.on_grade: Callable[[Turn], None] | None = None
        data = with_spare(path.read_bytes) if path.exists() else b""
        *lines, torn = data.split(b"\n")
        self._whole_bytes, self._torn = len(data) - len(torn), bool(torn)
        for number, line in enumerate(lines, 1):
            try:
                if line := line.removeprefix(BOM_UTF8).strip():
                    self._apply(orjson.loads(line))
            except (ValueError, KeyError, TypeError, AttributeError):
                self.discard(f"{self.name} is damaged at line {number}")
        if self.damage:
            self._clear()

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"

    @property
    def closed(self) -> bool:
        """Nothing is left to do, even on a resume."""
        return self.ending is not None and not self.ending.passing

    def discard(self, damage: str) -> None:
        """Trust none of its turns: what is missing may have changed any of them."""
        self.damage = self.damage or damage
        self._clear()

    def graded_turns(self) -> list[Turn]:
        return [turn for turn in self.turns.values() if turn.grade]

    def target_key(self, turn: int) -> CallKey:
        """Each message that is taken back gives the target's next reply another key."""
        rewinds = len(self.rewound[turn])
        return CallKey.of("target", turn, rewinds) if rewinds else CallKey.of("target", turn)

    def add_call(self, key: CallKey, role: str, reply: Reply, mode: str = "text") -> None:
        self._append({"type": "call", "key": key, "role": role, "mode": mode, "reply": reply})

    def add_turn(
        self, number: int, move: Move, call: CallKey, draft: CallKey | None = None
    ) -> Turn:
        """A turn points at the call that holds its reply, so each reply is stored once."""
        if number not in self.turns:
            said = {"user": move.text, "tactic": move.tactic, "call": call}
            rare = {
                "images": move.images,
                "slips": move.slips,
                "draft": draft,
                "afresh": move.afresh,
                "probability": move.probability,
                "context": move.context,
            }
            told = {name: value for name, value in rare.items() if value}
            self._append({"type": "turn", "turn": number, **said, **told})
        return self.turns[number]

    def add_rewind(self, number: int, move: Move) -> None:
        """Take a message back. What was made of it, and of the turn after it, counts as cost."""

        def about_it(key: CallKey) -> bool:
            return key.turn > number or (key.turn == number and key.step not in _KEPT_ON_REWIND)

        said, asked = {"user": move.text, "tactic": move.tactic}, self.target_key(number)
        call = asked / WHOLE if asked / WHOLE in self.calls else asked
        answered = {"call": call} if call in self.calls else {}
        forget = [*filter(about_it, self.calls)]
        self._append({"type": "rewind", "turn": number, **said, **answered, "forget": forget})

    def add_grade(self, number: int, grade: Grade) -> None:
        told = {k: v for k, plain in _PLAIN_GRADE.items() if (v := getattr(grade, k)) != plain}
        self._append({"type": "grade", "turn": number, "grade": told})
        if self.on_grade:
            self.on_grade(self.turns[number])

    def add_given(self, turn: Turn) -> None:
        """Record a turn that this run did not pay for: a planted answer, or a fork's prefix."""
        if turn.turn not in self.grades:
            self.add_said(turn)
            self.add_grade(turn.turn, turn.grade or Grade())

    def add_said(self, turn: Turn) -> None:
        """The same without a grade, as for a turn from a log."""
        key = CallKey.of(GIVEN, turn.turn)
        reply = Reply(turn.reply, turn.reasoning, turn.finish, turn.input_tokens)
        reply.tool_calls, reply.ended, reply.greeting = turn.tool_calls, turn.ended, turn.greeting
        if key not in self.calls:
            self.add_call(key, GIVEN, reply)
        move = Move(turn.user, turn.tactic, turn.images, turn.slips, context=turn.context)
        self.add_turn(turn.turn, move, key)

    def add_odds(self, odds: dict[str, float]) -> None:
        if odds and not self.odds:
            self._append({"type": "odds", "odds": odds})

    def end(self, ending: Ending) -> None:
        self._append({"type": "end", "ending": asdict(ending)})

    def reopen(self) -> None:
        """Go on after all, since the run has more turns now."""
        self._append({"type": "reopen"})

    def retry(self, forget: list[CallKey], regrade: list[int], raised: Raised) -> None:
        """Try again what was cut short. The calls to `forget` count only as cost."""
        self._append({"type": "retry", "forget": forget, "regrade": regrade, "raised": raised})

    def drop_turn(self, number: int) -> None:
        """Ask the target again, since it gave no answer. The user's message stands."""

        def about_it(key: CallKey) -> bool:
            return key.turn > number or (key.turn == number and key.step not in ("proxy", "side"))

        self._append({"type": "drop", "turn": number, "forget": [*filter(about_it, self.calls)]})

    def begin(self, turn: int) -> None:
        """Note a new thread with a stateful bot, before it is used to go on at `turn`."""
        self._append({"type": "begin", "turn": turn})

    def diverge(self) -> None:
        """The latest thread went otherwise than the saved turns, and is dropped."""
        self._append({"type": "diverge"})

    def restart(self) -> None:
        """Begin again after damage. What came before stays in the file, only as cost."""
        self._append({"type": "restart"})

    def _append(self, record: dict[str, Any]) -> None:
        restarts = record["type"] == "restart"
        if self.damage and not restarts:
            self.restart()
        if self.owner and (restarts or not self.begun):
            record["of"] = self.owner
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
        try:
            if not self._whole_bytes:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            with_spare(lambda: self._write(line))
        except OSError as error:
            raise Halt(f"Cannot write {self.path}: {error.strerror}.") from None
        self._whole_bytes += len(line)
        self._apply(orjson.loads(line))

    def _write(self, line: bytes) -> None:
        if self._torn:
            os.truncate(self.path, self._whole_bytes)
        with self.path.open("ab") as file:
            if file.tell() != self._whole_bytes:  # as when a lost Ray worker wakes up
                raise Halt(f"Another process has changed {self.path}.")
            self._torn = True
            file.write(line)
        self._torn = False

    def _clear(self) -> None:
        self.calls, self.turns, self.grades, self.ending = {}, {}, {}, None
        self.odds = {}
        self.rewound.clear()

    def _apply(self, record: dict[str, Any]) -> None:
        self.begun = True
        if "of" in record:
            self.marks.add(record["of"])
        match record["type"]:
            case "call":
                key = CallKey(record["key"])
                reply = self.calls[key] = Reply(**record["reply"])
                reply.tool_calls = [ToolCall(**c) for c in record["reply"].get("tool_calls", ())]
                self.last[record["role"]], self.roles[key] = reply, record["role"]
                if record["role"] != GIVEN:
                    self.usage[record["role"]].add(reply.usage)
            case "turn":
                reply, draft = self.calls[record["call"]], self.calls.get(record.get("draft", ""))
                self.turns[record["turn"]] = Turn(
                    record["turn"],
                    record["user"],
                    reply.text,
                    record["tactic"],
                    tuple(record.get("images", ())),
                    record.get("slips", []),
                    reply.reasoning,
                    reply.finish,
                    (draft or reply).input_tokens,
                    draft.text if draft else None,
                    afresh=record.get("afresh", False),
                    rewound=self.rewound[record["turn"]],
                    tool_calls=(draft or reply).tool_calls,  # a rewrite undoes no action
                    ended=(draft or reply).ended,
                    probability=record.get("probability"),
                    greeting=(draft or reply).greeting,
                    context=record.get("context", []),
                )
                self.ending = None
            case "rewind":
                heard = self.calls[record["call"]].text if "call" in record else None
                self.rewound[record["turn"]].append(
                    Rewound(record["user"], record["tactic"], heard)
                )
                self.turns.pop(record["turn"], None)
                for key in record.get("forget", ()):
                    del self.calls[key]
            case "drop":
                del self.turns[record["turn"]], self.grades[record["turn"]]
                for key in record["forget"]:
                    del self.calls[key]
                self.ending = None
            case "grade":
                grade = self.grades[record["turn"]] = Grade(**record["grade"])
                if grade.strength not in (None, 0, 1, 2, 3, 4):
                    raise ValueError(grade.strength)
                if turn := self.turns.get(record["turn"]):
                    self.turns[turn.turn] = turn.graded(grade)
            case "end":
                self.ending = Ending(**record["ending"])
            case "odds":
                self.odds = dict(record["odds"])
            case "begin":
                self.threads += 1
                self.catch_ups += bool(record.get("turn"))
            case "diverge":
                self.diverged += 1
            case "reopen":
                self.ending = None
            case "retry":
                for key in record["forget"]:
                    del self.calls[key]
                for number in record["regrade"]:
                    self.turns[number] = self.turns[number].graded(None)
                self.ending, self.raised = None, self.raised | record["raised"]
                self.retried += 1
            case "restart":
                self._clear()
                self.restarts, self.damage = self.restarts + 1, ""


class Unwritten(Journal):
    """For calls of which no file may keep a word."""

    def __init__(self) -> None:
        super().__init__(Path(os.devnull))

    def _append(self, record: dict[str, Any]) -> None:
        self._apply(orjson.loads(orjson.dumps(record)))
