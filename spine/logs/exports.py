"""The exports of ChatGPT and Claude, which keep every edit and retry in a tree."""

import json
import re

from spine.logs.fields import Record, decoded, label, mapping, plain_keys, records
from spine.logs.messages import MAX_RESULT, ROLES, spoken
from spine.logs.pieces import BOT, TOOL, Message, Whole
from spine.readers.row import BadRow
from spine.types.records import ToolCall

_CITATION = re.compile("\ue200.*?\ue201|【\\d[^】]*†[^】]*】")
_SHOWN = ("text", "multimodal_text")


def chatgpt(row: Record) -> Whole:
    nodes = {id: mapping(node) for id, node in mapping(decoded(row["mapping"])).items()}
    if not nodes:
        raise BadRow("mapping must be an object that holds the messages")
    said = {id: mapping(node.get("message")) for id, node in nodes.items()}
    if (leaf := label(row, "currentnode")) not in nodes:
        parents = {node.get("parent") for node in nodes.values()}
        leaves = [id for id in reversed(nodes) if id not in parents]
        leaf = max(leaves, key=lambda id: said[id].get("create_time") or 0, default="")
    kept = _branch(leaf, {id: node.get("parent") for id, node in nodes.items()})
    return Whole(label(row, "conversationid", "id"), [m for id in kept for m in _shown(said[id])])


def claude(row: Record) -> Whole:
    said = records(decoded(row["chatmessages"]), "chat_messages")
    if any(message.get("parent_message_uuid") for message in said):
        nodes = {str(message.get("uuid")): message for message in said}
        if (leaf := label(row, "currentleafmessageuuid")) not in nodes:
            parents = {message.get("parent_message_uuid") for message in said}
            leaves = [id for id in reversed(nodes) if id not in parents]
            leaf = max(leaves, key=lambda id: str(nodes[id].get("created_at") or ""), default="")
        kept = _branch(leaf, {id: node.get("parent_message_uuid") for id, node in nodes.items()})
        said = [nodes[id] for id in kept]
    messages = []
    for message in said:
        if not (role := ROLES.get(str(message.get("sender")))):
            raise BadRow("a message has an unknown sender")
        names = (str(file.get("file_name")) for file in records(message.get("files"), "files"))
        images = ["[image]" for name in names if re.search(r"\.(png|jpe?g|gif|webp)$", name, re.I)]
        content = message.get("content") or message.get("text")
        messages += spoken(role, [*images, *(content if isinstance(content, list) else [content])])
    return Whole(label(row, "uuid", "id"), messages)


def _branch(leaf: str | None, parents: dict[str, str | None]) -> list[str]:
    kept: list[str] = []
    while leaf is not None and leaf in parents:
        kept.append(leaf)
        leaf = parents.pop(leaf)
    if not kept:
        raise BadRow("the tree of messages has no end")
    return kept[::-1]


def _shown(message: Record) -> list[Message]:
    row, content = plain_keys(message), mapping(message.get("content"))
    role, about = ROLES.get(label(row, "author.role")), mapping(message.get("metadata"))
    if not role or about.get("is_visually_hidden_from_conversation") or row.get("weight") == 0:
        return []
    said = spoken(role, content.get("parts") or content.get("text") or content.get("result"))
    text = _CITATION.sub("", "\n".join(each.text for each in said)).strip()
    if role == TOOL:
        return [Message(TOOL, text[:MAX_RESULT])]
    if role == BOT and (tool := label(row, "recipient") or "all") != "all":
        return [Message(BOT, calls=[ToolCall(tool, _arguments(text))])]
    thinking = row.get("channel") == "analysis" or about.get("is_thinking_preamble_message")
    shown = text and not thinking and content.get("content_type", "text") in _SHOWN
    return [Message(role, text)] if shown else []


def _arguments(text: str) -> str:
    value = decoded(text)
    return json.dumps(value if isinstance(value, dict) else {"input": text}, ensure_ascii=False)
