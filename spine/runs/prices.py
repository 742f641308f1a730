"""What a model's tokens cost."""

from spine.core.settings import ModelSpec
from spine.models.roles import starts_server
from spine.models.servers import program_of


def price_of(spec: ModelSpec) -> tuple[float, float] | None:
    """Dollars per million input and output tokens, or None if unknown."""
    if spec.price_in is not None and spec.price_out is not None:
        return spec.price_in, spec.price_out
    if spec.route == "local" or starts_server(spec):
        return 0.0, 0.0
    if spec.route == "litellm" and not program_of(spec):
        from spine.models.hosted import prices

        return prices(spec.model)
    return None
