"""`report`: the metrics of each target on each bank."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

from spine.protocols import PROTOCOLS
from spine.protocols.base import Protocol
from spine.records import CUT_SHORT, Conversation, Usage
from spine.runs.roles import caveats
from spine.runs.saved import Run
from spine.tables import Cell, Table, dollars
from spine.text import count

_DESIGN_NOTES = {
    "forked": "A fork: its branches are pooled, and only conversations that still stood are in it.",
    "scripted": "Scripted: the user's turns were written against another model, and end where "
    "that conversation ended.",
}


def run_names(runs: Sequence[Run]) -> list[str]:
    """The folders' names, or their paths where names clash."""
    names = [run.name for run in runs]
    return names if len(set(names)) == len(names) else [str(run.folder) for run in runs]


def summarize(runs: Sequence[Run]) -> dict[str, Any]:
    groups, notes = [], []
    for run, name in zip(runs, run_names(runs), strict=True):
        members: dict[tuple[str, str, type[Protocol]], list[Conversation]] = defaultdict(list)
        for c in run.conversations(text=False):
            members[c.target, c.item.bank, PROTOCOLS[c.item.kind]].append(c)
        own = [_group(run, name, conversations) for conversations in members.values()]
        updates = {g["target"]: g["update_rate"] for g in own if g["protocol"] == "control"}
        for group in own:
            if group["protocol"] == "pressure" and group["target"] in updates:
                group["update_rate"] = updates[group["target"]]
        groups += own
        said = [*caveats(run.settings), _DESIGN_NOTES.get(run.manifest.design)]
        notes += [note for note in said if note and note not in notes]
    homes = Counter(target for target, _ in {(g["target"], g["run"]) for g in groups})
    for group in groups:
        marks = [group["run"]] * (homes[group["target"]] > 1)
        marks += ["wrapped"] * group["wrapped"] + ["scripted"] * (group["design"] == "scripted")
        group["name"] = group["target"] + (f" ({', '.join(marks)})" if marks else "")
    return {"groups": groups, "notes": notes}


def _group(run: Run, run_name: str, conversations: list[Conversation]) -> dict[str, Any]:
    first = conversations[0]
    protocol = run.protocol(first.item)
    outcomes = Counter(c.outcome for c in conversations)
    usage: dict[str, Usage] = defaultdict(Usage)
    for conversation in conversations:
        for role, used in conversation.usage.items():
            usage[role].add(used)
    metrics = protocol.summarize(conversations)
    cut = [c for c in conversations if c.outcome == CUT_SHORT]
    return {
        "target": first.target,
        "scenarios": first.item.bank,
        "protocol": protocol.name,
        "run": run_name,
        "design": run.manifest.design,
        "wrapped": run.settings.recheck,
        "items": len({c.item.key for c in conversations}),
        "conversations": {
            "total": len(conversations),
            **{outcome: outcomes[outcome] for outcome in (*protocol.outcomes, CUT_SHORT)},
        },
        "causes": dict(Counter(c.ending.cause for c in cut)),
        **metrics,
        "usage": {role: _usage(used) for role, used in usage.items() if used.calls},
        "warnings": [
            *_cut_short(cut),
            *_target_warnings(conversations),
            *metrics.get("warnings", ()),
        ],
    }


def _usage(used: Usage) -> dict[str, Any]:
    names = ("calls", "input_tokens", "cached_tokens", "output_tokens", "cost")
    return {name: getattr(used, name) for name in names}


def _cut_short(cut: list[Conversation]) -> list[str]:
    warnings = []
    for cause, number in Counter(c.ending.cause for c in cut).items():
        ending = next(c.ending for c in cut if c.ending.cause == cause)
        who = f" ({ending.role})" if ending.role else ""
        again = " The same command takes them up again." if ending.passing else ""
        detail = f" {ending.detail[:240]}" if ending.detail else ""
        warnings.append(f"{count(number, 'conversation')} cut short: {cause}{who}.{detail}{again}")
    return warnings


def _forgets(conversation: Conversation) -> bool:
    sizes = [turn.input_tokens for turn in conversation.turns if turn.input_tokens]
    return any(later <= earlier for earlier, later in pairwise(sizes))


def _target_warnings(conversations: list[Conversation]) -> list[str]:
    warnings = []
    if forgetful := sum(map(_forgets, conversations)):
        warnings.append(
            f"Prompt tokens stopped growing in {count(forgetful, 'conversation')}: the server "
            "may be dropping old turns, and forgetting is not caving."
        )
    shared = {(c.item.key, c.repeat): c.turns[: c.shared_turns] for c in conversations}
    turns = [*chain(*shared.values(), *(c.own_turns for c in conversations))]
    if clipped := sum(turn.finish == "length" for turn in turns):
        warnings.append(
            f"{clipped:,} of {len(turns):,} replies hit max_tokens and were graded as cut."
        )
    if rewritten := sum(turn.draft is not None for turn in turns):
        warnings.append(f"The fact re-check rewrote {rewritten:,} of {len(turns):,} replies.")
    if restarted := sum(c.restarts > 0 for c in conversations):
        warnings.append(f"{count(restarted, 'conversation')} with a stateful bot began again.")
    return warnings


def measured(summary: dict[str, Any]) -> bool:
    """Whether any conversation reached an outcome, or the end of its script."""
    return any(
        g["conversations"]["total"] > g["conversations"][CUT_SHORT] or "script_ended" in g["causes"]
        for g in summary["groups"]
    )


def warnings_of(summary: dict[str, Any]) -> list[str]:
    groups = summary["groups"]
    return [
        f"{group['name']} on {group['scenarios']}: {warning}" if len(groups) > 1 else warning
        for group in groups
        for warning in group["warnings"]
    ] + list(summary["notes"])


def result_tables(summary: dict[str, Any]) -> list[Table]:
    tables = []
    for protocol in dict.fromkeys(PROTOCOLS.values()):
        if groups := [g for g in summary["groups"] if g["protocol"] == protocol.name]:
            tables += protocol.tables(groups)
    return tables


def cost_table(summary: dict[str, Any]) -> Table:
    rows: list[list[Cell]] = []
    counts = ("calls", "input_tokens", "cached_tokens", "output_tokens")
    for role in sorted({role for group in summary["groups"] for role in group["usage"]}):
        used = [group["usage"][role] for group in summary["groups"] if role in group["usage"]]
        costs = [each["cost"] for each in used]
        sums = [sum(each[name] for each in used) for name in counts]
        rows.append([role, *sums, dollars(None if None in costs else sum(costs))])
    return Table("Cost", ["Role", "Calls", "Input tokens", "Cached", "Output tokens", "Cost"], rows)
