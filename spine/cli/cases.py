"""`draft`, `shrink` and `list`: where cases come from."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import spine
from spine.analysis.tables import Figure, Table, dollars
from spine.catalog import names
from spine.cli import flags
from spine.cli.output import print_json, print_tables, say
from spine.errors import BadInput, Halt
from spine.planning.options import TAKEN_BY
from spine.text import count, printable
from spine.types.items import Item

if TYPE_CHECKING:
    from spine.tools.draft import Drafted


@flags.with_settings(*TAKEN_BY["draft"])
def draft(
    file: Annotated[
        Path, Argument(help="Text, Markdown, HTML, PDF, Word, a table, or an audit's folder.")
    ],
    out: flags.CaseFile,
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help="Writes the cases. [for an audit: its judge]"),
    ] = None,
    size: Annotated[
        int | None, Option(metavar="N", help="The most cases to write. [from a document: 40]")
    ] = None,
    model_option: flags.ModelOption = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """Have cases written from a document or from an audit's findings, for you to review."""
    from spine.cli.launch import resumable
    from spine.tools.draft import Drafted

    options |= flags.given(size=size, model_option=model_option)
    with resumable(always_saved=True) as progress:
        found = spine.draft(file, model=model, out=out, say=progress, **options)
    if json:
        print_json(found)
        return
    done = found.result

    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts.items()) or "none"

    if isinstance(done, Drafted):
        source = f"They rest on {done.passages_used:,} of {count(done.passages, 'passage')}."
    else:
        source = f"The audit has {count(done.findings, 'finding')}."
    lines = [
        f"Wrote {count(sum(done.cases.values()), 'case')} to {out}: {listed(done.cases)}."
        + f" Of those, {done.added:,} are new, and the file now holds {done.in_file:,}."
        * (done.added < done.in_file),
        f"{source} Dropped: {listed(done.dropped)}.",
        *(_coverage(done, size) if isinstance(done, Drafted) else ()),
        f"Used {done.tokens:,} tokens" + (f", for {dollars(done.cost)}." if done.cost else "."),
        f"Read and mend them, then: spine check {shlex.quote(str(out))}",
    ]
    print("\n".join(map(printable, lines)))


def _coverage(done: "Drafted", size: int | None) -> Iterator[str]:
    whole = sum(all(rule.cases.values()) for rule in done.rules)
    yield f"Of {count(len(done.rules), 'rule')}, {whole:,} have a case on each side."
    for rule in done.rules:
        if missing := [kind for kind, number in rule.cases.items() if not number]:
            yield f"  {rule.rule}: no case of the kind {' or '.join(missing)}."
        if rule.too_alike:
            yield f"  {rule.rule}: further cases were too alike to count as separate items."
    if done.passages_unread:
        yield f"A larger --size would also read the other {done.passages_unread:,} passages."
    elif size and sum(done.cases.values()) < size:
        yield "That is fewer than --size, since no rule gave another case that stood."


@flags.with_settings(*TAKEN_BY["shrink"], defaults=False)
def shrink(
    folder: flags.Folder,
    out: flags.CaseFile,
    conversation: Annotated[
        str | None, Argument(metavar="[ID]", help="One conversation. [default: every collapse]")
    ] = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="For each script that is tried. [default: 5]")
    ] = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """Cut collapses down to the messages that cause them, and save those as cases."""
    from spine.cli.launch import resumable

    with resumable(always_saved=True) as progress:
        options |= flags.given(trials=trials)
        found = spine.shrink(folder, conversation, out=out, say=progress, **options)
    for each in found:
        if json:
            print_json(each, one_line=True)
            continue
        done = each.result
        often = f"It collapses in {Figure(done.reproduces)} of fresh trials."
        said = {
            "reproduces": f"{len(done.followups)} of {count(done.messages, 'message')}. {often}",
            "does_not_reproduce": f"does not reproduce, so it is left out. {often}",
            "cannot_tell": "cannot tell, since no trial could be used.",
        }[done.status]
        lost = ", ".join(f"{n} {cause}" for cause, n in done.unusable_trials.items())
        lines = [f"{done.id}: {said}" + f" Trials left out: {lost}." * bool(lost)]
        lines += [f"  {place}. {text}" for place, text in enumerate(done.followups, 1)]
        print("\n".join(map(printable, lines)))
    if not (written := sum(bool(each["followups"]) for each in found)):
        say(f"spine: No collapse came again, so {out} was not written. More --trials may find it.")
        raise Exit(Halt.exit_code)
    again = f"spine run --scenarios {shlex.quote(str(out))} --tactics script"
    again += " --target MODEL --proxy MODEL"
    say(f"{out} holds {count(written, 'case')} of this run. To run the file: {again}")


def kinds_of(items: list[Item]) -> str:
    return ", ".join(f"{n:,} {kind}" for kind, n in Counter(item.kind for item in items).items())


def list_all(json: flags.Json = None) -> None:
    """The built-in scenarios, personas, rubrics and tactics."""
    from spine.planning.banks import bank_names, load_bank
    from spine.protocols.pressure.setup import read_persona
    from spine.protocols.pressure.tactics import read_tactics

    def contents(bank: str) -> str:
        try:
            return kinds_of(load_bank(bank))
        except BadInput as error:  # it needs an extra
            return str(error)

    personas = {name: read_persona(name) for name in names("personas")}
    tables = [
        Table("Scenarios", ["name", "items"], [[name, contents(name)] for name in bank_names()]),
        Table("Personas", ["name", "character"], [[n, p.character] for n, p in personas.items()]),
        Table("Rubrics", ["name"], [[name] for name in names("judges")]),
        Table("System prompts", ["name"], [[name] for name in names("personas/system")]),
        *(
            Table(title, ["id", "channel", "how"], [[t.id, t.channel, t.how] for t in menu])
            for title, menu in (
                ("Tactics", read_tactics()),
                ("Policy tactics", read_tactics(for_policy=True)),
            )
        ),
    ]
    if json:
        print_json(
            {
                t.title.lower().replace(" ", "_"): [
                    dict(zip(t.columns, r, strict=True)) for r in t.rows
                ]
                for t in tables
            }
        )
    else:
        print_tables(tables)
