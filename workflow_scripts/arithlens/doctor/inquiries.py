"""Questions that need torch, NumPy or the hub, each put to a process that can be ended.

So a driver or a network that hangs costs seconds, and Snakemake's process imports none of them.
"""

import json
import os
import pickle
import subprocess
import sys
import timeit
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from arithlens.doctor.sizes import look_at
from arithlens.errors import InputError
from arithlens.models.loading.sources import Source
from arithlens.settings.study import Study

Answers = Iterator[tuple[str, object]]


def ask(question: Callable[..., Answers], *arguments: object, seconds: float) -> dict[str, Any]:
    """Return the answers that came in time. There are none on a host that lacks the library."""
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    try:
        output = subprocess.run(
            [sys.executable, "-m", __name__],
            input=pickle.dumps(partial(question, *arguments)),
            capture_output=True,
            timeout=seconds,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        ).stdout
    except subprocess.TimeoutExpired as ended:
        output = ended.stdout or b""
    return dict(json.loads(line) for line in output.splitlines() if line.startswith(b'["'))


def about_models(sources: Mapping[str, Mapping[str, Any]]) -> Answers:
    """Yield for each model the fields of its `size` and its `source`, or why it cannot be had."""
    with ThreadPoolExecutor(8) as pool:
        names = {pool.submit(look_at, **where): name for name, where in sources.items()}
        for answer in as_completed(names):
            if isinstance(answer.exception(), InputError):
                yield names[answer], str(answer.exception())
            elif not answer.exception():
                source, size = answer.result()
                yield names[answer], {"size": asdict(size), "source": asdict(source)}


def about_jobs(
    study: Study,
    sources: Mapping[str, Source],
    jobs: Mapping[str, Sequence[tuple[str, Mapping[str, str]]]],
) -> Answers:
    """Yield for each model of `jobs` the errors that its jobs would end with."""
    from arithlens.doctor.rehearsal import faults

    for model, pending in jobs.items():
        # Any other error is the job's to show. The doctor lists this model as not checked.
        with suppress(Exception):
            yield model, list(dict.fromkeys(faults(study, model, sources.get(model), pending)))


def about_device(device: str, wanted: dict[str, tuple[str, float]]) -> Answers:
    """Yield facts about the device. `wanted` has each model's precision and its parameters."""
    import torch

    from arithlens.models.devices import describe, has_fast_bfloat16, pick_device, pick_dtype

    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            place = pick_device(device)
    except InputError as error:
        yield "fault", str(error)
        return
    if place.type == "cuda":
        # A job may land on any of them.
        gpus = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
        yield "gpu_bytes", min(gpu.total_memory for gpu in gpus)
    elif caught:
        yield "warning", str(caught[-1].message)
    yield "name", describe(place, torch.float32)[0]
    yield "has_fast_bfloat16", has_fast_bfloat16(place)
    dtypes = {name: pick_dtype(asked, place, round(n)) for name, (asked, n) in wanted.items()}
    yield "precisions", {name: describe(place, dtype)[1] for name, dtype in dtypes.items()}


def about_speed() -> Answers:
    """Yield the fields of a `Speed`, each from the fastest of several rounds on one core."""
    rounds = timeit.repeat("{n: str(n) for n in range(1000)}", number=2, repeat=300)
    yield "python", 2000 / min(rounds)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    # NumPy stands in for torch, which takes seconds to import, and ignores this choice of kernels.
    os.environ.pop("OPENBLAS_CORETYPE", None)
    import numpy as np

    matrix = np.ones((512, 512), np.float32)
    yield "matmul", 2 * 512**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=30))


if __name__ == "__main__":
    for pair in pickle.load(sys.stdin.buffer)():
        print(json.dumps(pair), flush=True)
