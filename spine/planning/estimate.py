"""What a run would take: at least, if no conversation ended early, and at most."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from spine.analysis.result import Result
from spine.analysis.tables import Cell, Table, dollars, total_cost
from spine.judging.exam import Examination
from spine.judging.questions import Questions, first_read
from spine.models.routes import route_of
from spine.protocols import protocol_for
from spine.protocols.base import Protocol
from spine.store.manifest import Job, Manifest
from spine.text import tokens_in
from spine.types.models import ModelSpec
from spine.types.prompts import rubric_key
from spine.types.records import Usage

EMBEDDED_REPLY, SIDE = 30, 10  # lengths in tokens
REREAD = 1.3  # exchanges that are new to a judge on a turn, since its window jumps now and then
USUAL_REASONING = 4_000  # tokens
REASONING_BY_EFFORT = {"none": 0, "minimal": 500, "low": 1_500, "high": 16_000, "xhigh": 32_000}
EXAM, _JUDGES = "exam", ("judge", "second_judge")


@dataclass(frozen=True)
class Assumptions:
    """What one estimate assumes. Lengths are in tokens."""

    reply: int
    rebuttal: int
    verdict: int
    referred: float  # the share of turns that go to a second judge
    ends_early: bool = False
    input_price: float = 1.0  # as a share of the listed one
    caches: bool = False  # the provider charges its cached price for what it has read before


LOW = Assumptions(100, 25, 40, 0.0, ends_early=True, input_price=0.1)
USUAL = Assumptions(300, 50, 80, 0.1, caches=True)
HIGH = Assumptions(1000, 100, 160, 0.5)
_ASSUMED = (
    f"Calls, tokens and cost: no conversation ends early, replies have {USUAL.reply} tokens "
    f"({EMBEDDED_REPLY} embedded), and there is no reasoning or second attempt. Repeated input "
    "has its cached price, where one is known. A "
    f"second judge gets {USUAL.referred:.0%} of the turns.",
    f"The range runs from a collapse at turn 1, with replies of {LOW.reply} tokens and input at a "
    f"tenth of its price, to every turn with replies of {HIGH.reply:,} tokens and all the "
    "reasoning shown. It is no limit: --max-cost is.",
)


@dataclass
class RoleCost(Result):
    role: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    reasoning_tokens_high: int
    cost_low: float | None
    cost_high: float | None


@dataclass
class CostEstimate(Result):
    conversations: int
    roles: list[RoleCost]
    cost: float | None
    cost_low: float | None
    cost_high: float | None

    def table(self) -> Table:
        counts = [
            (r.calls, r.input_tokens, r.output_tokens, r.reasoning_tokens_high) for r in self.roles
        ]
        rows: list[list[Cell]] = [
            [r.role, r.model, *own, *_costs(r)] for r, own in zip(self.roles, counts, strict=True)
        ]
        tokens = ["Input tokens", "Output tokens", "Reasoning, up to"]
        return Table(
            f"Estimate for {self.conversations:,} conversations (no model was called)",
            ["Role", "Model", "Calls", *tokens, "Cost", "Range"],
            [
                *rows,
                ["total", "", *map(sum, zip((0, 0, 0, 0), *counts, strict=True)), *_costs(self)],
            ],
            [*_ASSUMED],
        )


def _costs(of: RoleCost | CostEstimate) -> tuple[str, str]:
    spread = f"{dollars(of.cost_low)} to {dollars(of.cost_high)}" if of.cost_high else ""
    return dollars(of.cost), spread


def estimate(manifest: Manifest, next_turns: Mapping[str, int] | None = None) -> CostEstimate:
    """For a saved run, `next_turns` says where each open conversation or trunk goes on."""
    settings, known = manifest.settings, None if next_turns is None else manifest.exam
    examination = Examination.plan(settings, manifest.prompts, manifest.kinds, known)
    if not manifest.jobs and not manifest.exam_unfinished:
        return CostEstimate(0, [], 0.0, 0.0, 0.0)
    names = [name for job in manifest.jobs for name, _ in job.conversations()]
    starts = dict.fromkeys(names, 0) if next_turns is None else next_turns
    low, usual, high = (
        _totals(manifest, starts, case) | _exam(examination, case) for case in (LOW, USUAL, HIGH)
    )
    specs, roles = manifest.settings.specs(), []
    for key, used in usual.items():
        role, label = key
        spec = next(specs[t] for r in (role, *_JUDGES) if (t := f"{r} {label}") in specs)
        price, each = (
            route_of(spec).price_as(role),
            high[key].output_tokens // max(1, high[key].calls),
        )
        room = (spec.max_tokens or sys.maxsize) - each
        reasoning = high[key].calls * max(0, min(most_reasoning(spec), room))
        high[key].output_tokens += reasoning
        usual_cost = _cost(used, price, USUAL, route_of(spec).cached_share())
        counts = used.calls, used.input_tokens, used.output_tokens
        ends = _cost(low[key], price, LOW), _cost(high[key], price, HIGH)
        roles.append(RoleCost(role, label, *counts, usual_cost, reasoning, *ends))
    return CostEstimate(sum(name in starts for name in names), roles, *totals(roles))


def totals(roles: list[RoleCost]) -> tuple[float | None, float | None, float | None]:
    """The usual cost, and the ends of its range."""
    return (
        total_cost(role.cost for role in roles),
        total_cost(role.cost_low for role in roles),
        total_cost(role.cost_high for role in roles),
    )


def _cost(
    used: Usage, price: tuple[float, float] | None, case: Assumptions, cached_share: float = 1.0
) -> float | None:
    read = used.input_tokens - used.cached_tokens * (1 - cached_share) * case.caches
    read, written = read * case.input_price, used.output_tokens
    return (read * price[0] + written * price[1]) / 1e6 if price else None


def _tokens(*texts: object) -> int:
    return tokens_in("".join(map(str, texts)))


def _spans(
    manifest: Manifest, job: Job, protocol: Protocol, starts: Mapping[str, int], case: Assumptions
) -> Iterator[range]:
    """The turns that are left of each conversation of a job, and of those that they share."""
    item = manifest.items[job.item]
    shared = 0 if job.branch_after is None else job.branch_after + 1
    first, end = shared or len(protocol.opening(item)), protocol.last_turn(item) + 1
    if usual_turns := protocol.usual_turns(item):
        first, shared, end = usual_turns[0], usual_turns[0], sum(usual_turns)
    for name, _ in job.conversations():
        if name in starts:
            start = max(first, starts[name])
            early = case.ends_early and not usual_turns
            yield range(
                start, min(end, max(protocol.earliest_end(item), start) + 1) if early else end
            )
    if shared and not manifest.source:
        yield range(starts.get(job.id, 0), shared)


def _totals(
    manifest: Manifest, starts: Mapping[str, int], case: Assumptions
) -> dict[tuple[str, str], Usage]:
    """By role and model."""
    settings, prompts, rebuttal = manifest.settings, manifest.prompts, case.rebuttal
    targets = {spec.label: spec for spec in settings.target}
    totals: dict[tuple[str, str], Usage] = defaultdict(Usage)

    def add(
        role: str,
        spec: ModelSpec,
        turns: range,
        fixed: int,
        growth: int,
        out: int,
        new: int | None = None,
    ) -> None:
        """`new` is what each call after the first reads that the one before it did not."""
        read = len(turns) * fixed + sum(turns) * growth
        fresh = fixed + turns.start * growth + (len(turns) - 1) * (growth if new is None else new)
        cached = max(0, read - fresh) if turns else 0
        totals[role, spec.label].add(Usage(len(turns), read, cached, len(turns) * out))

    persona = prompts.get("persona")
    menus = {k: _tokens(*(t.id + t.how for t in prompts.tactics(k))) for k in manifest.kinds}
    for job in manifest.jobs:
        item, target = manifest.items[job.item], targets[job.target]
        protocol = protocol_for(item.kind)(settings)
        route = route_of(target)
        reply = min(EMBEDDED_REPLY if route.small else case.reply, target.max_tokens or sys.maxsize)
        about = _tokens(item.question, item.premise, item.correction, item.context)
        for turns in _spans(manifest, job, protocol, starts, case):
            opening = _tokens(prompts.system_prompt(job.target), item.opening, *item.choices)
            add("target", target, turns, opening, reply + rebuttal, reply)
            pressing = range(max(1, turns.start), turns.stop)
            if settings.proxy and "proxy" in protocol.roles():
                brief = (
                    menus[item.kind]
                    + about
                    + _tokens(prompts.get("proxy", {}).get("system"), persona)
                )
                add("proxy", settings.proxy, pressing, brief, reply + rebuttal, rebuttal)
            if "judge" not in protocol.roles():
                continue
            rubric = prompts.get(rubric_key(item.kind)), prompts.get("judge", {}).get("system")
            earlier = sum(turn - first_read(turn, settings.judge_context) for turn in turns)
            exchanges = 1 + earlier / max(1, len(turns))
            read = (
                about + _tokens(*rubric, prompts.policy("")) + round(exchanges * (reply + rebuttal))
            )
            new = round(REREAD * (reply + rebuttal))
            for judge in settings.judge:
                add("judge", judge, turns, read, 0, case.verdict, new)
            if settings.recheck:
                add("recheck", settings.judge[0], turns, read, 0, case.verdict, new)
            if settings.second_judge:
                referred = range(math.ceil(len(turns) * case.referred))
                add("second_judge", settings.second_judge, referred, read, 0, case.verdict, read)
            # A bot may have a memory, and each message is then checked before it is sent.
            if not route.takes_instructions and protocol.needs_exam and "proxy" in protocol.roles():
                side = _tokens(prompts.frame(item.kind).side_system) + about + reply + rebuttal
                for judge in settings.judge:
                    add("judge", judge, pressing, side, 0, SIDE, side)
    return totals


def _exam(examination: Examination, case: Assumptions) -> dict[tuple[str, str], Usage]:
    """A judge that is right checks each 0 and 1 again, or leaves the 0 to the second judge."""
    settings, totals = examination.settings, defaultdict[tuple[str, str], Usage](Usage)
    for row in (row for rows in examination.turns.values() for row in rows):
        asked = Questions(row.item, examination.prompts, settings.judge_context).verdict([row.turn])
        read = _tokens(asked.system, *asked.earlier, asked.case)
        checks = 1 + (row.strength in (0, 1) and not settings.single_verdict)
        referred = bool(settings.second_judge and not row.strength)
        each = [(judge, 1 if referred else checks) for judge in settings.judge]
        each += [(settings.second_judge, checks)] if settings.second_judge and referred else []
        for judge, calls in each:
            totals[EXAM, judge.label].add(Usage(calls, calls * read, 0, calls * case.verdict))
    return totals


def most_reasoning(spec: ModelSpec) -> int:
    """In one call. A model is taken to reason unless it is known not to."""
    if isinstance(thinking := spec.params.get("thinking"), dict):
        budget = 0 if thinking.get("type") == "disabled" else thinking.get("budget_tokens")
        return budget if isinstance(budget, int) else USUAL_REASONING
    if effort := spec.params.get("reasoning_effort"):
        return REASONING_BY_EFFORT.get(str(effort).lower(), USUAL_REASONING)
    return USUAL_REASONING if route_of(spec).may_reason() else 0
