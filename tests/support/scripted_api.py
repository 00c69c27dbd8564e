"""A stand-in for the Messages API on loopback, and the real Claude Code binary pointed at it."""

import importlib.util
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

BINARY = Path(importlib.util.find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude"
_ids = count()


def call(tool, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def say(text):
    return {"type": "text", "text": text}


class Request:
    def __init__(self, body, headers):
        self.body = body
        self.agent = headers.get("x-claude-code-agent-id")
        if "input" in body:  # the Responses API, which Codex speaks
            self.tools, self.text = body.get("tools", []), json.dumps(body["input"])
            self.results = [item for item in body["input"] if item.get("type") == "function_call_output"]
            return
        self.tools = [tool["name"] for tool in body.get("tools", [])]
        self.turn = sum(message["role"] == "assistant" for message in body["messages"])
        self.blocks = [
            block
            for message in body["messages"]
            if message["role"] != "assistant"
            for block in ([say(message["content"])] if isinstance(message["content"], str) else message["content"])
        ]
        self.text = "\n".join(block["text"] for block in self.blocks if block["type"] == "text")
        self.results = [block for block in self.blocks if block["type"] == "tool_result"]


@contextmanager
def scripted_claude(tmp_path, script):
    """`script(request)` gives content blocks or an HTTP status. Yields the environment, and the requests seen."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = Request(json.loads(self.rfile.read(int(self.headers["content-length"]))), self.headers)
            requests.append(request)
            reply = script(request) if request.tools else [say("A title")]
            failed = isinstance(reply, int)
            error = {"type": "error", "error": {"type": "api_error", "message": "scripted failure"}}
            body = (
                json.dumps(error) if failed else (_responses if "input" in request.body else _stream)(request, reply)
            ).encode()
            self.send_response(reply if failed else 200)
            self.send_header("content-type", "application/json" if failed else "text/event-stream")
            self.send_header("content-length", str(len(body)))
            self.send_header("retry-after", "1")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for name in ("claude-home", "claude-bin", "t"):
        (tmp_path / name).mkdir(exist_ok=True)
    if not (link := tmp_path / "claude-bin" / "claude").exists():
        link.symlink_to(BINARY)
    try:
        yield (
            {
                "PATH": os.pathsep.join([str(link.parent), os.environ["PATH"]]),
                "HOME": str(tmp_path / "claude-home"),
                "GIT_CONFIG_GLOBAL": str(Path(os.environ["HOME"]) / ".gitconfig"),
                "TMPDIR": str(tmp_path / "t"),
                "XDG_RUNTIME_DIR": str(tmp_path / "t"),
                "ANTHROPIC_API_KEY": "dummy-key-for-a-scripted-api",
                "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "CLAUDE_CODE_MAX_RETRIES": "0",
            },
            requests,
        )
    finally:
        server.shutdown()
        server.server_close()


def _stream(request, blocks):
    usage = {"input_tokens": 1000, "output_tokens": 100}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    events = [{"type": "message_start", "message": message | {"model": request.body["model"]}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            opening, delta = say(""), {"type": "text_delta", "text": block["text"]}
        else:
            opening = block | {"id": f"toolu_{next(_ids)}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": opening},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    reason = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
    events += [{"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}, {"type": "message_stop"}]
    return _as_events(events)


def _responses(_request, blocks):
    def item(block):
        if block["type"] == "text":
            return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": block["text"]}]}
        arguments = json.dumps(block["input"])
        return {"type": "function_call", "call_id": f"c{next(_ids)}", "name": block["name"], "arguments": arguments}

    response = {"id": f"r{next(_ids)}", "usage": {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}}
    items = [{"type": "response.output_item.done", "item": item(block)} for block in blocks]
    return _as_events([*items, {"type": "response.completed", "response": response}])


def _as_events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
