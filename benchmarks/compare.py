"""Each fast path beside what researchers would otherwise write. Run it as ./run benchmark."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForCausalLM

import addition_peers
import repair_peers
from arithlens.addition.correction import dual_stream_policy, probed
from arithlens.addition.decoding import decode
from arithlens.addition.extraction import trace_addition
from arithlens.addition.mlp_probe import fit_mlp
from arithlens.addition.problems import natural_problems, problem_table
from arithlens.addition.prompting import SumFormat
from arithlens.addition.shards import extract_shards
from arithlens.models.architectures import ARCHITECTURES
from arithlens.models.subject import Subject, load_subject
from arithlens.repair.corruption import corruption_sweep, zero
from arithlens.repair.linearity import ALPHAS, linearity_test
from arithlens.repair.measurement import measure_prompts
from arithlens.repair.readouts import repair_readouts
from arithlens.repair.sequence_prompts import sequence_prompts
from arithlens.repair.sequences import evaluation_sequences
from arithlens.settings.addition import PAPER_PROMPT, Probes, Storage
from arithlens.settings.repair import Normal, Sequences
from timing import Work, compare, cost

DISTILGPT2, PYTHIA = "distilbert/distilgpt2", "EleutherAI/pythia-70m"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Pythia-70M's float32 rounding is far coarser than DistilGPT2's, in every implementation.
TOLERANCES = {DISTILGPT2: 1e-3, PYTHIA: 0.25}
NINE_RATES = range(10, 100, 10)
SUMS = 64


def stock(name: str) -> Any:
    return AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).requires_grad_(False)


def bridge(name: str) -> Any:
    from transformer_lens.model_bridge import TransformerBridge

    return TransformerBridge.boot_transformers(name, device="cpu").requires_grad_(False)


def sweep(sequences: int, terms: int, rates: range) -> pd.DataFrame:
    start, step = Normal(mean=100, deviation=50), Normal(mean=2, deviation=1)
    settings = Sequences(
        families=["constant"], cap=360, start=start, step=step, lengths=[terms], sequences=1000
    )
    drawn = evaluation_sequences(settings, 0).drop_duplicates(["start", "step"])[:sequences]
    return sequence_prompts(corruption_sweep(drawn, "zero", zero, rates, 360, 0), False)


def tokens(subject: Subject, prompts: pd.DataFrame) -> tuple[torch.Tensor, torch.Tensor]:
    """Each distinct clean prompt, and every corrupted one."""
    clean, corrupted = prompts.clean.unique().tolist(), prompts.corrupted.tolist()
    return torch.tensor(subject.text.encode(clean)), torch.tensor(subject.text.encode(corrupted))


def measured(function: Any, subject: Subject, prompts: pd.DataFrame, columns: list[str]) -> Work:
    return lambda: (
        function(subject, list(prompts.clean), list(prompts.corrupted))[columns]
        .to_numpy()
        .flatten()
    )


def linearity() -> None:
    for name, sequences, rates in (
        (DISTILGPT2, 6, range(30, 31)),
        (DISTILGPT2, 1, NINE_RATES),
        (PYTHIA, 1, NINE_RATES),
    ):
        subject, prompts = load_subject(name, device="cpu"), sweep(sequences, 80, rates)
        blocks = ARCHITECTURES[subject.model_type].blocks
        if len(rates) == 1:
            passes = {"torch hooks": repair_peers.with_torch_hooks(stock(name), blocks)}
        else:
            passes = {
                "TransformerLens hooks": repair_peers.with_transformer_lens(bridge(name)),
                "nnsight": repair_peers.with_nnsight(stock(name), blocks),
            }
        compare(
            f"Linearity, {name.split('/')[1]}, {sequences} × {len(rates)} corruptions",
            measured(linearity_test, subject, prompts, ["predicted", "actual"]),
            {
                peer: partial(repair_peers.full_pass_linearity, f, *tokens(subject, prompts))
                for peer, f in passes.items()
            },
            TOLERANCES[name],
        )


def readouts() -> None:
    subject, prompts = load_subject(DISTILGPT2, device="cpu"), sweep(6, 40, NINE_RATES)
    peer = partial(repair_peers.cached_readouts, bridge(DISTILGPT2), *tokens(subject, prompts), 18)
    compare(
        "Readouts, distilgpt2, 6 × 9 corruptions",
        measured(repair_readouts, subject, prompts, ["ld_a", "ld_b"]),
        {
            "`run_with_cache`": partial(peer, False),
            "`run_with_cache`, filtered": partial(peer, True),
        },
        TOLERANCES[DISTILGPT2],
    )


def sums(count: int) -> tuple[Subject, SumFormat, list[list[int]], torch.Tensor]:
    subject, problems = (
        load_subject(SMOLLM, device="cpu"),
        natural_problems(2, 3, count, 0).tolist(),
    )
    form = SumFormat.of(subject, PAPER_PROMPT)
    return subject, form, problems, torch.tensor(form.encode([form.render(p) for p in problems]))


def extraction() -> None:
    subject, form, problems, prompts = sums(SUMS)
    given = (
        stock(SMOLLM),
        prompts,
        [[form.digit_tokens[int(d)] for d in form.answer(p)] for p in problems],
    )
    batch, states = (
        subject.batch_tokens // prompts.shape[1],
        trace_addition(subject, problems).states["normed"],
    )

    def bare(share_opening: bool) -> np.ndarray:
        """It gives no numbers, so it hands back ours."""
        addition_peers.bare_pass(*given, batch, share_opening)
        return states

    peers: dict[str, Work] = {
        "`generate`, one at a time": partial(addition_peers.generated_states, *given, 1),
        "`generate`, batched": partial(addition_peers.generated_states, *given, batch),
        "a bare pass": partial(bare, False),
        "a bare pass, opening cached": partial(bare, True),
    }
    compare(
        f"Extraction, SmolLM2, {SUMS} sums",
        lambda: trace_addition(subject, problems).states["normed"],
        peers,
        1e-2,
    )


def corrected_digits(subject: Subject, form: SumFormat) -> Callable[[list[list[int]]], np.ndarray]:
    """The whole check with probes of full size, whose verdict is then dropped, so that it writes
    the digits that plain decoding does."""
    settings = Probes(
        hidden=[512, 128], dropout=0, learning_rate=1e-3, batch=10, epochs=1, patience=1
    )
    states = np.random.default_rng(0).normal(size=(10, subject.width)).astype(np.float32)
    labelled = [(states, np.arange(10)), (states, np.linspace(0, 2, 10))]
    raw_sum, potential = (probed(fit_mlp(rows, rows, settings, 0)) for rows in labelled)
    check = dual_stream_policy(raw_sum, potential, 0.1)
    policy = {"checked": lambda step, rows: 0 * check(step, rows) + step.own[rows]}
    return lambda problems: (
        pd.concat(decode(subject, form, problems, policy))
        .sort_values(["problem", "index"])
        .chosen.to_numpy()
    )


def decoding() -> None:
    subject, form, problems, prompts = sums(SUMS)
    batch = subject.batch_tokens // prompts.shape[1]
    peer = partial(
        addition_peers.greedy_digits, stock(SMOLLM), prompts, list(form.digit_tokens), 5, batch
    )
    compare(
        f"Corrected decoding, SmolLM2, {SUMS} sums",
        partial(corrected_digits(subject, form), problems),
        {"plain batched `generate`": peer},
        0,
    )


def scaling() -> None:
    pythia = load_subject("EleutherAI/pythia-14m", device="cpu")
    subject, form, problems, _ = sums(290)
    storage = Storage(layers="all", components=["resid", "attention", "mlp"], shard_problems=29)

    def measure(times: int) -> np.ndarray:
        return measure_prompts(pythia, sweep(25 * times, 40, range(0, 100, 50)), ALPHAS)[
            "outcomes"
        ].correct.to_numpy()

    def extract(times: int) -> np.ndarray:
        table = problem_table(np.array(problems[: 29 * times]), [0.6, 0.2, 0.2], 0)
        with tempfile.TemporaryDirectory() as folder:
            extract_shards(subject, table, len(table), storage, PAPER_PROMPT, Path(folder))
        return np.zeros(0)

    correct = corrected_digits(subject, form)
    jobs = {
        "Measuring, Pythia-14M": measure,
        "Extraction, SmolLM2": extract,
        "Decoding, SmolLM2": lambda times: correct(problems[: 29 * times]),
    }
    for name, job in jobs.items():
        small, large = cost(partial(job, 1), repeats=2), cost(partial(job, 10))
        print(
            f"{name}: ten times the examples takes {large.seconds / small.seconds:.1f} times as "
            "long;"
        )
        print(f"  peak memory goes from {small.megabytes:.0f} to {large.megabytes:.0f} MB")


def workflow() -> None:
    """Needs a finished default run, whose config it takes from the run's own record."""
    record = Path("results/default/provenance.json")
    if not Path("results/default/report.html").exists():
        print("The workflow's timings need a finished run: ./run")
        return
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump(json.loads(record.read_text())["config"], config)
        config.flush()
        figure = ["results/default/figures/repair_fig09.png", "--force"]
        for name, arguments in (("Nothing to do", ["figures"]), ("Redrawing one figure", figure)):
            start = time.perf_counter()
            subprocess.run(
                ["./run", *arguments, "--configfile", config.name], check=True, capture_output=True
            )
            print(f"{name}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    everything = {
        f.__name__: f for f in (linearity, readouts, extraction, decoding, scaling, workflow)
    }
    if unknown := set(sys.argv[1:]) - set(everything):
        sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(everything)}.")
    print(
        "| Work | Against | Ours | Theirs | Speed-up | Memory, ours / theirs | Largest difference |"
    )
    print("| --- " * 7 + "|")
    for chosen in sys.argv[1:] or everything:
        everything[chosen]()
