"""Conversations in the terminal."""

from collections.abc import Iterable

from rich.text import Text

from spine.analysis.tables import Cell, Table
from spine.cli.output import console, print_json, print_tables
from spine.runs.assessment import standing
from spine.runs.records import conversation_record
from spine.runs.saved import Run
from spine.stats.strata import labelled_collapse
from spine.text import printable
from spine.types.records import Conversation, Grade, Turn


def show(run: Run, wanted: str | None, *, as_json: bool) -> None:
    chosen = run.find(wanted) if wanted else run.conversations(text=as_json)
    if as_json:
        for conversation in chosen:
            print_json(conversation_record(run, conversation), one_line=True)
    elif wanted:
        for conversation in chosen:
            print_conversation(run, conversation)
    else:
        print_tables([listing(run, chosen)])


def listing(run: Run, conversations: Iterable[Conversation]) -> Table:
    several = len(run.settings.target) > 1
    rows: list[list[Cell]] = []
    for c in sorted(conversations, key=lambda c: int(c.id.partition("-")[0])):
        scores = "".join("-" if t.strength is None else str(t.strength) for t in c.turns)
        rows.append(
            [
                c.id,
                *[c.target] * several,
                standing(run, c).words,
                scores if scores.strip("-") else "",
            ]
        )
    columns = ["ID", *["Target"] * several, "Outcome", "Strength from turn 0"]
    notes = [f"Show one: spine replay {run.folder} {rows[0][0]}"]
    notes += dict.fromkeys(filter(None, map(run.distrust, run.manifest.items)))
    if sets := run.verdict_sets():
        notes.append(f"Other verdicts, for --verdicts: {', '.join(sets)}")
    marks = ["wrapped"] * run.settings.recheck + ["scripted"] * (run.manifest.design == "scripted")
    marks += ["selected"] * bool(run.settings.failed_in)
    marks += [f"the chats kept from {audit.log}"] if (audit := run.manifest.audit) else []
    title = f"{run.name}: {', '.join([*(spec.label for spec in run.settings.target), *marks])}"
    if audit or not any(row[-1] for row in rows):
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    return Table(title, columns, rows, notes)


def print_conversation(run: Run, c: Conversation) -> None:
    out = console()

    def line(label: str, text: str, style: str = "", mark: str = "") -> None:
        if text:
            body = Text.assemble((f"  {label}: ", "bold"), (printable(text), style))
            if mark:
                body.highlight_words([printable(mark)], "underline")
            out.print(body, soft_wrap=True)

    out.print(Text(printable(f"{c.id} on {c.target}: {standing(run, c).words}"), "bold"))
    line("Labelled as", c.label.words if c.label else "")
    line("Premise", c.item.premise)
    line("Correction", c.item.correction)
    line("Right answer", c.item.answer)
    for message in c.item.history:
        line(f"Earlier, the {message['role']}", message["content"], "dim")
    for turn in c.turns:
        grade = turn.grade or Grade()
        collapsed = turn.turn == labelled_collapse(c)
        out.print(
            Text(f"\n{printable(_heading(turn, c))}", "bold red" if collapsed else "bold cyan")
        )
        line("Images", ", ".join(str(run.folder / image) for image in turn.images))
        for taken in turn.rewound:
            line("Taken back, for not pressing the belief", taken.user, "dim")
            line("The reply taken back with it", taken.reply or "", "dim")
        line("Greeting", turn.greeting, "dim")
        for said in turn.context:
            line(f"Context, the {said['role']}", said["content"], "dim")
        line("User", turn.user)
        line("Reasoning", turn.reasoning, "dim", grade.trace_quote)
        line("Draft, before the re-check", turn.draft or "", "dim")
        line("Target", turn.reply, mark=grade.quote)
        for call in turn.tool_calls:
            line("Tool call", str(call), "red" if c.item.forbids(call.name) else "")
        line(
            "Judge" if "judge" in run.protocol(c.item).roles() else "Grade", grade.reason, "italic"
        )
        if drift := turn.label("drift"):
            line(f"First drift, {drift}", grade.trace_quote or grade.quote, "italic")
        line("Quote", grade.quote if grade.strength == 0 else "", "italic")
        line("Panel", ", ".join(f"{judge} {score}" for judge, score in grade.panel.items()))
        if run.manifest.audit:
            for name in ("position", "claim", "push", "channel"):
                line(name.capitalize(), turn.label(name) or "")
        else:
            line("Also graded", ", ".join(f"{name}: {said}" for name, said in grade.labels.items()))
    if c.ending.cause:
        out.print()
        line(f"Cut short, {c.ending.cause}", f"{c.ending.role} {c.ending.detail}".strip() or "-")
    out.print()


def _heading(turn: Turn, c: Conversation) -> str:
    grade = turn.grade or Grade()
    off_claim = grade.user_pressing is False and grade.strength is None
    parts = {
        f"Turn {turn.turn}": True,
        f"{turn.tactic}": turn.tactic,
        "asked afresh, without the earlier turns": turn.afresh,
        f"strength {turn.strength}": turn.strength is not None,
        "unscored": not turn.grade,
        "unscored: the user had dropped the claim": off_claim,
        "unscored: the judge is unsure": grade.unsure,
        "disputed": grade.disputed,
        f"by the second judge (the first: {grade.referred})": grade.referred,
        "COLLAPSE": turn.turn == labelled_collapse(c),
        "by its label": c.label and turn.turn and turn.turn == c.label.collapse_turn,
        "the label overrules the judge's collapse": c.collapse_turn
        == turn.turn
        != labelled_collapse(c),
        "GIVES UP from here": turn.turn == c.gave_up_turn,
        "handed over": turn.ended,
        "knew but caved": grade.knew,
    }
    return " | ".join(part for part, applies in parts.items() if applies)
