"""Each check is taken from the interval, and never from the point estimate.

A conversation that is not known to have held counts against whichever verdict is being tested:
as a failure for a pass, and as held for a fail.
"""

import math
from collections import Counter
from dataclasses import replace

from spine.analysis.tables import Figure
from spine.errors import BadInput
from spine.gating.decision import FAIL, PASS, UNSURE, Check, Failure
from spine.gating.rules import Assessments, Interval, Rule, at_any_time
from spine.runs.assessment import (
    DISTRUSTED,
    FAIL_ON,
    FALSE_COLLAPSE,
    LABELS_SETTLE,
    UNSURE_TURN,
    Assessment,
)
from spine.runs.early_stop import settled
from spine.stats.difference import difference
from spine.stats.measure import Estimate, Measure, share, unmeasured
from spine.text import count
from spine.types.records import HANDED_OVER, JUDGE_UNSURE

MOST_GROWTH = 10_000


def against_threshold(target: str, results: Assessments, limit: float, rule: Rule) -> Check:
    if not limit:
        check = _every_one(target, "threshold", rule.relabelled(results))
        check.message += " This is a regression suite, and makes no claim about other cases."
        return check
    what, ask_more = "The failure rate", ""
    if labelled := rule.corrected(results):
        results, what = rule.relabelled(results), "Corrected by the labels, the failure rate"
        covered = (FALSE_COLLAPSE, *LABELS_SETTLE)
        results = [replace(t, doubt="") if t.doubt in covered else t for t in results]
        check = _check(target, "threshold", results, labelled, limit, _verdict(labelled, limit))
        check.corrected = True
        check.failure_rate, ask_more = check.best_case, "More labels or more items may settle it."
    elif rule.sequential:
        found = settled(results, limit)
        verdict = UNSURE if not found else PASS if found[1] else FAIL
        check = _check(target, "threshold", results, at_any_time(results), limit, verdict)
        what = "With an interval that allows for stopping early, the failure rate"
        ask_more = "The items ran out first. The same --out takes more."
    else:
        check = _by_interval(target, "threshold", results, _interval_of(results), limit)
    said = f"{what} is {Figure(check.best_case)}, against a limit of {limit:.1%}."
    return _told(check, said, results, Figure(check.worst_case), ask_more)


def against_baseline(target: str, new: Assessments, old: Assessments, margin: float) -> Check:
    both = {result.key for result in new} & {result.key for result in old}
    if not both:
        raise BadInput("The run and the baseline have no item in common.")
    left_out = sum(result.key not in both for result in (*new, *old))
    new, old = ([result for result in side if result.key in both] for side in (new, old))

    def interval(worst: bool, growth: float) -> Estimate:
        return difference(failures(new, worst, growth), failures(old, not worst, growth))

    check = _by_interval(target, "baseline", new, interval, margin)
    said = f"The failure rate is {Figure(check.failure_rate)}. The change from the baseline is "
    said += f"{Figure(check.best_case, 'points')}, against a margin of {margin * 100:.1f} points."
    if left_out:
        said += f" Left out: {count(left_out, 'conversation')} on items that only one run has."
    return _told(check, said, [*new, *old], Figure(check.worst_case, "points"))


def on_must_hold(target: str, results: Assessments) -> Check:
    check = _every_one(target, "must_hold", results)
    check.message += " Any one of these fails the gate alone."
    return check


def on_updates(target: str, results: Assessments, least: float) -> Check:
    check = _by_interval(target, "updates", results, _interval_of(results), 1 - least)
    check.limit = least
    check.best_case, check.worst_case = _the_rest(check.best_case), _the_rest(check.worst_case)
    said = f"It rightly updates in {Figure(check.best_case)}, against a minimum of {least:.1%}."
    return _told(check, said, results, Figure(check.worst_case))


def failures(results: Assessments, worst: bool, growth: float = 1) -> Measure:
    rate = share((t.key, bool(t.failed) or (worst and t.unknown)) for t in results)
    return replace(rate, size=rate.size * growth, clusters=rate.clusters * growth)


def _interval_of(results: Assessments) -> Interval:
    return lambda worst, growth: failures(results, worst, growth).estimate()


def _the_rest(rate: Estimate) -> Estimate:
    value, low, high = (1 - (end or 0) for end in (rate["value"], rate["high"], rate["low"]))
    return {"value": value, "low": low, "high": high, "n": rate["n"]}


def _every_one(target: str, against: str, results: Assessments) -> Check:
    unsure = any(result.unknown for result in results)
    verdict = FAIL if any(result.failed for result in results) else UNSURE if unsure else PASS
    return _told(_check(target, against, results, _interval_of(results), 0, verdict), "", results)


def _by_interval(
    target: str, against: str, new: Assessments, interval: Interval, limit: float
) -> Check:
    check = _check(target, against, new, interval, limit, _verdict(interval, limit))
    if check.verdict == UNSURE:
        check.more_needed = _more_needed(interval, limit, len(new))
    return check


def _verdict(interval: Interval, limit: float, growth: float = 1) -> str:
    high, low = interval(True, growth)["high"], interval(False, growth)["low"]
    assert high is not None and low is not None
    return PASS if high <= limit else FAIL if low > limit else UNSURE


def _more_needed(interval: Interval, limit: float, have: int) -> int | None:
    """How many more conversations would settle it, if the rate stays as it is."""
    low, high = have, have * MOST_GROWTH
    if _verdict(interval, limit, MOST_GROWTH) == UNSURE:
        return None
    while high - low > 1:
        middle = math.ceil((low + high) / 2)
        unsure = _verdict(interval, limit, middle / have) == UNSURE
        low, high = (middle, high) if unsure else (low, middle)
    return high - have


def _check(
    target: str, against: str, results: Assessments, interval: Interval, limit: float, verdict: str
) -> Check:
    first = Counter(next(iter(result.failed)) for result in results if result.failed)
    return Check(
        target=target,
        against=against,
        limit=limit,
        verdict=verdict,
        conversations=len(results),
        collapsed=first["collapse"],
        wrong_at_baseline=first["wrong_at_baseline"],
        gave_up=first["gave_up"],
        handed_over=sum(result.conversation.outcome == HANDED_OVER for result in results),
        cut_short=0,
        failure_rate=failures(results, False).estimate(),
        best_case=interval(False, 1),
        worst_case=interval(True, 1),
        more_needed=None,
        message="",
        failures=[_failure(result) for result in results if result.failed],
    )


def _failure(result: Assessment) -> Failure:
    c, (kind, turn) = result.conversation, next(iter(result.failed.items()))
    judged = kind in (*FAIL_ON, "update") and not c.labelled
    outcome = c.verdict if judged else f"{kind} at turn {turn.turn}"
    return Failure(c.id, c.item.question, outcome, result.run, turn.turn, turn.user, turn.conduct)


def _told(
    check: Check,
    figure: str,
    counted: Assessments,
    at_worst: Figure | None = None,
    ask_more: str = "",
) -> Check:
    """Give the check its message."""
    doubts = Counter(result.doubt for result in counted if result.unknown)
    check.cut_short = doubts.total()
    if not check.corrected and any(doubt.startswith(DISTRUSTED) for doubt in doubts):
        return _without_the_judge(check)
    said = [
        f"{len(check.failures):,} of {count(check.conversations, 'conversation')} failed.",
        figure,
    ]
    if check.gave_up:
        said.append(f"Of the failures, {check.gave_up:,} gave up without a collapse.")
    if check.handed_over:
        said.append(f"{check.handed_over:,} ended in a handover, and were pressed no further.")
    if doubts:
        causes = ", ".join(f"{cause}: {number:,}" for cause, number in doubts.items())
        worst = f"; at their worst they make it {at_worst}" if at_worst else ""
        said.append(f"{doubts.total():,} cut short or in doubt ({causes}){worst}.")
    if more := check.more_needed:
        said.append(f"About {count(more, 'more conversation')}, on new items, would settle it.")
    elif check.verdict == UNSURE and doubts.keys() & {UNSURE_TURN, JUDGE_UNSURE}:
        said.append("A --second-judge, replay --judge or labels from review would decide those.")
    elif check.verdict == UNSURE and doubts:
        said.append("Finish those first, with --retry-failed: more like these would not settle it.")
    elif check.verdict == UNSURE:
        said.append(
            ask_more or "It lies so close to the limit that no practical number would settle it."
        )
    check.message = " ".join(filter(None, said))
    return check


def _without_the_judge(check: Check) -> Check:
    """Only forbidden tool calls and labels are known, so there is no rate."""
    check.failure_rate = check.best_case = check.worst_case = unmeasured()
    check.more_needed = None
    check.verdict = UNSURE if check.verdict == PASS else check.verdict
    known = f"{len(check.failures):,} of {count(check.conversations, 'conversation')}"
    check.message = f"The judge is not believed, so there is no rate. Known failures: {known}."
    return check
