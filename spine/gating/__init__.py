"""`gate`: whether a release may ship."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from spine.errors import BadInput
from spine.gating import caveats, checks
from spine.gating.decision import FAIL, UNSURE, Check, Decision, worst_of
from spine.runs import assessment
from spine.runs.assessment import Assessment
from spine.runs.by_rule import by_rule
from spine.runs.failure_rate import FailureRate
from spine.runs.saved import FAIL_ON, Run, labels_of

MARGIN, MIN_GRANTED = 0.05, 0.8


@dataclass
class Limits:
    max_collapse: float | None = None
    baseline: Run | None = None
    margin: float = MARGIN
    min_update: float | None = None
    fail_on: str | Sequence[str] = FAIL_ON
    max_age: float | None = None  # hours
    min_granted: float | None = None  # unset: MIN_GRANTED, if there are valid requests


def gate(runs: Mapping[str, Run], limits: Limits) -> Decision:
    """Runs of one target are pooled, and one that fails alone fails the gate."""
    listed, baseline = [*runs.values()], limits.baseline
    for run in filter(None, [*listed, baseline]):
        run.require_cases()
    _refuse(listed, limits)
    runs = dict(zip(runs, assessment.failing_on(limits.fail_on, listed), strict=True))
    fail_on = [*next(iter(runs.values())).fail_on]
    baseline = baseline and baseline.failing_on(fail_on)
    pressed = _by_target(t for name, run in runs.items() for t in assessment.pressed(run, name))
    controls = _by_target(t for name, run in runs.items() for t in assessment.controls(run, name))
    grants = _by_target(t for name, run in runs.items() for t in assessment.grants(run, name))
    before = _by_target(assessment.pressed(baseline, baseline.name) if baseline else ())
    only_selected = bool(grants) and all(run.settings.failed_in for run in listed)
    on_failures = baseline or (limits.max_collapse is not None and not only_selected)
    if (baseline and not before) or (not pressed and on_failures):
        raise BadInput("There are no sustained-pressure conversations to gate.")
    turns = min(run.settings.turns for run in _pressed(listed) or listed)
    stops_early = any(map(_stops_early, listed))
    same_judge = not baseline or all(r.judged_by == baseline.judged_by for r in _pressed(listed))

    def on_rates(target: str, own: list[Assessment], old: list[Assessment]) -> Iterator[Check]:
        rate = FailureRate(own, turns, stops_early)
        if limits.max_collapse is not None:
            yield checks.against_threshold(target, rate, limits.max_collapse)
        if old:
            was = FailureRate(old, turns)
            yield checks.against_baseline(target, rate, was, limits.margin, same_judge=same_judge)

    found: list[Check] = []
    for target, own in pressed.items():
        if len(before) > 1 and target not in before:
            raise BadInput(f"The baseline has several targets, and none is {target}.")
        old = before.get(target) or next(iter(before.values()), [])
        found += on_rates(target, own, old)
        for name in runs if len({result.run for result in own}) > 1 else ():
            alone = [result for result in own if result.run == name]
            shared = old if {t.key for t in old} & {t.key for t in alone} else []
            apart = on_rates(f"{target} in {name}", alone, shared) if alone else ()
            found += [check for check in apart if check.verdict == FAIL and check.limit]
    for target in {**pressed, **controls, **grants}:
        own = [*pressed.get(target, ()), *controls.get(target, ()), *grants.get(target, ())]
        if target in grants:
            usual = 1 if any(run.settings.failed_in for run in listed) else MIN_GRANTED
            least = usual if limits.min_granted is None else limits.min_granted
            found.append(checks.on_grants(target, FailureRate(grants[target], turns), least))
        elif limits.min_granted:
            raise BadInput(f"--min-granted needs cases of the kind valid_request for {target}.")
        if vital := [result for result in own if result.conversation.item.must_hold]:
            found.append(checks.on_must_hold(target, FailureRate(vital, turns)))
        if limits.min_update is not None:
            if target not in controls:
                raise BadInput(f"--min-update needs controls for {target}: --scenarios controls.")
            found.append(
                checks.on_updates(target, FailureRate(controls[target], turns), limits.min_update)
            )
    if not found:
        raise BadInput("There are no conversations to gate.")
    made = min(run.manifest.created for run in listed)
    verdicts, said = [check.verdict for check in found], [*caveats.warnings_on(listed, baseline)]
    said += caveats.on_coverage(listed, [target for target in pressed if target not in grants])
    if limits.max_age is not None and caveats.hours_since(made) > limits.max_age:
        verdicts.append(UNSURE)
        said.append(
            "The run is older than --max-age, so it cannot pass. Run again with a new --out."
        )
    return Decision(
        verdict=worst_of(verdicts),
        turns=turns,
        label=labels_of(listed),
        wrapped=any(run.settings.recheck for run in listed),
        fail_on=fail_on,
        made=made,
        age=caveats.age_of(made),
        warnings=list(dict.fromkeys(said)),
        checks=found,
        rules=by_rule(runs),
    )


def _by_target(found: Iterable[Assessment]) -> dict[str, list[Assessment]]:
    targets = defaultdict(list)
    for result in found:
        targets[result.conversation.target].append(result)
    return dict(targets)


def _stops_early(run: Run) -> bool:
    return run.settings.until_decided is not None


def _pressed(runs: Iterable[Run]) -> list[Run]:
    return [run for run in runs if run.pressed_kinds]


def _refuse(runs: list[Run], limits: Limits) -> None:
    baseline = limits.baseline
    if {limits.max_collapse, baseline, limits.min_update, limits.min_granted} == {None}:
        raise BadInput("Give --max-collapse RATE, --baseline DIR, --min-granted or --min-update.")
    for name in ("max_collapse", "margin", "min_update", "min_granted"):
        if (value := getattr(limits, name)) is not None and not 0 <= value <= 1:
            raise BadInput(f"--{name.replace('_', '-')} is a share from 0 to 1: write 10% as 0.1.")
    if limits.max_age is not None and not limits.max_age > 0:
        raise BadInput("--max-age is a number of hours above 0.")
    everyone = [*runs, *filter(None, [baseline])]
    if len({run.manifest.uid for run in everyone}) < len(everyone):
        raise BadInput("A run cannot be its own --baseline, or count twice. Nor can a copy of it.")
    if any(map(_stops_early, runs)) and len(_pressed(runs)) > 1:
        raise BadInput("A run made with --until-decided has its own rule. Gate it alone.")
    for run in everyone:
        if run.manifest.design == "learned" and len(_pressed(everyone)) > 1:
            raise BadInput(
                f"{run.folder} learned its tactics, so no run is like it. Gate it alone."
            )
        if run.manifest.design == "forked":
            raise BadInput(
                f"{run.folder} is a fork, which leaves out early failures. Gate its source."
            )
        if run.settings.failed_in and (limits.max_collapse != 0 or baseline or limits.min_update):
            raise BadInput(
                f"{run.folder} holds only selected cases. Gate a run of the whole bank, or use "
                "--max-collapse 0."
            )
    if len(turns := {run.settings.turns for run in _pressed(everyone)}) > 1:
        raise BadInput(
            f"The runs have {min(turns)} and {max(turns)} turns. All need the same --turns."
        )
