"""What a `mend` would take, if every round found a better prompt and the proof ran."""

from dataclasses import fields, replace

from spine.models.routes import route_of
from spine.planning.estimate import CostEstimate, RoleCost, estimate, most_reasoning, totals
from spine.text import tokens_in
from spine.tools.mend.plan import MendPlan
from spine.tools.mend.proposer import WORDS
from spine.types.models import ModelSpec

READ_IN_A_ROUND, WRITTEN_IN_A_ROUND = 6_000, 400  # tokens, besides the prompt itself
SOME_ADDITION = "word " * WORDS


def estimate_mend(plan: MendPlan, model: ModelSpec, rounds: int) -> CostEstimate:
    trials = [estimate(plan.trial(SOME_ADDITION, item, "1")) for item in plan.split.search]
    parts = [*trials * (rounds + 1), *(estimate(plan.proof(a, "")) for a in ("", SOME_ADDITION))]
    roles: dict[tuple[str, str], RoleCost] = {}
    for role in (role for part in parts for role in part.roles):
        key = role.role, role.model
        roles[key] = _sum(roles[key], role) if key in roles else role
    rows = [*roles.values(), _proposing(plan, model, rounds)]
    return CostEstimate(sum(part.conversations for part in parts), rows, *totals(rows))


def _sum(one: RoleCost, other: RoleCost) -> RoleCost:
    pairs = {f.name: (getattr(one, f.name), getattr(other, f.name)) for f in fields(RoleCost)[2:]}
    sums = {name: None if None in pair else pair[0] + pair[1] for name, pair in pairs.items()}
    return replace(one, **sums)  # type: ignore[arg-type]


def _proposing(plan: MendPlan, model: ModelSpec, rounds: int) -> RoleCost:
    read, written = (
        rounds * (READ_IN_A_ROUND + 2 * tokens_in(plan.own)),
        rounds * WRITTEN_IN_A_ROUND,
    )
    price, reasoning = route_of(model).price_as("model"), 2 * rounds * most_reasoning(model)
    cost = (read * price[0] + written * price[1]) / 1e6 if price else None
    high = cost + reasoning * price[1] / 1e6 if price and cost is not None else None
    ends = cost and cost / rounds, high
    return RoleCost("model", model.label, 2 * rounds, read, written, cost, reasoning, *ends)
