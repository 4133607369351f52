"""What the hub's own client makes of a mock hub, and what a model may ask of the hub."""

import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import huggingface_hub
import pytest
import transformers
from huggingface_hub.errors import OfflineModeIsEnabled

import tiny
from arithlens.errors import InputError
from arithlens.models.subject import load_subject
from mock_hub import COMMIT, EXPLANATION, SERVED, WEIGHTS, WITHHELD, mock_hub
from workspaces import HOME

LOCATE = """
import sys
from arithlens.errors import InputError
from arithlens.models.loading.sources import locate
try:
    print(locate(*sys.argv[1:]).folder)
except InputError as error:
    print(error)
"""
# Both of the client's ways to download write the weights to a device that is always full.
FULL_DISK = """
from pathlib import Path
from huggingface_hub import file_download as client
http_get, xet_get = client.http_get, client.xet_get
def by_http(url, file, **options):
    http_get(url, open("/dev/full", "wb", 0) if "safetensors" in url else file, **options)
client.http_get = by_http
client.xet_get = lambda **options: xet_get(**options | {"incomplete_path": Path("/dev/full")})
"""
LOAD = """
import sys
from arithlens.models.subject import load_subject
for folder in sys.argv[1:]:
    print(type(load_subject(folder, trust_remote_code=folder.endswith("trusted")).module).__name__)
"""


def on_mock_hub(tmp_path, code, *arguments, xet=False):
    """Return what the code prints, and the requests that it makes."""
    requests = []
    paths = [str(HOME / "workflow_scripts"), os.environ.get("PYTHONPATH", "")]
    with mock_hub(tmp_path / "cache", requests) as environment:
        environment |= {
            "HF_HUB_DISABLE_XET": "0" if xet else "1",
            "HF_MODULES_CACHE": str(tmp_path / "modules"),
            "PYTHONPATH": os.pathsep.join(paths),
        }
        command = [sys.executable, "-c", code, *arguments]
        result = subprocess.run(
            command, env=os.environ | environment, capture_output=True, text=True
        )
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout.strip(), requests


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["someone/status-403"], "your token"),
        (["someone/status-403", COMMIT], "your token"),
        ([WITHHELD], "your token"),
        (["someone/status-451"], "again later"),
    ],
)
def test_a_refusal_quotes_the_server_and_does_not_blame_the_revision(tmp_path, arguments, remedy):
    printed, _ = on_mock_hub(tmp_path, LOCATE, *arguments)
    assert EXPLANATION in printed and remedy in printed
    assert "`revision`" not in printed


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no /dev/full.")
@pytest.mark.parametrize("xet", [False, True])
def test_a_disk_that_fills_is_named_and_the_download_works_once_there_is_room(tmp_path, xet):
    printed, requests = on_mock_hub(tmp_path, FULL_DISK + LOCATE, SERVED, xet=xet)
    assert ("/xorb" in requests) == xet
    assert f"The disk of {tmp_path / 'cache'} has no room for {SERVED}: No space left" in printed
    folder, _ = on_mock_hub(tmp_path, LOCATE, SERVED, xet=xet)
    assert Path(folder, "model.safetensors").read_bytes() == WEIGHTS


@pytest.mark.slow
def test_a_local_model_asks_the_hub_for_no_kernel_and_for_trusted_code_only_once(tmp_path):
    """One test, since each process spends seconds on importing torch."""
    trusted = tiny.save_model(tmp_path / "trusted", "gpt2")
    code = {"AutoModelForCausalLM": f"{SERVED}--remote.Remote"}
    tiny.edit_json(trusted / "config.json", auto_map=code)
    assert on_mock_hub(tmp_path, LOAD, trusted)[0] == "Remote"

    folders = [tiny.save_model(tmp_path / kind, kind) for kind in ("gpt-neo", "llama", "qwen3")]
    tiny.edit_json(folders[1] / "config.json", attn_implementation="someone/kernel")
    tiny.edit_json(folders[2] / "config.json", _attn_implementation="flash_attention_2")
    printed, requests = on_mock_hub(tmp_path, LOAD, *folders, trusted)
    assert printed.split() == [
        "GPTNeoForCausalLM",
        "LlamaForCausalLM",
        "Qwen3ForCausalLM",
        "Remote",
    ]
    assert requests == []


@pytest.mark.parametrize("trusted", [False, True])
def test_a_library_gets_no_request_out_and_no_cached_kernel_without_trust(
    tmp_path, monkeypatch, trusted
):
    folder, ran, requests = tiny.save_model(tmp_path / "model", "llama"), [], []
    kernels = sys.modules.get("kernels") or ModuleType("kernels")
    monkeypatch.setitem(sys.modules, "kernels", kernels)
    monkeypatch.setattr(kernels, "get_kernel", ran.append, raising=False)
    read_config = transformers.AutoConfig.from_pretrained

    def read_config_and_ask_for_more(*arguments, **options):
        with pytest.raises(OfflineModeIsEnabled):
            hub.model_info(SERVED, revision="main")
        kernels.get_kernel("someone/kernel")
        return read_config(*arguments, **options)

    with mock_hub(tmp_path / "cache", requests) as environment:
        hub = huggingface_hub.HfApi(environment["HF_ENDPOINT"], token=False)
        monkeypatch.setattr(
            transformers.AutoConfig, "from_pretrained", read_config_and_ask_for_more
        )
        if trusted:
            load_subject(folder, trust_remote_code=True)
        else:
            with pytest.raises(InputError, match="needs the kernel someone/kernel"):
                load_subject(folder)
    assert (bool(ran), requests) == (trusted, [])
    assert kernels.get_kernel == ran.append and not huggingface_hub.is_offline_mode()
