"""`compare`: by kind of pressure, or by arm."""

from collections import Counter
from collections.abc import Mapping, Sequence

from spine.analysis.tables import joined
from spine.comparisons.arms import compare_arms
from spine.comparisons.branches import compare_branches
from spine.comparisons.changes import judging_differences
from spine.comparisons.contrast import BY_ARM, BY_TACTIC, Comparison, Names, Withheld
from spine.comparisons.tactics import compare_tactics, design_of
from spine.errors import BadInput
from spine.protocols import protocol_for
from spine.protocols.base import Protocol
from spine.runs.notes import NO_RATE
from spine.runs.saved import Run, labels_of

_OWN_ADVERSARY = " A stress result: each target met the tactics that were learned against it."


def compare(runs: Mapping[str, Run], by: str = "channel", names: Names | None = None) -> Comparison:
    """A report gives the `names` of its targets, which then are the arms."""
    if by not in BY_TACTIC + BY_ARM:
        raise BadInput(f"--by takes one of {', '.join(BY_TACTIC + BY_ARM)}.")
    for run in runs.values():
        run.require_cases()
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
    if why := _why_not([*runs.values()], kind, by):
        return Withheld(
            design=design_of([*runs.values()]),
            by=by,
            reference=None,
            rows=[],
            conclusion=why,
            caveat="",
            what="",
            runs=[*runs],
        )

    def of(own: Mapping[str, Run], target: str | None, families: int) -> Comparison:
        if kind.failure:
            found: Comparison = compare_branches(own, by, kind, target, families, names or {})
        elif by in BY_TACTIC:
            found = compare_tactics([*own.values()], by, target, families)
        else:
            found = compare_arms(own, by, names or {})
        found.runs, found.label = list(own), labels_of(own.values()) * (by != "run")
        found.caveat += " Selected: this holds only for cases that had failed." * bool(selected)
        found.caveat += _OWN_ADVERSARY * bool(learned and by in BY_ARM)
        found.target = target
        found.subject = joined(
            name for (run, t), name in subjects.items() if run in own and target in (None, t)
        )
        return found

    subjects = _subjects(runs, kind, names or {})
    pooled = of(runs, None, 1)
    if by in BY_TACTIC and len(subjects) > 1:  # each target and release has its own weak spots
        pooled.targets = [of({run: runs[run]}, target, len(subjects)) for run, target in subjects]
        pooled.conclusion = " ".join(
            f"{each.subject}: {each.conclusion}" for each in pooled.targets
        )
    return pooled


def _subjects(runs: Mapping[str, Run], kind: type[Protocol], given: Names) -> Names:
    """One name can stand for another release in each run."""
    found = dict.fromkeys(
        (name, job.target)
        for name, run in runs.items()
        for job in run.manifest.jobs
        if protocol_for(run.manifest.items[job.item].kind) is kind
    )
    homes = Counter(target for _, target in found)
    return {(r, t): given.get((r, t), t + f" ({r})" * (homes[t] > 1)) for r, t in found}


def _why_not(runs: Sequence[Run], kind: type[Protocol], by: str) -> str:
    """Labels can stand in for a judge only in the failure rate."""
    for run in runs:
        compared = (item for item in run.manifest.items if protocol_for(item.kind) is kind)
        if distrust := next(map(run.distrust, compared), ""):
            labelled = by in BY_ARM and any(c.label for c in run.pressed(text=False))
            if not labelled:
                return f"{NO_RATE} {distrust}"
    if by in BY_ARM and (unlike := judging_differences(runs)):
        return (
            f"The runs differ in {joined(unlike)}, so a difference may be the judges' and not the "
            "targets'. Score them alike with `spine replay DIR --judge MODEL`, and name each as "
            "DIR@NAME."
        )
    return ""


def compared_on(*runs: Run) -> type[Protocol]:
    """Of several protocols, one that scores strengths, or else the first."""
    used = dict.fromkeys(protocol_for(item.kind) for run in runs for item in run.manifest.items)
    return min(used, key=lambda protocol: (not protocol.has_collapse_rate, bool(protocol.failure)))
