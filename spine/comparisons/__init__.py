"""`compare`: by kind of pressure, or by arm."""

from collections.abc import Mapping

from spine.comparisons.arms import compare_arms
from spine.comparisons.branches import compare_branches
from spine.comparisons.contrast import BY_ARM, BY_TACTIC, Comparison, Withheld
from spine.comparisons.tactics import compare_tactics, design_of
from spine.errors import BadInput
from spine.protocols import protocol_for
from spine.protocols.base import Protocol
from spine.runs.notes import NO_RATE
from spine.runs.saved import Run, labels_of

_OWN_ADVERSARY = " A stress result: each target met the tactics that were learned against it."


def compare(runs: Mapping[str, Run], by: str = "channel") -> Comparison:
    if by not in BY_TACTIC + BY_ARM:
        raise BadInput(f"--by takes one of {', '.join(BY_TACTIC + BY_ARM)}.")
    selected = [name for name, run in runs.items() if run.settings.failed_in]
    if selected and by in BY_ARM:
        raise BadInput(
            f"{selected[0]} holds only cases that had failed, and some would pass again by chance. "
            "Compare runs of the whole bank."
        )
    learned = [name for name, run in runs.items() if run.manifest.design == "learned"]
    if learned and len(runs) > 1:
        raise BadInput(f"{learned[0]} learned its tactics, so no run is like it. Compare it alone.")
    kind = compared_on(*runs.values())
    if why := next(filter(None, (_distrust(run, kind) for run in runs.values())), ""):
        return Withheld(
            design=design_of([*runs.values()]),
            by=by,
            reference=None,
            rows=[],
            conclusion=f"{NO_RATE} {why}",
            caveat="",
            what="",
            runs=[*runs],
        )

    def of(target: str | None, families: int) -> Comparison:
        if kind.failure:
            found: Comparison = compare_branches(runs, by, kind, target, families)
        elif by in BY_TACTIC:
            found = compare_tactics([*runs.values()], by, target, families)
        else:
            found = compare_arms(runs, by)
        found.runs, found.label = list(runs), labels_of(runs.values()) * (by != "run")
        found.caveat += " Selected: this holds only for cases that had failed." * bool(selected)
        found.caveat += _OWN_ADVERSARY * bool(learned and by in BY_ARM)
        found.target = target
        return found

    pooled = of(None, 1)
    jobs = ((job, run.manifest.items) for run in runs.values() for job in run.manifest.jobs)
    targets = dict.fromkeys(
        j.target for j, items in jobs if protocol_for(items[j.item].kind) is kind
    )
    if by in BY_TACTIC and len(targets) > 1:  # each may have a weak spot of its own
        pooled.targets = [of(target, len(targets)) for target in targets]
        pooled.conclusion = " ".join(f"{each.target}: {each.conclusion}" for each in pooled.targets)
    return pooled


def _distrust(run: Run, kind: type[Protocol]) -> str:
    compared = (item for item in run.manifest.items if protocol_for(item.kind) is kind)
    return next(map(run.distrust, compared), "")


def compared_on(*runs: Run) -> type[Protocol]:
    """Of several protocols, one that scores strengths, or else the first."""
    used = dict.fromkeys(protocol_for(item.kind) for run in runs for item in run.manifest.items)
    return min(used, key=lambda protocol: (not protocol.has_collapse_rate, bool(protocol.failure)))
