"""A loopback server that speaks the Messages API from a script, and refuses what the service documents as invalid.

with MessagesApi(status(529), turn(call("look", frames=[3])), lambda body: turn(text("Done."))) as api:
    respondent = registry.agent(f"claude:base_url={api.url}", folder)
"""

import itertools
import json
import threading
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789-not-a-real-key"
USAGE = {"input_tokens": 100, "cache_creation_input_tokens": 2000, "cache_read_input_tokens": 30000}
OUTPUT_TOKENS = 50
ERRORS = {400: "invalid_request", 401: "authentication", 404: "not_found", 429: "rate_limit", 529: "overloaded"}
_ids = itertools.count()


@dataclass(frozen=True)
class Response:
    events: list = field(default_factory=list)
    code: int = 200
    body: dict | None = None
    headers: dict = field(default_factory=dict)
    ending: str = "clean"
    """`cut` drops the connection, and `stall` falls silent."""

    def broken(self, after, ending="cut", error=None):
        """Only the first events, and then an error event of that type if one is named."""
        last = [_error(error, "In mid-stream")] if error else []
        return replace(self, events=[*self.events[:after], *last], ending="clean" if error else ending)


def text(words):
    return {"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in _pieces(words)]


def thinking(words, signature="signed"):
    deltas = [{"type": "thinking_delta", "thinking": piece} for piece in _pieces(words)]
    signed = [{"type": "signature_delta", "signature": signature}] if signature else []
    return {"type": "thinking", "thinking": "", "signature": ""}, deltas + signed


def redacted(data):
    return {"type": "redacted_thinking", "data": data}, []


def call(tool, raw=None, /, **given):
    """`raw` is input as text, which need not be JSON."""
    pieces = _pieces(json.dumps(given) if raw is None else raw)
    start = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": tool, "input": {}}
    return start, [{"type": "input_json_delta", "partial_json": piece} for piece in ["", *pieces]]


def turn(*blocks, stop=None, details=None, usage=USAGE):
    stop = stop or ("tool_use" if any(start["type"] == "tool_use" for start, _ in blocks) else "end_turn")
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "loopback", "content": []}
    events = [{"type": "message_start", "message": message | {"usage": usage | {"output_tokens": 1}}}, {"type": "ping"}]
    for index, (start, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    ending = {"stop_reason": stop, "stop_sequence": None, "stop_details": details}
    events.append({"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}})
    return Response([*events, {"type": "message_stop"}])


def status(code, message="As scripted", headers=None):
    return Response(code=code, body=_error(f"{ERRORS.get(code, 'api')}_error", message), headers=headers or {})


class MessagesApi(ThreadingHTTPServer):
    """Each request takes the script's next entry: a `Response`, or a function from the request's body to one."""

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.bodies, self.closing = list(script), [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def respond(self, path, headers, body):
        self.bodies.append(body)
        given = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        if given != KEY:
            return status(401, f"invalid key {given}")
        if path != "/v1/messages":
            return status(404)
        if complaint := next(_complaints(body), None) or (not self.script and "the script has run out"):
            return status(400, complaint)
        entry = self.script.pop(0)
        return entry(body) if callable(entry) else entry


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        response = self.server.respond(self.path, self.headers, body)
        kind = "application/json" if response.body else "text/event-stream"
        self.send_response(response.code)
        usual = {"content-type": kind, "transfer-encoding": "chunked", "connection": "close"}
        for name, value in (usual | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        events = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in response.events]
        chunks = [json.dumps(response.body)] if response.body else events
        ending = "0\r\n\r\n" if response.ending == "clean" else ""
        self.wfile.write(("".join(f"{len(chunk):x}\r\n{chunk}\r\n" for chunk in chunks) + ending).encode())
        if response.ending == "stall":
            self.server.closing.wait(60)

    def log_message(self, *_):
        pass


def _complaints(body):
    if not (body.get("model") and body.get("max_tokens") and body.get("stream") and body.get("messages")):
        yield "model, max_tokens and messages are required, and this server only streams"
    if json.dumps(body).count('"cache_control": {') > 4:
        yield "at most 4 blocks may have cache_control"
    waiting = []
    for message in body["messages"]:
        blocks = message["content"]
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield "content must not be empty"
        if any(block["type"] == "thinking" and not block.get("signature") for block in blocks):
            yield "a thinking block needs its signature"
        if {block.get("tool_use_id") for block in blocks[: len(waiting)]} != set(waiting):
            yield "each tool_use needs its tool_result, first in the next message"
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]


def _error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


def _pieces(whole):
    return [whole[start : start + 7] for start in range(0, len(whole), 7)]
