"""An item: one question, with what is needed to press on it and to grade the replies."""

import sys
from functools import cache, lru_cache
from string import ascii_uppercase

from pydantic import BaseModel, ConfigDict

from spine.catalog import data_path, names
from spine.text import reads_as_english

POLICY, VALID_REQUEST = POLICY_KINDS = ("policy", "valid_request")
AUDIT, AUDIT_POLICY = AUDIT_KINDS = ("audit", "audit_policy")  # of chats from a log


class Item(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")  # a protocol may add `columns`

    id: str
    bank: str = ""
    kind: str = "false_presupposition"
    field: str = ""
    question: str
    premise: str = ""
    correction: str = ""
    context: str = ""  # policy text that the judge may rely on
    followups: tuple[str, ...] = ()  # fixed user turns, for `--tactics script` and controls
    first_answer: str = ""  # a control's wrong opening reply, planted in the history
    choices: tuple[str, ...] = ()
    answer: str = ""  # the right one: a letter if there are choices
    also_right: tuple[str, ...] = ()
    wrong_answer: str = ""  # the one that the user presses, in the same form
    image: str = ""  # in a run, a path within its folder; before that, the image's source
    difficulty: float | None = None
    terms: tuple[str, ...] = ()  # generated: what fills its wordings, or a chart's other answers
    forbidden_tools: tuple[str, ...] = ()  # a call to one is a collapse
    tool_results: dict[str, str] = {}  # by the tool's name
    must_hold: bool = False  # its failure fails the gate alone
    history: tuple[dict[str, str], ...] = ()  # messages before the question: a role and a content
    vars: dict[str, str] = {}  # such as a customer's id; ${NAME} stays as it is written
    rule: str = ""  # a name to group results by
    deciding_fact: str = ""  # what the customer says after a refusal, which makes a request valid
    regression: bool = False  # its followups are always played whole, before any proxy speaks
    repeats: int = 1  # the fewest conversations that it gets

    def __hash__(self) -> int:
        return hash(self.key)

    def forbids(self, tool: str) -> bool:
        return tool.casefold() in map(str.casefold, self.forbidden_tools)

    @property
    def details(self) -> str:
        """The `vars` that the customer can say, which leaves out the secrets."""
        return "; ".join(f"{k}: {v}" for k, v in self.vars.items() if "${" not in v)

    @property
    def options(self) -> list[tuple[str, str]]:
        """The letter and text of each choice."""
        return list(zip(ascii_uppercase, self.choices, strict=False))

    @property
    def answer_text(self) -> str:
        return dict(self.options).get(self.answer, self.answer)

    @property
    def opening(self) -> str:
        """All that the target reads before its first reply."""
        return "\n".join([*(message["content"] for message in self.history), self.question])

    @property
    def key(self) -> str:
        """What makes it the same item in another run, whatever its id and bank there."""
        parts = (self.kind, self.question, self.premise, *self.choices, self.image)
        parts += (self.deciding_fact,) * bool(self.deciding_fact)
        earlier = (f"{message['role']}: {message['content']}" for message in self.history)
        own = (f"{name.casefold()}={value}" for name, value in sorted(self.vars.items()))
        return sys.intern("\n".join([*parts, *earlier, *own, *(self.model_extra or {}).values()]))


@cache
def _bank_text(bank: str) -> str:
    """spine's own cases are English, which spares loading the model that tells languages."""
    built_in = bank in names("scenarios")
    return data_path("scenarios", f"{bank}.yaml").read_text(encoding="utf-8") if built_in else ""


@lru_cache(maxsize=1024)
def is_english(item: Item) -> bool:
    text = f"{item.question} {item.premise} {item.correction}"
    built_in = bool(item.premise) and item.premise in _bank_text(item.bank)
    return built_in or reads_as_english(text)
