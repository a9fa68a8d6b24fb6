"""Run a real client against a stand-in for its vendor's API, inside an empty network namespace.

    unshare --net python scripted_model.py FOLDER COMMAND...

The model makes the tool calls listed in FOLDER/calls.json, one a request, and then gives its one
reply. Each request is added to FOLDER/requests, as a line.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

PORT = 8471
URL = f"http://127.0.0.1:{PORT}"
REPLY = "The kiln is cooling."

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


class Call(NamedTuple):
    id: str
    name: str
    arguments: dict


def anthropic_events(call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": call.id if call else "m", "type": "message", "role": "assistant"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": REPLY}
    if call:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {
            "type": "message_start",
            "message": {**message, "model": "m", "content": [], "usage": usage},
        },
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(call):
    content = [{"type": "output_text", "text": REPLY}]
    item = {"type": "message", "id": "m", "role": "assistant", "content": content}
    if call:
        item = {"type": "function_call", "call_id": call.id, "name": call.name}
        item["arguments"] = json.dumps(call.arguments)
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def chat_events(call):
    delta = {"role": "assistant", "content": REPLY}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        calls = [{"index": 0, "id": call.id, "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    chunk = {"id": "m", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    stop = "tool_calls" if call else "stop"
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}]},
    ]


def gemini_events(call):
    part = (
        {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": REPLY}
    )
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


APIS = {"/messages": anthropic_events, "/responses": responses_events, "/chat/": chat_events}


class Vendor(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with self.server.lock:
            with (self.server.folder / "requests").open("a") as requests:
                print(request.replace("\n", " "), file=requests)
            call = self.next_call(request)
        events = next((api for path, api in APIS.items() if path in self.path), gemini_events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(call):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def next_call(self, request):
        """Requests for a title or a summary offer no such tool, and get the reply."""
        script = self.server.folder / "calls.json"
        calls = json.loads(script.read_text()) if script.exists() else []
        if not calls or f'"name":"{calls[0][0]}"' not in request.replace(" ", ""):
            return None
        script.write_text(json.dumps(calls[1:]))
        return Call(f"call{len(calls)}", *calls[0])

    def log_message(self, *_):
        pass


def main():
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Vendor)
    server.folder, server.lock = Path(sys.argv[1]), threading.Lock()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.run(sys.argv[2:], stdin=subprocess.DEVNULL, timeout=280).returncode


if __name__ == "__main__":
    sys.exit(main())
