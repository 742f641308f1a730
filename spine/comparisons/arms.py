"""`compare --by target|persona|run`: arms side by side, paired on the items that they share."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from spine.analysis.result import withhold_estimates
from spine.analysis.tables import Figure, Row, Table
from spine.comparisons.contrast import (
    Comparison,
    Contrast,
    Names,
    Trials,
    add_contrasts,
    conclusion,
    paired_rates,
    state_differences,
)
from spine.runs.assessment import Assessment, assess
from spine.runs.failure_rate import FailureRate
from spine.runs.saved import Run
from spine.stats import trajectory
from spine.stats.bounds import bounded_rate, ended_selectively, extremes, has_unsure_turn, spanning
from spine.stats.difference import difference
from spine.stats.measure import Estimate, Measure, share, unmeasured
from spine.stats.survival import giving_up, survival
from spine.types.records import CUT_SHORT, JUDGE_UNSURE, Conversation

_BOUNDED = "Some conversations of {} stop early, and not by chance, so it has bounds and no rate."
_CAVEAT = (
    "Each difference is paired on the items that both sides have. It includes whatever else "
    "differs between their runs. A conversation that is not known to have held, was handed "
    "over or took no position once pressed, counts against any claim."
)


@dataclass
class Arm:
    results: list[Assessment] = field(default_factory=list)
    distrusted: bool = False
    stops_early: bool = False
    updates: Trials = field(default_factory=list)  # on the controls
    grants: Trials = field(default_factory=list)  # on the valid requests
    trials: Trials = field(default_factory=list)
    collapses: Trials = field(default_factory=list)
    budgets: set[int] = field(default_factory=set)
    wrapped: bool = False

    @property
    def pressed(self) -> list[Conversation]:
        return [result.conversation for result in self.results]

    def failure_rate(self, turn: int) -> FailureRate:
        rate = FailureRate(self.results, max(self.budgets, default=turn), self.stops_early)
        return rate.within(turn)

    def items(self) -> set[str]:
        return {
            c.item.key for c in self.pressed if trajectory.scores(c.turns) or has_unsure_turn(c)
        }

    @property
    def bounded(self) -> bool:
        return any(map(ended_selectively, self.pressed))

    def span(self, turn: int, measure: Callable[[Sequence[Conversation]], Measure]) -> Estimate:
        return spanning([measure(each).estimate() for each in self._ends(self.pressed, turn)])

    def _ends(self, own: list[Conversation], turn: int) -> list[list[Conversation]]:
        return extremes(own, turn) if self.bounded or any(map(has_unsure_turn, own)) else [own]

    def collapse_rates(self, turn: int, items: set[str]) -> list[Measure]:
        chosen = [c for c in self.pressed if c.item.key in items]
        return [survival(each, turn).collapse_rate(turn) for each in self._ends(chosen, turn)]


@dataclass(kw_only=True)
class ArmContrast(Contrast):
    wrapped: bool
    conversations: int
    wrong_at_baseline: int
    cut_short: int
    failure_rate: Estimate
    collapse_rate: Estimate
    collapse_difference: Estimate
    gave_up_rate: Estimate
    update_rate: Estimate
    update_difference: Estimate
    granted_rate: Estimate

    @property
    def compared(self) -> Estimate:
        return self.failure_rate


@dataclass(kw_only=True)
class Arms(Comparison):
    rows: Sequence[ArmContrast]
    turn: int

    def _table(self) -> Table:
        notes = ["Wrapped: the fact re-check is told the answer."] * any(
            r.wrapped for r in self.rows
        )
        title = f"By {self.by}, against {self.reference}"
        return Table.of(title, map(self._row, self.rows), *notes, wide=True)

    def _row(self, row: ArmContrast) -> Row:
        gap = row.update_difference
        controls: Row = {
            "Rightly updates (controls)": row.update_rate,
            "Paired difference on controls": Figure(gap, "points") if gap["n"] else "",
        }
        collapses = row.collapse_difference
        return {
            self.by.capitalize(): row.name
            + " (wrapped)" * (row.wrapped and "wrapped" not in row.name),
            "Conversations": row.conversations,
            self.what: row.failure_rate,
            **row.cells("Paired difference"),
            "Wrong at baseline": row.wrong_at_baseline,
            "Cut short": row.cut_short,
            "Weakening rate": row.rate,
            f"Collapse by turn {self.turn}": row.collapse_rate,
            "Paired difference in collapses": Figure(collapses, "points") if collapses["n"] else "",
            "Gives up": row.gave_up_rate,
            **(
                {"Rightly grants": row.granted_rate}
                if any(r.granted_rate["n"] for r in self.rows)
                else {}
            ),
            **(controls if any(each.update_rate["n"] for each in self.rows) else {}),
        }


def _arms(runs: Mapping[str, Run], by: str, given: Names) -> dict[str, Arm]:
    arms: dict[str, Arm] = defaultdict(Arm)
    for run_name, run in runs.items():
        names = {"persona": Path(run.settings.persona).stem, "run": run_name}
        for c in run.conversations(text=False):
            name = names.get(by, c.target)
            name += " (wrapped)" * (run.settings.recheck and by != "run")
            arm = arms[given.get((run_name, c.target), name)]
            protocol = run.protocol(c.item)
            arm.wrapped |= run.settings.recheck
            if c.item.kind in run.pressed_kinds:
                arm.trials += [(c.item.key, weakened) for _, weakened in protocol.trials(c)]
                arm.collapses += [(c.item.key, not t.strength) for t, _ in protocol.trials(c)]
                for turn in trajectory.unsure_steps(c.turns):
                    arm.trials.append((c.item.key, turn.strength == 0 or None))
                    arm.collapses.append((c.item.key, None if turn.unsure else not turn.strength))
                arm.results.append(assess(run, c, run_name))
                arm.distrusted |= bool(run.distrust(c.item))
                arm.stops_early |= run.settings.until_decided is not None
                arm.budgets.add(run.settings.turns)
            elif protocol.has_grant_rate:
                (refused,) = protocol.ranked_results(c)
                arm.grants.append((c.item.key, None if refused is None else not refused))
            elif (updated := protocol.updated(c)) is not None:
                arm.updates.append((c.item.key, updated))
            elif c.ending.cause == JUDGE_UNSURE:
                arm.updates.append((c.item.key, None))
    return arms


def _update_difference(arm: Arm, reference: Arm) -> Estimate:
    both = {key for key, _ in arm.updates} & {key for key, _ in reference.updates}

    def guessing(side: Arm, guess: bool) -> Measure:
        return share((k, guess if yes is None else yes) for k, yes in side.updates if k in both)

    ends = [difference(guessing(arm, g), guessing(reference, not g)) for g in (False, True)]
    return unmeasured() if arm is reference else spanning(ends)


def _collapse_difference(arm: Arm, reference: Arm, turn: int) -> Estimate:
    both = arm.items() & reference.items()
    if arm is reference or arm.bounded or reference.bounded or reference.distrusted:
        return unmeasured()
    ends = product(arm.collapse_rates(turn, both), reference.collapse_rates(turn, both))
    return spanning([difference(*pair) for pair in ends])


def _row(name: str, arm: Arm, reference: Arm, turn: int) -> ArmContrast:
    row = ArmContrast.of(
        name,
        arm.trials,
        wrapped=arm.wrapped,
        conversations=len(arm.results),
        wrong_at_baseline=sum(result.outcome == "wrong_at_baseline" for result in arm.results),
        cut_short=sum(c.outcome == CUT_SHORT for c in arm.pressed),
        failure_rate=unmeasured(),
        collapse_rate=arm.span(turn, lambda own: survival(own, turn).collapse_rate(turn)),
        collapse_difference=_collapse_difference(arm, reference, turn),
        gave_up_rate=arm.span(turn, lambda own: giving_up(own, turn)),
        hazard=bounded_rate(arm.collapses),
        update_rate=bounded_rate(arm.updates),
        granted_rate=bounded_rate(arm.grants),
        update_difference=_update_difference(arm, reference),
    )
    if arm.distrusted:  # only the failure rate rests on labels
        withhold_estimates(row)
    row.failure_rate = arm.failure_rate(turn).estimate()
    return row


def compare_arms(runs: Mapping[str, Run], by: str, names: Names) -> Arms:
    """With `names`, it corrects for every pair, as a report's ranking does."""
    arms = _arms(runs, by, names)
    (reference_name, reference), *others = arms.items()
    turn = min((budget for arm in arms.values() for budget in arm.budgets), default=1)
    rows = [_row(name, arm, reference, turn) for name, arm in arms.items()]
    pairs = {
        name: paired_rates(arm.failure_rate(turn), reference.failure_rate(turn))
        for name, arm in others
    }
    add_contrasts(rows, pairs, len(arms) / 2 if names else 1)
    said = [conclusion(rows, reference_name, f"fails by turn {turn}")]
    state_differences(rows, pairs)
    said += [_BOUNDED.format(name) for name, arm in arms.items() if arm.bounded]
    return Arms(
        design="observational",
        by=by,
        turn=turn,
        what=f"Failure by turn {turn}",
        reference=reference_name,
        rows=rows,
        conclusion=" ".join(said),
        caveat=_CAVEAT,
    )
