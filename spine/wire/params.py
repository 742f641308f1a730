"""The parameters that are really sent. One that the model rejects is dropped and recorded, unless
the user asked for it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spine.types.chat import Message, Request, alternating
from spine.types.models import ModelSpec, Role
from spine.wire.faults import Fault, Kind
from spine.wire.openai_chat import encode

SYSTEM, SUMMARY = "system role", "reasoning summary"  # what else can be dropped
_SCHEMA = re.compile(
    r"json.(schema|mode|object)|structured.output|response.?(mime.?type|schema)|output_format", re.I
)
_OF_SUMMARIES = re.compile(r"summar|responses|display|thinking|thoughts|HTTP 405", re.I)


class Params:
    def __init__(self, spec: ModelSpec, role: Role) -> None:
        self.role, self.values = role, {**role.params, **spec.params}
        kept = set() if spec.drop_params else spec.params.keys()
        self.optional = (self.values.keys() - kept) | {"response_format", SYSTEM}
        self.dropped: set[str] = set()

    def drop_for(self, fault: Fault, *, answered: bool) -> bool:
        """Leave out what the model has rejected. False if nothing can be."""
        error = _SCHEMA.sub("response_format", str(fault))
        named = {SYSTEM} if fault.kind is Kind.NO_SYSTEM else set()
        if fault.kind is Kind.REJECTED:
            named = {name for name in self.optional if re.search(rf"\b{re.escape(name)}\b", error)}
        # Asking for a summary can mean another API, which a gateway or a key may not have.
        about_it = fault.kind in (Kind.REJECTED, Kind.KEY) and _OF_SUMMARIES.search(error)
        refused = (about_it or fault.kind is Kind.UNKNOWN) and not (answered or named)
        if refused and SUMMARY in self.optional - self.dropped:
            named = {SUMMARY}
        self.dropped |= named
        return bool(named)

    def sent(self) -> dict[str, Any]:
        return {name: value for name, value in self.values.items() if name not in self.dropped}

    def messages(self, request: Request) -> Sequence[Message]:
        """For a strict chat template, the system text begins the user's first message."""
        if SYSTEM not in self.dropped:
            return request.messages
        return alternating(
            [replace(m, role="user") if m.role == "system" else m for m in request.messages]
        )

    def body(self, request: Request) -> dict[str, Any]:
        body = {**self.sent(), **request.raised, "messages": [*map(encode, self.messages(request))]}
        if request.schema and "response_format" not in self.dropped:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body
