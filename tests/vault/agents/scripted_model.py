"""Run a real client against a stand-in for its vendor's API, inside an empty network namespace.

    unshare --net python scripted_model.py COMMAND...

Every request gets the same reply. Prints the client's output and the requests, as JSON.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8471
URL = f"http://127.0.0.1:{PORT}"
REPLY = "The kiln is cooling."

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def anthropic_events():
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": {**message, "model": "scripted"}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": REPLY}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events():
    content = [{"type": "output_text", "text": REPLY}]
    item = {"type": "message", "id": "m", "role": "assistant", "content": content}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def gemini_events():
    content = {"role": "model", "parts": [{"text": REPLY}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


class Vendor(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if "/messages" in self.path:
            events = anthropic_events()
        else:
            events = openai_events() if "/responses" in self.path else gemini_events()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


def main():
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Vendor)
    server.requests = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    done = subprocess.run(
        sys.argv[1:], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    print(json.dumps({"output": done.stdout + done.stderr, "requests": server.requests}))


if __name__ == "__main__":
    main()
