"""What bounds a run: its caps, and how many conversations go on at once."""

from collections.abc import Callable

from spine.core.calls import Tally
from spine.core.files import keep_spares, room_for
from spine.core.settings import ModelSpec, Settings
from spine.models.servers import program_of
from spine.runs.prices import price_of

CONCURRENCY, EMBEDDED_CONCURRENCY = 32, 8


def any_embedded(settings: Settings) -> bool:
    return any(spec.route == "local" for spec in settings.specs().values())


def tally_for(settings: Settings) -> Tally:
    priced = settings.specs() if settings.max_cost else {}
    prices = {title: price_of(spec) for title, spec in priced.items()}
    return Tally(max_cost=settings.max_cost, max_tokens=settings.max_tokens_total, prices=prices)


def concurrency_of(settings: Settings, jobs: int, say: Callable[[str], None]) -> int:
    """As many as were asked for, if there are open files enough for their connections."""
    small = any_embedded(settings) or any(map(program_of, settings.specs().values()))
    usual = EMBEDDED_CONCURRENCY if small else CONCURRENCY
    wanted = min(jobs, settings.concurrency or usual)
    keep_spares()
    # The judges sit their exam beside the conversations.
    models = [*settings.specs().values(), *settings.judges()]
    if settings.ray or not (each := sum(map(_connections, models))):
        return wanted
    if (possible := max(1, room_for(wanted * each) // each)) < wanted:
        say(
            f"The limit on open files allows {possible:,} at once, not {wanted:,}. "
            "To go faster, raise it with ulimit -n."
        )
    return min(wanted, possible)


def _connections(spec: ModelSpec) -> int:
    """A connection stays open between calls. A Python bot is taken to make one of its own."""
    return 0 if spec.route == "local" else 1
