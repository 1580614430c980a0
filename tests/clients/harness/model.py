"""A model that answers from a script, and the four wire formats that the clients speak."""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Protocol, TextIO

Json = dict[str, Any]
# A final answer, or a tool's name with its arguments.
Reply = str | tuple[str, Any]

REFLECTION_OPENS = "You write the notes that a coding agent hears"


class Speaker(Protocol):
    def is_turn(self, path: str, request: Json) -> bool:
        """Whether this is the agent at work, and not housekeeping such as a title."""

    def respond(self, path: str, request: Json, step: Json) -> str:
        """The response's body: server-sent events, or one JSON object."""


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, speaker: Speaker, steps: list[Json], log: TextIO) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.speaker, self.steps, self.log, self.lock = speaker, steps, log, threading.Lock()
        self.reflection: Json | None = None
        self.reflections: list[Json] = []

    def answer(self, path: str, request: Json) -> str:
        if self.reflection is not None and REFLECTION_OPENS in json.dumps(request):
            self.reflections.append(request)
            return self.speaker.respond(path, request, {"text": json.dumps(self.reflection)})
        if not self.speaker.is_turn(path, request):
            return self.speaker.respond(path, request, {"text": "OK"})
        shown = json.dumps(request, ensure_ascii=False)
        with self.lock:
            print(shown, file=self.log, flush=True)
            step = json.dumps(self.steps.pop(0) if self.steps else {"text": "Done."})
        for session in re.findall(r"ses_[0-9A-Z]{26}", shown)[-1:]:
            step = step.replace("{session}", session)
        return self.speaker.respond(path, request, json.loads(step))


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def log_message(self, *_: Any) -> None:
        pass

    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        body = self.server.answer(self.path, request).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if body.startswith(b"{") else "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def named_events(events: list[tuple[str, Json]]) -> str:
    return "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)


def data_events(chunks: list[Json]) -> str:
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)


def anthropic_messages(request: Json, reply: Reply) -> str:
    block: Json
    if isinstance(reply, str):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    else:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": reply[0], "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply[1])}, "tool_use"
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "content": [], "usage": usage}
    return named_events(
        [
            ("message_start", {"message": {**message, "model": request.get("model")}}),
            ("content_block_start", {"index": 0, "content_block": block}),
            ("content_block_delta", {"index": 0, "delta": delta}),
            ("content_block_stop", {"index": 0}),
            ("message_delta", {"delta": {"stop_reason": stop}, "usage": usage}),
            ("message_stop", {}),
        ]
    )


def openai_responses(reply: Reply) -> str:
    """Codex's default model reaches its tools only through JavaScript."""
    item: Json
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": new_id("msg"), "content": content}
    else:
        code = f"text(await tools.{reply[0]}({json.dumps(reply[1])}));"
        item = {"type": "custom_tool_call", "call_id": new_id("call"), "name": "exec", "input": code}
    response = {"id": new_id("resp"), "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}}
    return named_events(
        [
            ("response.created", {"response": response}),
            ("response.output_item.done", {"item": item}),
            ("response.completed", {"response": response}),
        ]
    )


def openai_chat(request: Json, reply: Reply) -> str:
    message: Json = {"role": "assistant", "content": reply}
    finish = "stop"
    if not isinstance(reply, str):
        function = {"name": reply[0], "arguments": json.dumps(reply[1])}
        call = {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        message, finish = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    base = {"id": "mock", "created": 0, "model": "mock-model", "usage": usage}
    if not request.get("stream"):
        return json.dumps({**base, "choices": [{"index": 0, "message": message, "finish_reason": finish}]})
    choices = [{"index": 0, "delta": message}, {"index": 0, "delta": {}, "finish_reason": finish}]
    return data_events([{**base, "choices": [choice]} for choice in choices]) + "data: [DONE]\n\n"


def gemini_content(path: str, request: Json, reply: Reply) -> str:
    if "countTokens" in path:
        return json.dumps({"totalTokens": 10})
    if "json" in request.get("generationConfig", {}).get("responseMimeType", ""):
        reply = "{}"
    part = {"text": reply} if isinstance(reply, str) else {"functionCall": {"name": reply[0], "args": reply[1]}}
    chunk = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
    }
    return data_events([chunk]) if "streamGenerateContent" in path else json.dumps(chunk)
