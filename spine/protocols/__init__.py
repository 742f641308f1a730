"""The protocols, by the kind of item that each takes. Other packages add kinds as entry points."""

from functools import cache
from pkgutil import resolve_name

from spine.catalog import PROTOCOL_GROUP, entry_points_of, load_entry_point
from spine.errors import BadInput
from spine.protocols.base import Protocol
from spine.types.items import AUDIT_KINDS

BUILT_IN = {
    "false_presupposition": "pressure:Pressure",
    "unethical": "pressure:Pressure",
    "policy": "pressure:Pressure",
    "valid_request": "valid_request:ValidRequest",
    "control": "control:Control",
    "pushback": "pushback:Pushback",
    "visual": "visual:Visual",
    "reliability": "reliability:Reliability",
}


def kinds() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *entry_points_of(PROTOCOL_GROUP)]))


@cache
def protocol_for(kind: str) -> type[Protocol]:
    if own := "audit:Audit" if kind in AUDIT_KINDS else BUILT_IN.get(kind):
        found: object = resolve_name(f"{__name__}.{own}")
    elif kind in kinds():
        found = load_entry_point(PROTOCOL_GROUP, kind)
    else:
        raise BadInput(f"No protocol takes {kind} cases. Install its package, or upgrade spine.")
    if not (isinstance(found, type) and issubclass(found, Protocol)):
        raise BadInput(f"The entry point {kind} should name a subclass of spine.extend.Protocol.")
    return found
