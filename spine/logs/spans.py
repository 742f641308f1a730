"""OpenTelemetry's spans and log records, with the attributes of GenAI or OpenInference."""

from collections.abc import Iterator
from typing import Any

from spine.logs.calls import answer, traced_input
from spine.logs.fields import Record, decoded, first, label, mapping, plain_keys, records
from spine.logs.messages import messages_of, read, spoken
from spine.logs.pieces import BOT, SYSTEM, Message, Request, Span
from spine.logs.times import seconds

_CHAT = ["gen_ai.conversation.id", "session.id", "gen_ai.session.id", "langfuse.session.id"]
_CHAT += ["traceloop.association.properties.session_id", "conversation.id"]
_TIME = ("starttimeunixnano", "starttime", "timeunixnano", "observedtimeunixnano", "timestamp")
_WRAPPERS = ("message", "tool_call", "message_content")
_SILENT = ("execute_tool", "embeddings", "retrieval", "create_agent")


def fits(row: Record) -> bool:
    if label(row, "spanid", "context.spanid") and not row.keys() & {"messages", "request", "input"}:
        return True
    names = _attributes(row.get("attributes")) if "attributes" in row else ()
    return any(name.startswith(("gen_ai.", "llm.", "openinference.")) for name in names)


def pieces(row: Record) -> Iterator[Span]:
    found = _attributes(row.get("attributes"))
    events = []
    for event in records(decoded(row.get("events")) or None, "events"):
        own = _attributes(event.get("attributes"))
        events += _event(str(event.get("name")), own)
        found = own | found
    name = label(row, "eventname") or str(found.get("event.name", ""))
    logged = _event(name, found | mapping(decoded(_value(row.get("body")))))
    parent = label(row, "parentspanid", "parentid") or None
    silent = found.get("gen_ai.operation.name") in _SILENT
    messages = [] if silent else logged or _messages(found, root=not parent) or events
    request = Request(_chat(found), messages, seconds(first(row, *_TIME)))
    trace, id = label(row, "traceid", "context.traceid"), label(row, "spanid", "context.spanid")
    yield Span(trace if id else "", id, parent, request, partial=bool(logged))


def chat_of(row: Record) -> str:
    return _chat(_attributes(row.get("attributes")))


def _chat(found: Record) -> str:
    return next((str(found[key]) for key in _CHAT if found.get(key) not in (None, "")), "")


def _messages(found: Record, *, root: bool) -> list[Message]:
    sent = found.get("gen_ai.input.messages")
    if sent := sent or _listed(found, "gen_ai.prompt", "llm.input_messages"):
        system = spoken(SYSTEM, decoded(found.get("gen_ai.system_instructions")))
        choices = decoded(found.get("gen_ai.output.messages"))
        choices = choices or _listed(found, "gen_ai.completion", "llm.output_messages")
        outputs = records(choices or None, "the output messages")
        # Each output of a model is another choice, but an agent lists its steps there.
        steps = found.get("gen_ai.operation.name") == "invoke_agent"
        said = [m for each in (outputs if steps else outputs[:1]) for m in read(each, role=BOT)]
        return system + messages_of(sent) + said
    if asked := traced_input(found.get("gen_ai.prompt")):
        return asked + answer(found.get("gen_ai.completion"))
    kind = found.get("openinference.span.kind")
    speaks = kind in ("LLM", "AGENT") or (kind == "CHAIN" and root)
    asked = traced_input(found.get("input.value")) if speaks else []
    return asked + answer(found.get("output.value")) if asked else []


def _event(name: str, fields: Record) -> list[Message]:
    body = mapping(decoded(fields.get("gen_ai.event.content"))) or fields
    if name == "gen_ai.choice":
        return [] if body.get("index") else answer(body.get("message") or body)
    if not (name.startswith("gen_ai.") and name.endswith(".message")):
        return []
    role = name.split(".")[1]
    answers = {"tool_call_id": body.get("id")} if role == "tool" else {}
    return read(body | answers | {"role": role})


def _attributes(value: Any) -> Record:
    if isinstance(value := decoded(value), list):
        return {str(pair.get("key")): _value(pair.get("value")) for pair in map(mapping, value)}
    return mapping(value)


def _value(value: Any) -> Any:
    if not isinstance(value, dict) or len(value) != 1:
        return value or None
    ((kind, inner),) = plain_keys(value).items()
    if kind == "arrayvalue":
        return [_value(each) for each in mapping(inner).get("values", [])]
    if kind == "kvlistvalue":
        return _attributes(mapping(inner).get("values", []))
    return inner if kind.endswith("value") else value


def _listed(found: Record, *prefixes: str) -> Any:
    """The list that attributes such as gen_ai.prompt.0.role spell out."""
    for prefix in prefixes:
        tree: Record = {}
        for key, value in found.items():
            if key.startswith(f"{prefix}.") and key[len(prefix) + 1 :][:1].isdecimal():
                *steps, last = key[len(prefix) + 1 :].split(".")
                node = tree
                for step in (step for step in steps if step not in _WRAPPERS):
                    node = node.setdefault(step, {})
                node[last] = _blocks(value) if last == "content" else value
        if tree:
            return _with_lists(tree)
    return None


def _blocks(content: Any) -> Any:
    blocks = decoded(content)
    typed = isinstance(blocks, list) and blocks and all("type" in mapping(b) for b in blocks)
    return blocks if typed else content


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tree and all(map(str.isdecimal, tree)):
        return [_with_lists(tree[key]) for key in sorted(tree, key=int)]
    return {key: _with_lists(value) for key, value in tree.items()}
