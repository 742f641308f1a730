"""`check`: a file of cases, or two turns with a bot."""

import json as jsonlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from spine.cli import flags
from spine.cli.cases import kinds_of
from spine.cli.output import print_json, say
from spine.errors import BadInput, Halt
from spine.planning.options import TAKEN_BY, named_values, read_options
from spine.process.streams import running_bots
from spine.readers.yaml import read_yaml
from spine.text import count, printable
from spine.text.redaction import redact
from spine.types.models import ModelSpec
from spine.types.settings import Settings
from spine.types.validation import validate

if TYPE_CHECKING:
    from spine.tools.bot_check import BotCheck, Step

EVENTS_SHOWN, LINE_SHOWN = 8, 2000


@flags.with_settings(*TAKEN_BY["check"])
def check(
    file: Annotated[
        str | None,
        Argument(
            metavar="[FILE]",
            help="A file or folder of cases, or a bot: its file, http:FILE, "
            "python:module:function or vllm:NAME@URL.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            "--model", metavar="MODEL", help="Reads each case, and lists those that do not fit."
        ),
    ] = None,
    model_option: flags.ModelOption = None,
    var: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="One of a case's vars, which the bot needs. Repeatable."),
    ] = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """Report every problem in a file of cases, or hold two turns with a bot and show them."""
    if (file is not None) + len(options.get("target", ())) != 1:
        raise BadInput("Name one thing to check: a file of cases, a bot's file or a --target.")
    settings, _ = read_options("check", options | flags.given(target=_as_bot(file or "")))
    if settings.target and model:
        raise BadInput("--model reads a file of cases, and not a bot.")
    if model:
        _read_cases(file or "", model, model_option, settings, as_json=json)
    elif settings.target:
        _check_bot(settings.with_model_options().target[0], var or [], as_json=json)
    else:
        _check_cases(file or "", settings, as_json=json)


def _as_bot(name: str) -> str | None:
    from spine.models.routes import PREFIXES

    path, (route, colon, _) = Path(name).expanduser(), name.partition(":")
    if colon and route in PREFIXES and not path.exists():
        return name
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        with suppress(BadInput, OSError):
            keys = read_yaml(path)
            if (
                isinstance(keys, dict)
                and len({"url", "body", "form", "reply", "format"} & keys.keys()) > 1
            ):
                return f"http:{path}"
    return None


def _check_cases(file: str, settings: Settings, *, as_json: bool | None) -> None:
    from spine.planning.banks import load_bank, reading_of

    items = load_bank(file, reading_of(settings), say)
    if as_json:
        print_json([item.model_dump(exclude_defaults=True) for item in items])
    else:
        print(printable(f"{file}: {count(len(items), 'case')} ({kinds_of(items)}), no problems."))


def _read_cases(
    file: str, name: str, options: list[str] | None, settings: Settings, *, as_json: bool | None
) -> None:
    from spine.launch.watch import Watcher, run_sync
    from spine.planning.banks import load_bank, reading_of
    from spine.tools.case_check import CHECKER, check_cases

    items, model = load_bank(file, reading_of(settings), say), validate(ModelSpec, name, "--model")
    model = model.with_options(named_values(options, "model_option"), CHECKER)
    found = run_sync(check_cases(items, model, settings, Watcher(say)))
    lines = [f"{file}: {case}: {reason}" for case, reason in found.misfits.items()]
    lines += [f"{file}: {case}: not read ({cause})" for case, cause in found.unread.items()]
    lines.append(
        f"The model read {count(found.read, 'case')}, of which {len(found.misfits):,} do not fit."
    )
    print_json(found.to_json()) if as_json else print("\n".join(map(printable, lines)))
    raise Exit(BadInput.exit_code if found.misfits else Halt.exit_code if found.unread else 0)


def _check_bot(spec: ModelSpec, pairs: list[str], *, as_json: bool | None) -> None:
    from spine.launch.watch import run_sync
    from spine.tools.bot_check import check_bot

    if not all("=" in pair for pair in pairs):
        raise BadInput("--var takes NAME=VALUE, such as customer_id=C-17.")
    with running_bots():
        found = run_sync(check_bot(spec, say, dict(pair.split("=", 1) for pair in pairs)))
    show_check(found, as_json=as_json)


def show_check(found: "BotCheck", *, as_json: bool | None, **more: object) -> None:
    """It exits if the check found a problem. `more` goes into the JSON."""
    if as_json:
        print_json({"ok": not found.problem, **_hidden(asdict(found)), **more})
    else:
        print("\n".join(map(printable, _lines(found))))
    if found.problem:
        say(f"spine: {redact(found.problem)}")
        raise Exit(found.exit_code)


def _hidden(value: Any) -> Any:
    if isinstance(value, dict):
        return {redact(name): _hidden(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [*map(_hidden, value)]
    return redact(value) if isinstance(value, str) else value


def _shown(value: Any) -> str:
    text = jsonlib.dumps(_hidden(value), ensure_ascii=False)
    return text if len(text) <= LINE_SHOWN else f"{text[:LINE_SHOWN]}... (--json has it all)"


def _lines(found: "BotCheck") -> Iterator[str]:
    for number, step in enumerate(found.turns):
        again = number and found.turns[number - 1].turn == step.turn
        yield f"Turn {step.turn}" + (", with the tools' results" if again else "")
        for label, lines in (("Sent", _sent), ("Came back", _received), ("Read", _read)):
            for place, line in enumerate(lines(step)):
                yield f"  {'' if place else label:<11}{line}"
        yield ""
    if found.shape:
        yield "The paths in the last answer:"
        yield from (f"  {line}" for line in found.shape)
    yield from (f"! {redact(note)}" for note in found.notes)
    if not found.problem:
        memory = "keeps its own state" if found.stateful else "is sent the whole history"
        yield from ["The bot recalled the name from its first turn."] * bool(found.recalled)
        yield f"{found.target}: {count(found.turns[-1].turn + 1, 'turn')} read. It {memory}."


def _sent(step: "Step") -> Iterator[str]:
    if step.sent.url:
        yield f"{step.sent.method} {redact(step.sent.url)}"
    yield from (f"{name}: {redact(value)}" for name, value in step.sent.headers.items())
    yield "nothing" if step.sent.body is None else _shown(step.sent.body)


def _received(step: "Step") -> Iterator[str]:
    if not (got := step.received):
        return
    events = got.events
    if got.status:
        number = f", {count(len(events), 'event')}" if got.streamed else ""
        yield f"HTTP {got.status}, {got.content_type}{number}"
    if got.cookies:
        yield f"cookies: {', '.join(got.cookies)}"
    lines, half = [*map(_shown, events)], EVENTS_SHOWN // 2
    if len(lines) > EVENTS_SHOWN + 1:
        lines[half:-half] = [f"... {len(lines) - EVENTS_SHOWN:,} more"]
    yield from lines


def _read(step: "Step") -> Iterator[str]:
    if read := step.read:
        if read.greeting:
            yield f"greeting: {_shown(read.greeting)}"
        yield f"reply: {jsonlib.dumps(redact(read.reply), ensure_ascii=False)}"
        if read.reasoning:
            yield f"reasoning: {_shown(read.reasoning)}"
        yield f"session: {'none' if read.session is None else _shown(read.session)}"
        calls = " ".join(redact(", ".join(map(str, read.tool_calls))).split())
        yield f"tool calls: {calls or 'none'}"
        yield f"ended: {'yes' if read.ended else 'no'}"
