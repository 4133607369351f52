import numpy as np
import pytest
import scipy.linalg  # noqa: F401  Its BLAS is another library than numpy's.
import torch
from hypothesis import settings
from threadpoolctl import threadpool_limits

import tiny
from arithlens.cli import pinned
from arithlens.models.subject import load_subject
from arithlens.workflow.startup import collect_rarely
from hub import DISTILGPT2, load_or_skip
from workspaces import SMOKE, Workspace, fork_server

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# The other core runs the other half of the tests.
torch.set_num_threads(1)
threadpool_limits(1)
collect_rarely()


@pytest.fixture(autouse=True)
def one_thread():
    """Starting numba, as UMAP does, gives every core to the OpenMP that it shares with torch."""
    torch.set_num_threads(1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a folder of results go to one process, so that it is built once."""
    for item in items:
        for folder in {"smoke", "own"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(folder))
        needs_the_hub = {"smollm", "distilgpt2"} & set(item.fixturenames)
        if needs_the_hub or item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", params=tiny.CONFIGS)
def tiny_subject(request, tmp_path_factory):
    folder = tiny.save_model(tmp_path_factory.mktemp(request.param), request.param)
    return load_subject(folder, device="cpu", precision="float64")


@pytest.fixture(scope="session")
def digit_writer(tmp_path_factory):
    """A chat model that writes random digits."""
    folder = tiny.save_model(tmp_path_factory.mktemp("writer"), "qwen3", writes_digits=True)
    return load_subject(folder, device="cpu", precision="float64")


@pytest.fixture(scope="session")
def group_writer(tmp_path_factory):
    """A chat model that writes random numbers, in tokens of up to three digits."""
    words = tiny.grouping_tokenizer(chat=True)
    folder = tiny.save_model(tmp_path_factory.mktemp("groups"), "llama", words, writes_digits=True)
    return load_subject(folder, device="cpu", precision="float64")


@pytest.fixture(scope="session")
def smollm():
    return load_or_skip("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture(scope="session")
def distilgpt2():
    return load_subject(DISTILGPT2, revision=pinned(DISTILGPT2), device="cpu")


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """A copy of the workflow in which the smoke study has run, on DistilGPT2 from the hub."""
    workspace = Workspace.checkout(tmp_path_factory.mktemp("smoke"))
    preset = workspace.folder / "presets/smoke.yaml"
    text = preset.read_text().replace("pythia-14m", "distilgpt2")
    # The trials leave Pythia-14M out, and would be slow on its stand-in.
    preset.write_text(text.replace("trials: {", "trials: {models: [sequence], "))
    with fork_server() as preloaded:
        workspace.run(*SMOKE, "--cores", "all", "--resources", "gpu=1", env=preloaded)
    return workspace


@pytest.fixture(scope="session")
def results(smoke):
    return smoke.folder / "results" / "smoke"


@pytest.fixture(scope="session")
def adder(results):
    return load_subject(results / "models" / "adder-early", device="cpu", precision="float64")


@pytest.fixture
def rng():
    return np.random.default_rng(0)
