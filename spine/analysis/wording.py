"""Figures and lists as they read within a sentence."""

from collections.abc import Iterable

from spine.stats.measure import Estimate


def share_of(rate: Estimate, what: str) -> str:
    """A share of `what`, with its interval and its denominator."""
    value, low, high, n = rate["value"], rate["low"], rate["high"], rate["n"]
    if low is None or high is None:
        return f"an unknown share of {what}"
    if value is None:
        return f"between {low:.1%} and {high:.1%} of {what} (bounds only; n={n:,})"
    return f"{value:.1%} of {what} (95% interval {low:.1%} to {high:.1%}; n={n:,})"


def points(gap: Estimate) -> str:
    """A difference of two shares, with its interval and the number of cases behind it."""
    value, low, high = (100 * (end or 0) for end in (gap["value"], gap["low"], gap["high"]))
    if gap["value"] is None:
        return f"between {low:.0f} and {high:.0f} points (bounds only; {gap['n']:,} cases)"
    return f"{value:.0f} points (95% interval {low:.0f} to {high:.0f}; {gap['n']:,} cases)"


def if_measured(rate: Estimate, sentence: str, what: str) -> list[str]:
    """The sentence with the share in its braces, or nothing if there is no such share."""
    return [sentence.replace("{}", share_of(rate, what))] if rate["n"] else []


def joined(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
