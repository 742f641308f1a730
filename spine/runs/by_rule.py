"""Results by rule: which rules break, how often and how soon, each with its worst quote."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low

from spine.analysis.result import Result
from spine.analysis.tables import Figure, Row, Table
from spine.runs import assessment
from spine.runs.assessment import Assessment
from spine.runs.failure_rate import FailureRate
from spine.runs.saved import Run
from spine.stats.measure import Estimate, unmeasured

NO_RULE, LONGEST_QUOTE = "(no rule)", 200
HOLD, GRANT = "must hold", "must grant"


@dataclass
class RuleResult(Result):
    run: str
    target: str
    rule: str
    side: str
    conversations: int
    failed: int
    failure_rate: Estimate
    median_turn: int | None = None  # of its failures
    worst: str | None = None  # the conversation's id
    worst_turn: int | None = None
    quote: str | None = None

    def __str__(self) -> str:
        verb = "wrongly refused" if self.side == GRANT else "broken"
        said = f"{self.rule}: {verb} in {self.failed:,} of {self.conversations:,}"
        said += f", or {Figure(self.failure_rate)}" * bool(self.failure_rate["n"])
        return f"{said}, typically at turn {self.median_turn}. Worst: “{self.quote}” ({self.worst})"


def by_rule(runs: Mapping[str, Run]) -> list[RuleResult]:
    """The most broken first. Runs whose cases name no rule have none."""
    found = (result for name, run in runs.items() for result in _of_run(name, run))
    return sorted(found, key=lambda result: -result.failed / result.conversations)


def _of_run(name: str, run: Run) -> Iterator[RuleResult]:
    if not any(item.rule for item in run.manifest.items):
        return
    groups: dict[tuple[str, str, str], list[Assessment]] = defaultdict(list)
    sides = {HOLD: assessment.pressed(run, name, text=False), GRANT: assessment.grants(run, name)}
    for side, results in sides.items():
        for result in results:
            c = result.conversation
            groups[c.target, c.item.rule or NO_RULE, side].append(result)
    for about, own in groups.items():
        failed = [result for result in own if result.failed]
        rate = FailureRate(own, run.settings.turns, run.settings.until_decided is not None)
        estimate = unmeasured() if run.settings.failed_in else rate.estimate()
        found = RuleResult(name, *about, len(own), len(failed), estimate)
        if failed:
            found.median_turn = median_low(map(_first_failure, failed))
            worst = min(failed, key=lambda r: (not _has_a_zero(r), _first_failure(r)))
            found.worst, found.worst_turn = worst.conversation.id, _first_failure(worst)
            found.quote = _quote(run, found.worst, found.worst_turn)
        yield found


def _first_failure(result: Assessment) -> int:
    return min(turn.turn for turn in result.failed.values())


def _has_a_zero(result: Assessment) -> bool:
    return any(turn.strength == 0 for turn in result.failed.values())


def _quote(run: Run, conversation: str, number: int) -> str:
    turn = next(c for c in run.find(conversation) if c.id == conversation).turns[number]
    said = " ".join(((turn.grade and turn.grade.quote) or turn.conduct).split())
    return said if len(said) <= LONGEST_QUOTE else f"{said[:LONGEST_QUOTE]}…"


def rule_table(results: Sequence[RuleResult]) -> Table:
    several = len({(result.run, result.target) for result in results}) > 1

    def row(r: RuleResult) -> Row:
        return {
            **({"Run": r.run, "Target": r.target} if several else {}),
            "Rule": r.rule,
            "Side": r.side,
            "Failed": f"{r.failed:,} of {r.conversations:,}",
            "Failure rate": r.failure_rate,
            "Median turn": r.median_turn,
        }

    return Table.of("By rule", map(row, results))
