"""An OpenAI-compatible server on this machine, whose model has a planted defect."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread

from defects import reply_to


def completion(text, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "text": text}
    return 200, {"choices": [choice | {"index": 0, "finish_reason": finish_reason}]}


def error(status, message, headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = body.get("prompt") or body["messages"][0]["content"]
        with server.lock:
            server.requests.append({"path": self.path, "headers": self.headers, **body})
            number = len(server.requests)
        if not (response := server.intercept(number, body)):
            response = completion(reply_to(text, server.defect))
            server.answered.append(text)
        status, content, headers = (*response, {})[:3]
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(defect=lambda operands, rng: sum(operands), intercept=lambda number, body: None):
    """`intercept` may give a request's status, content and headers, in place of an answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.defect, server.intercept, server.lock = defect, intercept, Lock()
        server.requests, server.answered = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        # A client that is killed, or times out, breaks its connection.
        server.handle_error = lambda *_: None
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
