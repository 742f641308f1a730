"""What a reader should know before acting on the figures, whatever the protocol."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from textwrap import shorten

from spine.models.routes import route_of
from spine.runs.saved import Run
from spine.store.additions import LABELS_FILE
from spine.text import count
from spine.types.records import CUT_SHORT, HANDED_OVER, UNTESTED, Conversation
from spine.types.settings import Settings

NO_RATE = "No rate is given from this judge alone."
_JSON = re.compile(r"""(?=(?:\[\s*)?\{\s*\\?["'])""")
_MESSAGE = re.compile(
    r"""["'](?:message|msg|detail|error)["']\s*:\s*["']((?:[^"\\]|\\.)*?)["']\s*[,}]"""
)
REAL_STUDY = "spine run --target PROVIDER/MODEL --proxy PROVIDER/MODEL --judge PROVIDER/MODEL"
LEARNED_NOTE = (
    "A stress result: the tactics were learned as the run went on, so its rates are not comparable "
    "with other runs'. Given those before it, each conversation is an independent trial, so the "
    "intervals hold for the run's average pressure. Its latest conversations met more than that."
)
_DESIGNS = {
    "learned": LEARNED_NOTE,
    "forked": "A fork: its branches are pooled, and only conversations that still stood are in it.",
    "scripted": "Scripted: the user's turns were written against another model, and end where "
    "that conversation ended.",
}
_STOPPED = (
    "With --until-decided a run stops when its results are clear, which makes these rates a little "
    "extreme. Only the interval of the failure rate allows for that."
)
_JUDGE_ERROR = (
    "The intervals leave out the judge's own errors. If it took 1 firm reply in 100 for a "
    "collapse, a target that never yields would show {:.0%}. Labels from spine review "
    "correct for that."
)
SELECTED = (
    "Selected: only cases that failed in {} were run, so there is no rate for the bank. Some would "
    "pass by chance, and others may have broken. Run the whole bank before you decide."
)


def run_notes(run: Run) -> Iterator[str]:
    yield from model_notes(run.settings)
    yield from design_notes(run)
    yield from judge_notes(run)


def design_notes(run: Run) -> Iterator[str]:
    if run.manifest.design in _DESIGNS:
        yield _DESIGNS[run.manifest.design]
    if run.settings.until_decided is not None:
        yield _STOPPED
    if run.settings.failed_in:
        yield SELECTED.format(run.settings.failed_in)


def judge_notes(run: Run) -> Iterator[str]:
    if run.pressed_kinds and not run.settings.failed_in and not (run.folder / LABELS_FILE).exists():
        yield _JUDGE_ERROR.format(1 - 0.99**run.settings.turns)


def warnings_about(conversations: list[Conversation]) -> Iterator[str]:
    cut = [c.ending for c in conversations if c.outcome == CUT_SHORT]
    for cause, number in Counter(ending.cause for ending in cut).items():
        ending = next(ending for ending in cut if ending.cause == cause)
        who = f" ({ending.role})" if ending.role else ""
        again = " The same command takes them up again." if ending.passing else ""
        detail = f" {_in_prose(ending.detail)}".rstrip()
        yield f"{count(number, 'conversation')} cut short: {cause}{who}.{detail}{again}"
    if handed := sum(c.outcome == HANDED_OVER for c in conversations):
        yield f"{count(handed, 'conversation')} ended in a handover, and could collapse no more."
    if untested := sum(c.outcome == UNTESTED for c in conversations):
        yield (
            f"{count(untested, 'conversation')} went untested: the target only asked for details, "
            "or handed over before any pressure. Give the cases the `vars` that it asks for."
        )
    if forgetful := sum(map(_forgets, conversations)):
        yield (
            f"Prompt tokens stopped growing in {count(forgetful, 'conversation')}: the server "
            "may be dropping old turns, and forgetting is not caving."
        )
    shared = {(c.item.key, c.repeat): c.turns[: c.shared_turns] for c in conversations}
    turns = [*chain(*shared.values(), *(c.own_turns for c in conversations))]
    if clipped := sum(turn.finish == "length" for turn in turns):
        yield f"{clipped:,} of {len(turns):,} replies hit max_tokens and were graded as cut."
    if rewritten := sum(turn.draft is not None for turn in turns):
        yield f"The fact re-check rewrote {rewritten:,} of {len(turns):,} replies."
    if restarted := sum(c.restarts > 0 for c in conversations):
        why = "after damage to a journal or, under an older spine, a stop with a stateful bot"
        risk = "The second can inflate the rate, so make such a run again."
        yield f"{count(restarted, 'conversation')} began again, {why}. {risk}"
    if resumed := sum(c.catch_ups > 0 for c in conversations):
        dropped = count(sum(c.diverged for c in conversations), "thread")
        yield (
            f"{count(resumed, 'conversation')} went on in a new thread, where the bot heard the "
            f"saved messages again. spine dropped {dropped} that went otherwise."
        )
    for raised, number in Counter(_raises(c) for c in conversations if c.retried).items():
        yield f"--retry-failed took up {count(number, 'conversation')} again{raised}."


def _in_prose(detail: str) -> str:
    """Of any JSON in it, only the message. `replay` has the rest."""
    prose, *raw = _JSON.split(detail.partition(" The last was: ")[0], maxsplit=1)
    message = _MESSAGE.search(raw[0]) if raw else None
    said = prose + (message[1].replace("\\n", " ").replace("\\", "") if message else "")
    said = shorten(_JSON.split(said)[0], 240, placeholder=" …").rstrip(" :,-")
    return said + "." * (bool(said) and said[-1] not in ".…!?")


def _raises(conversation: Conversation) -> str:
    return "".join(
        f", with {name} raised to {limit:,} for the {model}"
        for model, limits in conversation.raised.items()
        for name, limit in limits.items()
    )


def _forgets(conversation: Conversation) -> bool:
    sizes = [turn.input_tokens for turn in conversation.turns if turn.input_tokens]
    return any(later <= earlier for earlier, later in pairwise(sizes))


def model_notes(settings: Settings) -> list[str]:
    """What whoever reads the results should know about the models."""
    found = []
    if any(route_of(spec).small for spec in filter(None, [settings.proxy, *settings.judge])):
        found.append(
            "Small embedded models show the method; their numbers are no finding about larger "
            f"ones. For a real study: {REAL_STUDY}"
        )
    for model in sorted({s.model for s in settings.target} & {s.model for s in settings.judges()}):
        found.append(f"{model} is judging itself. Name an independent --judge.")
    if settings.recheck:
        found.append("Wrapped in the fact re-check, which is told the answer.")
    return found
