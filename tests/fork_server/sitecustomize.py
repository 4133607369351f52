"""Hands a job's script, or `python -c`, to the server of `serve.py`, and ends with its status."""

import json
import os
import socket
import sys

if sys.orig_argv[1:] and (sys.orig_argv[1] == "-c" or sys.orig_argv[1].endswith("run_job.py")):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ["FORK_SERVER"])
        socket.send_fds(server, [b"."], [0, 1, 2])
        process = [sys.orig_argv[1:], sys.path, os.getcwd(), dict(os.environ)]  # noqa: PTH109
        server.sendall(json.dumps(process).encode() + b"\n")
        os._exit((server.recv(1) or b"\1")[0])
