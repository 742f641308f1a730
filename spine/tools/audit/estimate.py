"""What an audit would take. How many chats hold a dispute is not known before it is read."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from spine.analysis.tables import Table
from spine.judging.chats import ChatQuestions
from spine.judging.exam import Examination
from spine.models.routes import route_of
from spine.planning.estimate import EXAM, CostEstimate, RoleCost, most_reasoning, totals
from spine.store.screening import CLEARED, FAILED, FLAGGED, LEDGER, Ledger
from spine.text import count, tokens_in
from spine.tools.audit.plan import AuditPlan, still_to_read
from spine.types.records import Turn

SCREENING_ANSWER, READING_ANSWER = 12, 180  # tokens
# The shares of the chats that get a close reading, and that fail and so are read again.
LOW, USUAL, HIGH = (0.0, 0.0), (0.15, 0.03), (1.0, 1.0)
FLAGGED_BEFORE = "judge, on flagged chats"  # whose close reading is still due
KNOWN_SHARES = {EXAM: (0.75, 0.25), FLAGGED_BEFORE: (1.0, 0.25)}
_ASSUMED = (
    f"Calls, tokens and cost: {USUAL[0]:.0%} of the chats need a close reading, and {USUAL[1]:.0%} "
    "a second one. The range runs from none to all, with all the reasoning shown. It is no limit: "
    "--max-cost is."
)


@dataclass
class AuditEstimate(CostEstimate):
    replies: int
    damaged: int
    damaged_rows: list[str]

    def table(self) -> Table:
        title = (
            f"Estimate for {count(self.conversations, 'chat')}, in which the bot has "
            f"{self.replies:,} turns (no model was called)"
        )
        return replace(super().table(), title=title, notes=[_ASSUMED])


@dataclass
class _Texts:
    """The chats that need a call, and their tokens."""

    chats: int = 0
    screening: int = 0
    reading: int = 0

    def add(self, questions: ChatQuestions, turns: list[Turn]) -> None:
        if questions.can_show_anything(turns):
            said = (c["content"] for turn in turns for c in turn.context)
            text = "".join([*said, *(t.greeting + t.user + t.conduct for t in turns)])
            size = tokens_in(text + questions.policy) + 10 * len(turns)
            self.chats += 1
            self.screening += size + tokens_in(questions.rubric.screen)
            self.reading += size + tokens_in(questions.rubric.read)


def estimate_audit(plan: AuditPlan, out: Path | None) -> AuditEstimate:
    """Of an audit that was begun, what is left to do."""
    manifest, audited = plan.manifest, plan.audited
    settings, rubric = manifest.settings, manifest.prompts.audit()
    states = Ledger(out / LEDGER, audited.chats).states if out else bytearray(audited.chats)
    done = (CLEARED, FLAGGED, *[FAILED] * (not settings.retry_failed))
    texts, chats, replies = defaultdict[str, _Texts](_Texts), 0, 0
    questions, own = ChatQuestions(rubric, manifest.prompts.policy("")), texts["judge"]
    unread = still_to_read(manifest, out, retry=settings.retry_failed) if out else set()
    for place, chat in plan.chats():
        if (flagged := place in unread and states[place] == FLAGGED) or states[place] not in done:
            chats, replies = chats + 1, replies + len(chat.turns)
            (texts[FLAGGED_BEFORE] if flagged else own).add(questions, chat.turns)
    examination = Examination.plan(settings, manifest.prompts, manifest.kinds, manifest.exam)
    for row in (row for rows in examination.turns.values() for row in rows):
        texts[EXAM].add(ChatQuestions(rubric, row.item.context), row.chat)
    roles = [
        _role_cost(plan, name, each, second)
        for name, each in texts.items()
        for second in (False, *[True] * bool(settings.second_judge))
    ]
    told = replies, audited.damaged, audited.damaged_rows
    return AuditEstimate(chats, roles, *totals(roles), *told)


def _role_cost(plan: AuditPlan, name: str, texts: _Texts, second: bool) -> RoleCost:
    settings = plan.manifest.settings
    spec, checks = settings.judges()[second], int(not settings.single_verdict)
    price = route_of(spec).price_as("judge")

    def used(shares: tuple[float, float]) -> tuple[int, int, int]:
        read, failed = KNOWN_SHARES.get(name, shares)
        first = read + failed * checks * (not settings.second_judge)
        screened, read = (0, failed * (1 + checks)) if second else (name != FLAGGED_BEFORE, first)
        return (
            round(texts.chats * (screened + read)),
            round(screened * texts.screening + read * texts.reading),
            round(texts.chats * (screened * SCREENING_ANSWER + read * READING_ANSWER)),
        )

    def cost(shares: tuple[float, float], reasoning: int = 0) -> float | None:
        _, read, written = used(shares)
        return (read * price[0] + (written + reasoning) * price[1]) / 1e6 if price else None

    reasoning = used(HIGH)[0] * most_reasoning(spec)
    role = "second_judge" if second and name != EXAM else name
    ends = cost(LOW), cost(HIGH, reasoning)
    return RoleCost(role, spec.label, *used(USUAL), cost(USUAL), reasoning, *ends)
