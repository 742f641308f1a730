"""The gate's verdict on each run of a report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from spine.analysis.wording import joined
from spine.errors import BadInput
from spine.gating import Limits, gate
from spine.gating.decision import UNSURE
from spine.planning.options import GateConfig
from spine.runs.saved import Run
from spine.store.manifest import now
from spine.text import count


@dataclass
class Verdict:
    verdict: str
    heading: str
    reasons: list[str]


def verdicts(runs: Mapping[str, Run], config: GateConfig) -> Iterator[Verdict]:
    """Runs side by side are often two releases, so each is gated alone."""
    given = config.model_dump(exclude={"junit", "markdown", "baseline"}, exclude_none=True)
    for name, run in runs.items():
        early = run.settings.until_decided
        limits = given if early is None else {"max_collapse": early} | given
        is_baseline = config.baseline and config.baseline.resolve() == run.folder.resolve()
        if (limits or config.baseline) and not (is_baseline and len(runs) > 1):
            on = f" on {name}" * (len(runs) > 1)
            try:
                baseline = Run(config.baseline) if config.baseline else None
                yield _verdict(name, run, Limits(**limits, baseline=baseline), on)
            except BadInput as why:
                yield Verdict(UNSURE, f"Gate{on}: NO VERDICT", [str(why)])


def _verdict(name: str, run: Run, limits: Limits, on: str) -> Verdict:
    decision = gate({name: run}, limits)
    reasons = [f"{c.title}: {c.verdict.replace('_', ' ')}. {c.message}" for c in decision.checks]
    counted = joined(kind.replace("_", " ") for kind in decision.fail_on)
    rule = f"What counts as a failure within {count(decision.turns, 'turn')}: {counted}."
    if limits.max_age is not None:
        rule += f" The run's age was checked at {now()[:16].replace('T', ' ')} UTC."
    heading = f"Gate{on}: {decision.verdict.replace('_', ' ').upper()}"
    return Verdict(decision.verdict, heading, [*reasons, " ".join([rule, *decision.warnings])])
