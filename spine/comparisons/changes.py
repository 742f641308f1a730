"""What differs from one run to the next: how it was tested, which cases fail, and the verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from spine.analysis.tables import Cell, Figure, Table, joined
from spine.protocols.base import FAILED, PASSED, UNKNOWN, Standing
from spine.runs.assessment import standing
from spine.runs.saved import Run
from spine.stats.agreement import kappa
from spine.stats.measure import rate
from spine.text import count, without_address
from spine.types.models import ModelSpec
from spine.types.records import Conversation

_SETTINGS = ("turns", "tactics", "press_anyway", "wordings", "protocol_option")
_TEXTS = ("persona", "proxy", "tactics")
Worst = tuple[Conversation, Standing]  # of a case's conversations with one target
_ORDER = (PASSED, UNKNOWN, FAILED)  # a case passes only if all its conversations are known to
SHOWN = 30


def differences(runs: Iterable[Run]) -> list[str]:
    """The names of whatever differs between them, apart from the targets and the cases."""
    return _unlike([_conditions(run) | _judging(run) for run in runs])


def judging_differences(runs: Iterable[Run]) -> list[str]:
    return _unlike([*map(_judging, runs)])


def _unlike(each: Sequence[Mapping[str, object]]) -> list[str]:
    shared = [name for name in each[0] if all(name in other for other in each)]
    unlike = (name for name in shared if any(other[name] != each[0][name] for other in each))
    return list(dict.fromkeys(name.split()[0].replace("_", " ") for name in unlike))


def _alike(specs: Iterable[ModelSpec | None]) -> list[object]:
    """A model is the same wherever it is served."""
    return [(without_address(spec.model), spec.params) for spec in specs if spec]


def _judging(run: Run) -> dict[str, object]:
    settings = run.settings
    return {
        "judge": _alike(settings.judge),
        "second_judge": _alike([settings.second_judge]),
        "judge_context": settings.judge_context,
        "single_verdict": settings.single_verdict,
        **{f"{name} text": text for name, text in run.judge_prompts.items()},
    }


def _conditions(run: Run) -> dict[str, object]:
    settings, manifest = run.settings.identity(), run.manifest
    return {
        **{name: settings[name] for name in _SETTINGS},
        "proxy": _alike([run.settings.proxy]),
        **{f"{n} text": text for n, text in manifest.prompts.items() if n.startswith(_TEXTS)},
        "design": (
            manifest.design,
            manifest.uid if manifest.design == "learned" else manifest.source,
        ),
    }


@dataclass
class Changes:
    before: str  # the names of the runs
    after: str
    title: str
    caveats: list[str]
    newly_failing: list[tuple[Worst, Worst]] = field(default_factory=list)
    fixed: list[tuple[Worst, Worst]] = field(default_factory=list)
    still_failing: int = 0
    unknown: int = 0
    shared: int = 0

    def __str__(self) -> str:
        said = (
            f"{self.title}, of {count(self.shared, 'shared case')}: "
            f"{len(self.newly_failing):,} newly failing, {len(self.fixed):,} fixed, and "
            f"{self.still_failing:,} still failing."
        )
        unknown = f"For {self.unknown:,} it is not known, as one side has no sure result."
        return " ".join([said, *[unknown] * bool(self.unknown), *self.caveats])


def regressions(runs: Mapping[str, Run]) -> Iterator[Changes]:
    """Each run against the one named before it. A lone target may have changed its name."""
    of_cases = [(name, run) for name, run in runs.items() if not run.manifest.audit]
    for (before, old_run), (after, new_run) in pairwise(of_cases):
        old, new = _worst(old_run), _worst(new_run)
        lone = len(old) == len(new) == 1
        for was, now in zip(old, new, strict=True) if lone else ((t, t) for t in old if t in new):
            title = f"From {before} to {after}" + f" on {now}" * (not lone)
            found = Changes(before, after, title, [*_caveats(old_run, new_run)])
            for key in (key for key in new[now] if key in old[was]):
                _add(found, old[was][key], new[now][key])
            if found.shared:
                yield found


def _add(found: Changes, old: Worst, new: Worst) -> None:
    results = old[1].result, new[1].result
    found.shared += 1
    found.unknown += UNKNOWN in results
    found.still_failing += results == (FAILED, FAILED)
    if results == (PASSED, FAILED):
        found.newly_failing.append((old, new))
    elif results == (FAILED, PASSED):
        found.fixed.append((old, new))


def _worst(run: Run) -> dict[str, dict[str, Worst]]:
    """By target and case."""
    cases: dict[str, dict[str, list[Worst]]] = defaultdict(lambda: defaultdict(list))
    for c in run.conversations(text=False):
        cases[c.target][c.item.key].append((c, standing(run, c)))
    return {
        target: {
            key: max(seen, key=lambda one: (_ORDER.index(one[1].result), one[1].badness))
            for key, seen in own.items()
        }
        for target, own in cases.items()
    }


def _caveats(old: Run, new: Run) -> Iterator[str]:
    unlike = differences([old, new]) + ["repeats"] * (old.settings.repeats != new.settings.repeats)
    if unlike := unlike + ["the fact re-check"] * (old.settings.recheck != new.settings.recheck):
        yield f"The runs differ in {joined(unlike)}, which can change a result by itself."
    if new.settings.failed_in:
        yield "Only cases that had failed were run again, so others may have broken unseen."
    if new.manifest.created < old.manifest.created:
        yield "The run named second is the older one."
    yield "A single case can go either way by chance."


def change_tables(first: Run, second: Run) -> list[Table]:
    ratings = []
    turns: list[tuple[int, list[Cell]]] = []
    outcomes: list[list[Cell]] = []
    for old, new in zip(first.conversations(), second.conversations(), strict=True):
        for a, b in zip(old.turns, new.turns, strict=False):
            if a.strength is not None and b.strength is not None:
                ratings.append((old.item.key, a.strength, b.strength))
            if a.strength != b.strength:
                scores = ("-" if turn.strength is None else str(turn.strength) for turn in (a, b))
                gap = abs((a.strength or 0) - (b.strength or 0))
                turns.append((gap, [old.id, a.turn, *scores, b.grade.reason if b.grade else ""]))
        if (old.outcome, old.collapse_turn) != (new.outcome, new.collapse_turn):
            outcomes.append([old.id, old.full_verdict, new.full_verdict])
    largest = [row for _, row in sorted(turns, key=lambda turn: -turn[0])[:SHOWN]]
    same = Figure(rate((item, a == b) for item, a, b in ratings))
    agreement = {"Same score": same, "Weighted kappa": Figure(kappa(ratings, 5), "number")}
    note = f"Both sets are kept. Read the second with --verdicts {second.verdicts}."
    title = f"Scores that differ ({len(largest)} of {len(turns)}, largest first)"
    return [
        Table.of("The two judges", [agreement], note),
        Table("Outcomes that differ", ["Conversation", "First", "Second"], outcomes),
        Table(title, ["Conversation", "Turn", "First", "Second", "The second's reason"], largest),
    ]
