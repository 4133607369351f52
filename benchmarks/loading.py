"""The CPU time and memory of `load_subject` beside a plain `from_pretrained`, in fresh processes.

./run python benchmarks/loading.py MODEL [ROUNDS]
"""

import resource
import subprocess
import sys
import time
from statistics import median

import torch
from transformers import AutoModelForCausalLM

from arithlens.models.subject import load_subject

LOADERS = {
    "from_pretrained": lambda model: AutoModelForCausalLM.from_pretrained(model, dtype="float32"),
    "load_subject": lambda model: load_subject(model, device="cpu", precision="float32"),
}


def load_once(model: str, loader: str) -> None:
    torch.set_num_threads(1)
    start = time.process_time()
    LOADERS[loader](model)
    print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)


def compare(model: str, rounds: int) -> None:
    found: dict[str, list[list[float]]] = {loader: [] for loader in LOADERS}
    for _ in range(rounds):
        for loader, runs in found.items():
            command = [sys.executable, __file__, model, loader]
            output = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
            runs.append(list(map(float, output.split())))
    for loader, runs in found.items():
        seconds, gigabytes = zip(*runs, strict=True)
        spread = f"{min(seconds):.1f} to {max(seconds):.1f}"
        print(f"{loader}: {median(seconds):.1f} core-seconds ({spread}), {max(gigabytes):.1f} GB")


if __name__ == "__main__":
    name, option = [*sys.argv[1:], "3"][:2]
    load_once(name, option) if option in LOADERS else compare(name, int(option))
