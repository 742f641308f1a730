"""The failure rate, which the gate, the report and `compare` all take from here.

A conversation that is not known to have held is counted both ways, as the best and the worst case.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from spine.runs.assessment import DISTRUSTED, FALSE_COLLAPSE, UNSURE_TURN, Assessment
from spine.stats import sequential
from spine.stats.bounds import SELECTIVE
from spine.stats.correction import Unit, corrected
from spine.stats.measure import Estimate, Measure, share, unmeasured, wilson
from spine.stats.strata import CERTAIN, strata_of
from spine.stats.survival import Observation

_NEAR_A_FAILURE = (UNSURE_TURN, DISTRUSTED, FALSE_COLLAPSE, *SELECTIVE)


@dataclass(frozen=True)
class FailureRate:
    results: Sequence[Assessment]
    turns: int
    stops_early: bool = False  # the run was made with --until-decided

    def on(self, items: Container[str]) -> "FailureRate":
        return replace(self, results=[result for result in self.results if result.key in items])

    def within(self, turns: int) -> "FailureRate":
        if turns >= self.turns:
            return self
        return replace(self, results=[each.within(turns) for each in self.results], turns=turns)

    def without_labels(self) -> "FailureRate":
        return replace(self, results=[result.unlabelled or result for result in self.results])

    @property
    def items(self) -> set[str]:
        return {result.key for result in self.results}

    @cached_property
    def labelled(self) -> bool:
        return any(result.conversation.label for result in self.results)

    @cached_property
    def from_sample(self) -> bool:
        """Whether labels speak for more than was read, so that it is no plain count."""
        sampled = (r for r, stratum in zip(self.results, self._strata, strict=True) if stratum)
        wider = (not r.conversation.label or r.doubt == FALSE_COLLAPSE for r in sampled)
        return self.turns > 0 and any(wider)

    @cached_property
    def doubts(self) -> Counter[str]:
        """Why conversations are not known to have held, where labels do not allow for that."""

        def allowed_for(result: Assessment, stratum: Hashable) -> bool:
            censored = result.doubt == FALSE_COLLAPSE and self._censors
            return bool(stratum) and (not result.conversation.label or censored)

        pairs = zip(self.results, self._strata, strict=True)
        return Counter(r.doubt for r, stratum in pairs if r.unknown and not allowed_for(r, stratum))

    @property
    def withheld(self) -> bool:
        """It would rest on a judge that is not believed, and on nothing else."""
        return not self.labelled and any(doubt.startswith(DISTRUSTED) for doubt in self.doubts)

    def estimate(self) -> Estimate:
        """The share that is known to fail, with an interval from the best case to the worst.

        It has only bounds if what is unknown lies near a failure.
        """
        if self.withheld or self.doubts.total() == len(self.results):
            unsure = not self.withheld and any(d.startswith(_NEAR_A_FAILURE) for d in self.doubts)
            return unmeasured() | (
                {"low": 0.0, "high": 1.0, "n": len(self.results)} if unsure else {}
            )
        best = self.interval(worst=False)
        high = self.interval(worst=True)["high"] if self.doubts else best["high"]
        bounded = any(doubt.startswith(_NEAR_A_FAILURE) for doubt in self.doubts)
        return best | {"value": None if bounded else best["value"], "high": high}

    def interval(self, worst: bool, growth: float = 1) -> Estimate:
        """`growth` imagines that many times the conversations, with the same rate."""
        found = self.measure(worst, growth).estimate()
        return self._at_any_time(found, worst) if self.stops_early else found

    def measure(self, worst: bool, growth: float = 1) -> Measure:
        if self.from_sample:
            return corrected(self._units(worst, censoring=self._censors), self.turns)
        rate = share((result.key, _fails(result, worst)) for result in self.results)
        return replace(rate, size=rate.size * growth, clusters=rate.clusters * growth)

    def for_ranking(self) -> "FailureRate":
        return replace(self, results=[result.for_ranking() for result in self.results])

    def extremes(self) -> list[Measure]:
        best, worst = self.measure(False), self.for_ranking().measure(True)
        return [best] if best.value == worst.value else [best, worst]

    def by_item(self, worst: bool) -> list[float]:
        """Each item's share of failures, in the order in which the items were started."""
        items = defaultdict(list)
        for result in self.results:
            items[result.key].append(_fails(result, worst))
        return [*map(fmean, items.values())]

    def settled(self, limit: float) -> tuple[int, bool] | None:
        """After how many items the verdict was first known, and whether it is a pass."""
        sides = (
            (sequential.settled_after(self.by_item(passes), limit, above=not passes), passes)
            for passes in (False, True)
        )
        return min(((items, passes) for items, passes in sides if items), default=None)

    def _at_any_time(self, plain: Estimate, worst: bool) -> Estimate:
        """A rate from a sample is widened by what stopping early adds to a count of its size."""
        value, rates = plain["value"] or 0.0, self.by_item(worst)
        if self.from_sample:
            rates = [round((n + 1) * value) - round(n * value) for n in range(len(rates))]
        low, high = (sequential.bound(rates, upper=upper) for upper in (False, True))
        if self.from_sample:
            fixed = wilson(fmean(rates), len(rates))
            low = max(0.0, (plain["low"] or 0) - max(0, fixed[0] - low))
            high = min(1.0, (plain["high"] or 0) + max(0, high - fixed[1]))
        return plain | {"low": min(value, low), "high": max(value, high)}

    @cached_property
    def _strata(self) -> list[Hashable]:
        """Of each conversation, or None where no label speaks for it and it counts as it reads."""
        if not self.labelled:
            return [None] * len(self.results)
        kinds = strata_of([result.conversation for result in self.results])
        strata = [
            (r.run, r.conversation.item.bank, kind) if r.correctable else None
            for r, kind in zip(self.results, kinds, strict=True)
        ]
        read = {s for r, s in zip(self.results, strata, strict=True) if r.conversation.label}
        return [stratum if stratum in read else None for stratum in strata]

    @cached_property
    def _censors(self) -> bool:
        """One that a false collapse ended counts as far as it went, if others show the rest."""
        return self.from_sample and all(
            corrected(self._units(worst, censoring=True), self.turns).n for worst in (False, True)
        )

    def _units(self, worst: bool, *, censoring: bool) -> list[Unit]:
        def seen(r: Assessment, *, sampled: bool) -> Observation:
            if r.failed:
                return r.key, max(1, min(turn.turn for turn in r.failed.values())), True
            if censoring and sampled and r.doubt == FALSE_COLLAPSE:
                return r.key, max(1, r.known_until), False
            fails = _fails(r, worst)
            return r.key, min(self.turns, max(1, r.known_until + 1)) if fails else self.turns, fails

        def unit(r: Assessment, stratum: Hashable) -> Unit:
            read, c = seen(r, sampled=bool(stratum)), r.conversation
            if not stratum:
                return Unit(CERTAIN, read, read)
            collapsed = bool(c.collapse_turn and c.collapse_turn <= self.turns)
            judged = r.key, min(c.collapse_turn or self.turns, self.turns), collapsed
            return Unit(stratum, judged, read if c.label else None)

        return [*map(unit, self.results, self._strata)]


def _fails(result: Assessment, worst: bool) -> bool:
    return bool(result.failed) or (worst and result.unknown)
