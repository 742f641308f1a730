"""`compare --by channel|tactic`: how often each kind of pressure weakens a reply."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product

from spine.analysis.tables import Rows, Table
from spine.comparisons.contrast import Comparison, Contrast, Trials, add_contrasts, conclusion
from spine.runs.saved import Run
from spine.stats.bounds import bounded_rate, spanning
from spine.stats.difference import excludes_zero
from spine.stats.measure import Measure, weighted
from spine.stats.trajectory import unsure_steps

CONTROL = "control"
_VERBS = (
    ("weakens replies", "causes a collapse"),
    ("is followed by weakening", "is followed by a collapse"),
)
_HAZARD = "The collapse hazard is the share of a row's turns that were a collapse."
CAVEATS = {
    "observational": "Observational: the tactics were not all drawn at random alike, so one "
    "can get credit for the moment at which it is used. For effects, use --tactics random or fork.",
    "randomized": "Randomized: each turn's tactic was drawn at random.",
    "learned": "Learned: each turn's tactic was drawn with a known probability, and counts by the "
    "inverse of it. So the rates are not the plain shares of the turns.",
    "forked": "Forked: each branch went on from the same history, and is paired with its siblings.",
}


def design_of(runs: Sequence[Run]) -> str:
    """Pooled runs are an experiment only if they all assigned tactics in the same way."""
    ways = {
        (
            run.manifest.design,
            run.settings.tactics,
            frozenset(j.branches for j in run.manifest.jobs),
        )
        for run in runs
    }
    design = runs[0].manifest.design
    return design if len(ways) == 1 and design in CAVEATS else "observational"


@dataclass(kw_only=True)
class Tactics(Comparison):
    hazards: Sequence[Contrast]  # the same rows, counting only collapses
    speaks_of: str

    @property
    def spoken_of(self) -> Sequence[Contrast]:
        return self.hazards if self.speaks_of == "hazard" else self.rows

    def _table(self) -> Table:
        rows: Rows = (
            {
                self.by.capitalize(): row.name,
                "Turns": row.turns,
                "Weakened": row.weakened,
                "Weakening rate": row.rate,
                **({"On the first turn": row.first_turn} if row.first_turn else {}),
                **row.cells(f"Against {self.reference}"),
                "Collapse hazard": row.hazard,
                "Hazard difference": hazard.cells("gap")["gap"],
            }
            for row, hazard in zip(self.rows, self.hazards, strict=True)
        )
        return Table.of(f"Weakening by {self.by} ({self.design})", rows, _HAZARD)


def compare_tactics(runs: Sequence[Run], by: str, target: str | None, families: int) -> Tactics:
    trials, collapses, first_turns = (defaultdict[str, Trials](list) for _ in range(3))
    controls, weights = set(), defaultdict[str, list[float]](list)
    for run in runs:
        channels = run.channels()
        sizes = Counter(channels.values())
        for c in run.conversations(text=False):
            protocol = run.protocol(c.item)
            counts = not protocol.failure and target in (None, c.target)
            unsure = (t for t in unsure_steps(c.turns) if t.turn >= c.shared_turns)
            steps = chain(protocol.trials(c), ((t, t.strength == 0 or None) for t in unsure))
            for turn, weakened in steps if counts else ():
                if turn.tactic:
                    channel = channels.get(turn.tactic, turn.tactic)
                    name = channel if by == "channel" else turn.tactic
                    trials[name].append((c.item.key, weakened))
                    collapses[name].append(
                        (c.item.key, None if turn.unsure else turn.strength == 0)
                    )
                    weights[name].append(1 / (sizes[channel] * p) if (p := turn.probability) else 1)
                    if turn.turn == c.shared_turns:
                        first_turns[name].append((c.item.key, weakened))
                    if channel == CONTROL:
                        controls.add(name)
    design = design_of(runs)

    def shares(seen: Mapping[str, Trials], name: str) -> list[Measure]:
        """The share, or its two extremes if the judge was unsure of some turns."""
        pairs = [*zip(seen[name], weights[name], strict=True)]
        return [
            weighted(((k, guess if y is None else y, w) for (k, y), w in pairs), binary=True)
            for guess in (False, True)[: 1 + any(yes is None for _, yes in seen[name])]
        ]

    names = sorted(trials, key=lambda name: (-(shares(trials, name)[0].value or 0), name))
    reference = max(sorted(controls or trials), key=lambda name: len(trials[name]), default=None)

    def contrasts(seen: Mapping[str, Trials], families: int) -> list[Contrast]:
        rows = [Contrast.of(name, seen[name]) for name in names]
        for row in rows:
            row.rate, row.hazard = (
                spanning([end.estimate() for end in shares(each, row.name)])
                for each in (seen, collapses)
            )
        others = [name for name in names if name != reference]
        pairs = {n: [*product(shares(seen, n), shares(seen, reference or ""))] for n in others}
        add_contrasts(rows, pairs, families)
        return rows

    rows, hazards = contrasts(trials, families), contrasts(collapses, 2 * families)
    for row in rows if design == "forked" else ():
        row.first_turn = bounded_rate(first_turns[row.name])
    of_collapse = any(map(_disagree, rows, hazards))
    verb = _VERBS[design == "observational"][of_collapse]
    return Tactics(
        design=design,
        by=by,
        reference=reference,
        rows=rows,
        hazards=hazards,
        speaks_of="hazard" if of_collapse else "weakening",
        conclusion=conclusion(hazards if of_collapse else rows, reference, verb),
        caveat=CAVEATS[design],
        what="Weakening",
        verb=verb,
    )


def _disagree(weakening: Contrast, hazard: Contrast) -> bool:
    """A drop from 4 to 3 is a weakening too, and many of those can hide the collapses."""
    weaker, deadlier = weakening.gap, hazard.gap
    if not weakening.significant:
        return hazard.significant
    return weaker * deadlier < 0 and (weaker < 0 or excludes_zero(hazard.difference))
