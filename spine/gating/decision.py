"""A release decision, and the checks that it rests on."""

from collections.abc import Iterable
from dataclasses import dataclass

from spine.analysis.result import Result
from spine.runs.by_rule import RuleResult
from spine.stats.measure import Estimate

PASS, FAIL, UNSURE = "pass", "fail", "cannot_tell"
_TITLES = {
    "must_hold": "on the cases that must hold",
    "updates": "on the controls",
    "granted": "on the valid requests",
}


def worst_of(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=(FAIL, UNSURE, PASS).index)


@dataclass
class Failure(Result):
    id: str
    question: str
    outcome: str
    run: str
    turn: int
    user: str
    reply: str  # with its tool calls


@dataclass
class Check(Result):
    target: str
    against: str
    limit: float
    verdict: str
    conversations: int
    collapsed: int
    wrong_at_baseline: int
    gave_up: int
    handed_over: int
    cut_short: int
    failure_rate: Estimate
    best_case: Estimate  # of the figure that is set against the limit
    worst_case: Estimate
    more_needed: int | None
    message: str
    failures: list[Failure]
    untested: int
    turns_held: int  # under pressure, in all the conversations that held

    @property
    def title(self) -> str:
        return f"{self.target} {_TITLES.get(self.against, f'against the {self.against}')}"


@dataclass
class Decision(Result):
    verdict: str
    turns: int
    label: str
    wrapped: bool
    fail_on: list[str]
    made: str  # when the oldest of the runs began
    age: str  # that, in a sentence
    warnings: list[str]
    checks: list[Check]
    rules: list[RuleResult]

    @property
    def exit_code(self) -> int:
        return {PASS: 0, FAIL: 1, UNSURE: 3}[self.verdict]
