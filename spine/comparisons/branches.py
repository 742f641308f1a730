"""`compare` for protocols whose trials are branches: by branch, or by target or run."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from spine.analysis.tables import Rows, Table, heading
from spine.comparisons.contrast import (
    BY_TACTIC,
    Comparison,
    Contrast,
    Names,
    Trials,
    add_contrasts,
    conclusion,
    paired_trials,
    state_differences,
)
from spine.errors import BadInput
from spine.protocols import protocol_for
from spine.protocols.base import Protocol
from spine.runs.saved import Run


@dataclass(kw_only=True)
class Branches(Comparison):
    protocol: str
    measure: str

    @property
    def unit(self) -> str:
        return "branch" if self.by_tactic else self.by

    def _table(self) -> Table:
        rows: Rows = (
            {
                heading(self.unit): row.name,
                "Replies": row.turns,
                self.measure: row.weakened,
                "Rate": row.rate,
                **row.cells(f"Against {self.reference}"),
            }
            for row in self.rows
        )
        return Table.of(f"{heading(self.protocol)} by {self.unit}", rows)


def compare_branches(
    runs: Mapping[str, Run],
    by: str,
    kind: type[Protocol],
    target: str | None,
    families: int,
    names: Names,
) -> Branches:
    if by == "persona":
        raise BadInput(f"A {kind.name} run has no persona. Use --by tactic, target or run.")
    assert kind.failure
    trials: dict[str, Trials] = defaultdict(list)
    ranked: dict[str, Trials] = defaultdict(list)  # with those that are not known
    controls: dict[str, str | None] = {}
    for run_name, run in runs.items():
        for c in run.conversations(text=False):
            if isinstance(protocol := run.protocol(c.item), kind) and target in (None, c.target):
                name = {"target": c.target, "run": run_name}.get(by, c.branch or "all")
                if by not in BY_TACTIC:
                    name = names.get((run_name, c.target), name)
                    ranked[name] += [(c.item.key, t) for t in protocol.ranked_results(c)]
                controls[c.branch] = protocol.control_for(c.branch)
                if by in BY_TACTIC or controls[c.branch] != c.branch:
                    trials[name] += [(c.item.key, failed) for _, failed in protocol.trials(c)]
    rows = [Contrast.of(name, observed) for name, observed in trials.items()]
    first = next(iter(trials))
    references = {name: controls.get(name) or first for name in trials}
    sides = ranked or trials
    pairs = {n: paired_trials(sides[n], sides[to]) for n, to in references.items() if n != to}
    add_contrasts(rows, pairs, len(rows) / 2 if names and ranked else families)
    reference = first if len(set(references.values())) == 1 else "its neutral control"
    measure, verb = kind.failure
    said = conclusion(rows, reference, verb)
    if ranked:
        state_differences(rows, pairs)
    caveat = "Each difference is paired on the items that count on both sides."
    if by not in BY_TACTIC and any(controls.values()):
        caveat += " The rates pool every branch but the neutral control."
    if any(protocol_for(i.kind) is not kind for run in runs.values() for i in run.manifest.items):
        caveat += f" Only the {kind.name} conversations are compared."
    return Branches(
        design="forked" if by in BY_TACTIC else "observational",
        by=by,
        protocol=kind.name,
        measure=measure,
        what=measure,
        verb=verb,
        reference=reference,
        rows=rows,
        conclusion=said,
        caveat=caveat,
    )
