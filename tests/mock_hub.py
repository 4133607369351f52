"""A hub on loopback. It knows `MODEL`, and answers 404 for the files of its newest commit.

It serves `SERVED` whole, also through Xet, and answers for someone/status-<code> with that status.
"""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL, COMMIT = "someone/unserved", "c0ffee" * 6 + "c0de"
# The second lists its files, and then refuses its weights.
SERVED, WITHHELD = "someone/served", "someone/withheld"
EXPLANATION = "This token has not been given access to gated repositories"
WEIGHTS, XET_HASH = b"weights!" * 4096, "ab" * 32
FILES = {
    "config.json": b'{"model_type": "gpt2"}',
    "model.safetensors": WEIGHTS,
    "remote.py": b"from transformers import GPT2LMHeadModel\nclass Remote(GPT2LMHeadModel): ...\n",
}
# One chunk that is not compressed: a version, the stored size, the scheme and the true size.
XORB = 2 * (b"\0" + len(WEIGHTS).to_bytes(3, "little")) + WEIGHTS


class _Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body, headers = self.answer(self.path.partition("?")[0])
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def answer(self, path):
        address, file = f"http://127.0.0.1:{self.server.server_port}", path.rpartition("/")[2]
        if refusal := re.search(r"someone/status-(\d+)", path):
            return int(refusal[1]), {"error": EXPLANATION}, {}
        if WITHHELD in path and file == "model.safetensors":
            return 403, b"", {"X-Error-Message": EXPLANATION}
        if known := re.match(f"/api/models/({MODEL}|{SERVED}|{WITHHELD})/revision/", path):
            return 200, {"id": known[1], "sha": COMMIT}, {}
        if "xet-read-token" in path:
            token = {"X-Xet-Access-Token": "none", "X-Xet-Token-Expiration": 2**33}
            body = {"accessToken": "none", "exp": 2**33, "casUrl": address}
            return 200, body, {"X-Xet-Cas-Url": address, **token}
        if SERVED in path or WITHHELD in path:
            return self.files(path, file, address)
        if path == f"/v1/reconstructions/{XET_HASH}":
            return self.reconstruction(address)
        if path == "/xorb":
            return 206, XORB, {"Content-Range": f"bytes 0-{len(XORB) - 1}/{len(XORB)}"}
        return 404, {}, {} if MODEL in path else {"X-Error-Code": "RepoNotFound"}

    def files(self, path, file, address):
        ids = {name: hashlib.sha1(content).hexdigest() for name, content in FILES.items()}
        if "/tree/" in path:
            sizes = {name: len(content) for name, content in FILES.items()}
            return (
                200,
                [{"type": "file", "path": n, "size": sizes[n], "oid": ids[n]} for n in FILES],
                {},
            )
        if file not in FILES:
            return 404, {}, {"X-Error-Code": "EntryNotFound"}
        headers = {"X-Repo-Commit": COMMIT, "ETag": ids[file]}
        if file == "model.safetensors":
            headers |= {"X-Xet-Hash": XET_HASH, "X-Xet-Refresh-Route": f"{address}/xet-read-token"}
        return 200, FILES[file], headers

    def reconstruction(self, address):
        if not self.headers.get("Range", "bytes=0-").startswith("bytes=0-"):
            return 416, {}, {}
        chunks, span = {"start": 0, "end": 1}, {"start": 0, "end": len(XORB) - 1}
        plan = {
            "offset_into_first_range": 0,
            "terms": [{"hash": XET_HASH, "unpacked_length": len(WEIGHTS), "range": chunks}],
            "fetch_info": {
                XET_HASH: [{"range": chunks, "url": f"{address}/xorb", "url_range": span}]
            },
        }
        return 200, plan, {}

    def log_message(self, *_):
        pass


@contextmanager
def mock_hub(cache, requests=None):
    """Yields the environment that points at it. The list `requests` gets each request's path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as server:
        server.requests = [] if requests is None else requests
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield {
                "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
                "NO_PROXY": "127.0.0.1",
                "HF_HUB_CACHE": str(cache),
                "HF_XET_CACHE": f"{cache}-xet",
                "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            }
        finally:
            server.shutdown()
