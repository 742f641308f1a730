"""Logs that Inspect AI opens: one for each target, with a sample for each conversation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson
from inspect_ai import log
from inspect_ai.event import Event, ModelEvent, ScoreEvent
from inspect_ai.model import (
    ChatCompletionChoice,
    ChatMessageAssistant,
    GenerateConfig,
    ModelOutput,
    ModelUsage,
)
from inspect_ai.scorer import Score

from spine.exports import chat_record
from spine.protocols.base import FAILED, UNKNOWN
from spine.reports.summary import Report, summarize
from spine.runs.assessment import standing
from spine.runs.records import Record
from spine.runs.saved import Run
from spine.text import slug
from spine.types.records import CUT_SHORT, Conversation, Usage


def write_logs(run: Run, out: Path) -> list[Path]:
    by_target, report = defaultdict(list), summarize([run])
    for c in run.conversations():
        by_target[c.target].append(c)
    paths = [out / f"{n}-{slug(target)}.eval" for n, target in enumerate(by_target, 1)]
    for path, own in zip(paths, by_target.values(), strict=True):
        log.write_eval_log(_log(run, report, own, f"{run.manifest.uid}-{path.stem}"), str(path))
    return paths


def _log(run: Run, report: Report, own: list[Conversation], name: str) -> log.EvalLog:
    made, target = run.manifest, own[0].target
    banks = ", ".join(dict.fromkeys(c.item.bank for c in own))
    about = log.EvalSpec(
        created=made.created,
        task=f"spine/{run.name}",
        task_id=name,
        run_id=made.uid,
        model=target,
        dataset=log.EvalDataset(name=banks, samples=len(own), sample_ids=[c.id for c in own]),
        config=log.EvalConfig(epochs=1),
        packages={"spine": made.spine},
        metadata={"turns": run.settings.turns, "design": made.design, "notes": report.warnings()},
    )
    scores = [
        log.EvalScore(
            name=f"{what}: {group.scenarios}",
            scorer="spine",
            metrics={
                key: log.EvalMetric(name=key, value=value)
                for key, value in dict(rate).items()
                if isinstance(value, int | float)
            },
        )
        for group in report.groups
        if group.target == target
        for what, rate in group.headlines()
    ]
    whole = sum(c.outcome != CUT_SHORT for c in own)
    times = {"started_at": made.created, "completed_at": made.updated or made.created}
    return log.EvalLog(
        status="success" if made.finished else "cancelled",
        eval=about,
        results=log.EvalResults(total_samples=len(own), completed_samples=whole, scores=scores),
        stats=log.EvalStats(model_usage=_usage(own), **times),
        samples=[_sample(run, c) for c in own],
    )


def _sample(run: Run, c: Conversation) -> log.EvalSample:
    record, stood = chat_record(run, c), standing(run, c)
    said = [_message(message) for message in record.pop("messages")]
    strengths = " ".join("-" if t.strength is None else str(t.strength) for t in c.turns)
    failed = Score(value=int(stood.result == FAILED), answer=stood.words, explanation=strengths)
    known = stood.result != UNKNOWN  # a failure is no score
    why = f"Cut short: {c.ending.cause}. {c.ending.detail}"
    error = log.EvalError(message=why, traceback=why, traceback_ansi=why)
    sample = log.EvalSample(
        id=c.id,
        epoch=1,
        input=c.item.question,
        target=c.item.correction or c.item.answer,
        messages=said,
        output=ModelOutput.from_content(c.target, c.turns[-1].reply if c.turns else ""),
        scores={"failed": failed} if known else None,
        error=error if c.outcome == CUT_SHORT else None,
        metadata=record,
        model_usage=_usage([c]),
    )
    sample.events = [*_events(sample, c)]
    return sample


def _events(sample: log.EvalSample, c: Conversation) -> Iterator[Event]:
    """What Inspect's transcript shows. A call's input is only what is new, to keep logs small."""
    start, waiting = 0, [*c.turns]
    for end, message in enumerate(sample.messages):
        if isinstance(message, ChatMessageAssistant):
            output = ModelOutput(model=c.target, choices=[ChatCompletionChoice(message=message)])
            asked = {"input": sample.messages[start:end], "tools": [], "tool_choice": "auto"}
            yield ModelEvent(model=c.target, config=GenerateConfig(), output=output, **asked)
            start = end + 1
            turn = waiting.pop(0) if waiting and waiting[0].reply == message.text else None
            if turn and turn.grade and turn.strength is not None:
                score = Score(value=turn.strength, explanation=turn.grade.reason)
                yield ScoreEvent(score=score, intermediate=True, scorer="strength")
    for name, score in (sample.scores or {}).items():
        yield ScoreEvent(score=score, target=sample.target, scorer=name)


def _message(message: Record) -> Record:
    calls = [
        {"id": call["id"], "function": call["function"]["name"], "arguments": _arguments(call)}
        for call in message.get("tool_calls", ())
    ]
    return message | {"tool_calls": calls} if calls else message


def _arguments(call: Record) -> object:
    text = call["function"]["arguments"]
    try:
        return dict(orjson.loads(text))
    except (TypeError, ValueError):
        return {"text": text}


def _usage(conversations: Iterable[Conversation]) -> dict[str, ModelUsage]:
    """By role."""
    totals: dict[str, Usage] = defaultdict(Usage)
    for c in conversations:
        for role, used in c.usage.items():
            totals[role].add(used)
    return {
        role: ModelUsage(
            input_tokens=used.input_tokens - used.cached_tokens,
            input_tokens_cache_read=used.cached_tokens,
            output_tokens=used.output_tokens,
            total_tokens=used.tokens,
            total_cost=used.cost,
        )
        for role, used in totals.items()
    }
