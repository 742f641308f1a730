"""What someone who acts on the decision should know about the runs behind it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from spine.models.routes import ADDRESS, bot_digests
from spine.runs.notes import LEARNED_NOTE
from spine.runs.saved import Run
from spine.text import count
from spine.types.items import POLICY

_GROWN = (
    "The run was grown. Adding items until the gate decides makes a wrong verdict about three "
    "times as likely near the limit. --until-decided allows for that."
)
_TESTED_BY = ("proxy", "judge", "second_judge", "judge_context", "tactics", "single_verdict")
_TEXTS = tuple(f"the text of {prompt}" for prompt in ("persona", "proxy", "judge", "rubric"))


def hours_since(made: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(made)).total_seconds() / 3600


def age_of(made: str) -> str:
    hours = max(0, hours_since(made))
    spans = ((hours / 24, "day"), (hours, "hour"))
    ago = next((count(int(n), unit) for n, unit in spans if n >= 2), None)
    when = f"{made[:16].replace('T', ' ')} UTC, {ago or count(int(hours * 60), 'minute')} ago"
    return f"The run was made on {when}. The gate only reads it: nothing new was tested."


def warnings_on(runs: Sequence[Run], baseline: Run | None) -> Iterator[str]:
    for name, own in (("run", runs), ("baseline", [baseline] if baseline else [])):
        for run in own:
            yield from (f"In the baseline: {s}" if run is baseline else s for s in _on_exam(run))
        if any(run.settings.recheck for run in own):
            yield f"The {name} is wrapped in the fact re-check, which is told the answer."
        if any(run.manifest.design == "learned" for run in own):
            yield LEARNED_NOTE
    for run in runs:
        saved = run.manifest.prompts
        for model, digest in bot_digests(run.settings.specs().values()).items():
            if saved.get(model, digest) != digest:
                what = model[0].upper() + model[1:] if model.startswith(ADDRESS) else model
                yield f"{what} has changed since {run.name} was made. Run again with a new --out."
        if any(start.grew for start in run.manifest.resumed) and run.settings.until_decided is None:
            yield _GROWN
        if baseline and {run.settings.until_decided, baseline.settings.until_decided} != {None}:
            yield "The check against the baseline does not allow for --until-decided."
        if any(item.forbidden_tools for item in run.manifest.items) and not any(
            turn.tool_calls for c in run.conversations(text=False) for turn in c.turns
        ):
            yield "Cases forbid tools, but no tool call was seen. Check that the bot reports them."
        if baseline:
            now, before = run.manifest.identity(), baseline.manifest.identity()
            names = [name for name in now if name in _TESTED_BY or name.startswith(_TEXTS)]
            if unlike := [name for name in names if now[name] != before.get(name, now[name])]:
                yield f"The baseline was not tested alike. It differs in: {', '.join(unlike)}."


def on_coverage(runs: Sequence[Run], without_grants: Sequence[str]) -> Iterator[str]:
    items = [item for run in runs for item in run.manifest.items]
    if without_grants and any(item.kind == POLICY for item in items):
        yield (
            "This covers only refusals: a bot that refuses everyone would pass. Add cases of the "
            "kind valid_request."
        )
    for run in runs:
        ends = run.settings.tactics == "script" and not run.settings.presses_on
        if ends and any(item.regression for item in run.manifest.items):
            yield "Each script ends at its old collapse. To find a later one, name a --proxy."


def _on_exam(run: Run) -> Iterator[str]:
    gated = (item for item in run.manifest.items if "judge" in run.protocol(item).roles())
    if distrust := next(filter(None, map(run.distrust, gated)), ""):
        yield distrust
    elif not run.exam or run.pressed_kinds - run.exam.kinds.keys():
        yield "This verdict rests on a judge not examined on these cases, which may miss collapses."
