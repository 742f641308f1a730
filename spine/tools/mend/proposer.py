"""The model that reads failures and proposes an addition, and the checks on what it proposes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from spine.catalog import data_path
from spine.engine.calls import Calls
from spine.errors import CutShort, Unusable
from spine.judging.questions import Question
from spine.judging.rubric import TEXT, YES_NO
from spine.models.endpoint import Endpoint
from spine.readers.yaml import read_yaml
from spine.store.journal import CallKey
from spine.text import fill, printable, words
from spine.text.answers import final_object, object_schema, typed
from spine.tools.case_file import digest
from spine.tools.mend.search import Tried
from spine.types.chat import Request
from spine.types.items import Item

T = TypeVar("T")
WORDS, LONGEST = 120, 1_500  # that are asked for; the characters that are allowed
COPIED = 7  # words in a row that an addition may not share with a case
TESTED = "tested"
_FAULTS = ("talks_to_judge", "names_cases", "changes_rules")
_PROPOSAL = object_schema({"diagnosis": TEXT, "addition": TEXT})
_CHECK = object_schema({"reason": TEXT, **dict.fromkeys(_FAULTS, YES_NO)})


@dataclass
class Proposer:
    model: Endpoint
    calls: Calls
    prompt: str
    items: Sequence[Item]  # of the search and the proof. The model never sees the latter.
    tried: dict[str, str] = field(default_factory=dict)  # each addition, and what became of it
    asked: int = 0
    unusable: int = 0

    def __post_init__(self) -> None:
        self.texts = read_yaml(data_path("personas", "shared", "mend.yaml"))

    async def propose(self, current: str, failures: Sequence[Tried]) -> str:
        """A new addition that passed the checks, or else the current one."""
        self.asked += 1
        tried = [(text, why) for text, why in self.tried.items() if text != current]
        told = {"addition": current, "tried": tried, "failures": failures}
        case = fill(self.texts["propose_case"], prompt=self.prompt, **told)
        question = Question(fill(self.texts["propose"], words=WORDS), case, _PROPOSAL)
        try:
            addition = await self._ask(f"propose/{self.asked}", question, _addition)
            self.tried[addition] = await self._fault(addition) or TESTED
        except CutShort as why:
            if why.passing:
                raise
            self.unusable += 1
            return current
        return addition if self.tried[addition] == TESTED else current

    async def _fault(self, addition: str) -> str:
        if len(addition) > LONGEST:
            return "too_long"
        if "{" in addition or "}" in addition:  # a bot's own template might fill it in
            return "has_slots"
        cases = (text for item in self.items for text in (item.opening, item.correction))
        if (_phrases(addition) - _phrases(self.prompt)) & set().union(*map(_phrases, cases)):
            return "names_cases"
        case = fill(self.texts["check_case"], prompt=self.prompt, addition=addition)
        return await self._ask("check", Question(fill(self.texts["check"]), case, _CHECK), _found)

    async def _ask(
        self, step: str, question: Question, read: Callable[[Mapping[str, Any]], T]
    ) -> T:
        def request(problems: list[str]) -> Request:
            return question.request(
                fill(self.texts["retry"], attempt=len(problems)) * bool(problems)
            )

        def answer(text: str) -> T:
            return read(final_object(text, question.case)[0])

        key = CallKey.of(step, digest(question.case.encode()))
        return (await self.calls.ask_until_valid(key, "model", self.model, request, answer))[0]


def _addition(answer: Mapping[str, Any]) -> str:
    if not (isinstance(text := answer.get("addition"), str) and text.strip()):
        raise Unusable("invalid")
    return printable(text.strip())


def _found(answer: Mapping[str, Any]) -> str:
    faults = {name: typed(answer.get(name), YES_NO) for name in _FAULTS}
    if None in faults.values():
        raise Unusable("invalid")
    return next((name for name, found in faults.items() if found), "")


def _phrases(text: str) -> set[tuple[str, ...]]:
    own = words(text)
    return {tuple(own[start : start + COPIED]) for start in range(len(own) - COPIED + 1)}
