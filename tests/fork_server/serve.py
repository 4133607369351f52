"""Imports torch and the other large libraries once, and forks for each Python that a test starts.

On tiny models, those imports are nine tenths of a job's time. arithlens is not imported here, so
each job still finds it by its own path. The other runs of the workflow start as users' do.
"""

import gc
import json
import os
import runpy
import socket
import socketserver
import sys
import traceback
from importlib import import_module

LIBRARIES = (
    "anyio.abc anyio.streams.file anyio.streams.tls "
    "matplotlib.figure nnsight pandas peft pydantic scipy.stats sklearn.linear_model "
    "snakemake.script torch transformers.modeling_layers transformers.modeling_utils"
)


class Python(socketserver.StreamRequestHandler):
    def handle(self):
        for number, stream in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(stream, number)
        sys.argv, sys.path[:], folder, environment = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        status = 0
        try:
            if sys.argv[0] == "-c":
                exec(sys.argv.pop(1), {"__name__": "__main__"})
            else:
                runpy.run_path(sys.argv[0], run_name="__main__")
        except SystemExit as end:
            status = int(bool(end.code))
        except Exception:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        self.wfile.write(bytes([status]))


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


if __name__ == "__main__":
    gc.set_threshold(200_000)
    for library in LIBRARIES.split():
        import_module(library)
    gc.freeze()
    with Server(sys.argv[1], Python) as server:
        print("ready", flush=True)
        server.serve_forever()
