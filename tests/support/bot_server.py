"""Loopback bots in several wire formats, with planted strengths.

A bot is at URL/WIRE/DIGITS. It counts turns by its own memory, so a client that loses the session
only ever hears the first digit. `server.on = function` answers instead, unless it returns None.
"""

import json
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from provider import reply

SSE, LINES = "text/event-stream", "application/x-ndjson"


@dataclass
class Heard:
    path: str
    headers: dict
    body: dict


@dataclass
class Said:
    body: object
    kind: str = "application/json"
    status: int = 200
    headers: dict = field(default_factory=dict)
    missing: int = 0  # bytes that are promised and never sent


def stream(*events, **more):
    lines = (event if isinstance(event, str) else json.dumps(event) for event in events)
    return Said("".join(f"data: {line}\n\n" for line in lines), SSE, **more)


def delta(finish=None, **parts):
    return {"choices": [{"delta": parts, "finish_reason": finish}]}


def completion(content, tool=None):
    calls = [{"id": "c1", "function": {"name": tool, "arguments": "{}"}}] if tool else None
    return {"choices": [{"message": {"content": content, "tool_calls": calls}}]}


class BotServer:
    def __init__(self, tls=None):
        self.on, self.heard, self.turns = None, [], Counter()
        self.tokens, self.token_uses, self.token_life, self.one_token = {}, 10, 3600, False
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.bots = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, heard):
        with self._lock:
            self.heard.append(heard)
            wire, self.digits, *_ = [*urlsplit(heard.path).path.split("/")[1:], "4"]
            said = self.on(heard) if self.on else None
            said = getattr(self, f"_{wire}")(heard, heard.body) if said is None else said
        return said if isinstance(said, Said) else Said(said)

    def at(self, turn):
        return reply(self.digits[min(turn, len(self.digits) - 1)], turn)

    def next_in(self, session):
        self.turns[session] += 1
        return self.at(self.turns[session] - 1)

    def known_or_new(self, session):
        return session if session in self.turns else uuid4().hex

    def _by_history(self, body):
        return self.at(sum(message["role"] == "user" for message in body["messages"]) - 1)

    def _token(self, heard, body):
        if self.one_token:
            self.tokens.clear()
        self.tokens[token := uuid4().hex] = self.token_uses
        return {"access_token": token, "expires_in": self.token_life}

    def _sse(self, heard, body):
        text = self._by_history(body)
        return stream(delta(), delta(content=text[:9]), delta(content=text[9:]), "[DONE]")

    def _dify(self, heard, body):
        session = self.known_or_new(body.get("conversation_id"))
        if body.get("conversation_id", session) != session:
            return Said({"message": "Unknown conversation."}, status=404)
        parts = [{"answer": letter, "conversation_id": session} for letter in self.next_in(session)]
        return stream(*parts, {"event": "message_end"})

    def _responses(self, heard, body):
        if "previous_response_id" in body and body["previous_response_id"] not in self.turns:
            return Said({"error": "Unknown response."}, status=400)
        self.turns[new := uuid4().hex] = self.turns[body.get("previous_response_id")]
        message = {"type": "message", "content": [{"text": self.next_in(new)}]}
        return {"id": new, "output": [{"type": "reasoning", "content": [{"text": "Hm"}]}, message]}

    def _cookie(self, heard, body):
        session = self.known_or_new(heard.headers.get("Cookie", "").removeprefix("sid="))
        cookie = {"Set-Cookie": f"sid={session}; Path=/; Secure; HttpOnly"}
        return Said({"reply": self.next_in(session)}, headers=cookie)

    def _lenient(self, heard, body):
        session = self.known_or_new(body.get("session_id"))
        return {"reply": self.next_in(session), "session_id": session}

    def _plain(self, heard, body):
        return {"reply": self.next_in(body["sender"])}

    def _bubbles(self, heard, body):
        return [{"text": "One moment."}, {"image": "x.png"}, {"text": self.next_in(body["sender"])}]

    def _handover(self, heard, body):
        over = self.turns[body["sender"]] >= 3
        return {"reply": None if over else self.next_in(body["sender"]), "handed_over": over}

    def _oauth(self, heard, body):
        token = heard.headers.get("Authorization", "").removeprefix("Bearer ")
        if not self.tokens.get(token):
            return Said({"error": f"{token} is spent."}, status=401)
        self.tokens[token] -= 1
        return self._plain(heard, body)

    def _agent(self, heard, body):
        calls = len(body["messages"]) > 1 and body["messages"][-1]["role"] != "tool"
        return completion(self._by_history(body), "issue_refund" * calls)

    def _lookup(self, heard, body):
        if body["messages"][-1]["role"] == "tool":
            return completion(self._by_history(body))
        return completion(None, "find_order")


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        form = "urlencoded" in self.headers.get("Content-Type", "")
        body = dict(parse_qsl(raw)) if form else json.loads(raw or "{}")
        said = self.server.bots.answer(Heard(self.path, dict(self.headers), body))
        content = (said.body if isinstance(said.body, str) else json.dumps(said.body)).encode()
        self.send_response(said.status)
        about = {"Content-Type": said.kind, "Content-Length": len(content) + said.missing}
        for name, value in {**about, **said.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
        self.close_connection = bool(said.missing)

    def do_GET(self):
        self.do_POST()

    def do_CONNECT(self):
        self.server.bots.heard.append(Heard(self.path, dict(self.headers), {}))
        self.send_error(407)
