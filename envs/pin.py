"""Write each conda environment's files from requirements.lock:  ./run python envs/pin.py

Python and the CPU build of torch come from conda-forge. Everything else comes from pip, by a
post-deploy script, because a pin file cannot hold pip packages. Needs micromamba for pin files.
"""

import json
import subprocess
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ENVS = Path(__file__).parent
# What the entry scripts' shared code imports.
COMMON = ["numpy", "pandas", "pyarrow", "pydantic", "pyyaml", "safetensors", "tqdm"]
MODELS = [*COMMON, "nnsight", "peft", "scikit-learn", "transformers"]
# For each environment, where its torch comes from, and what else it imports.
ENVIRONMENTS = {
    "models": ("conda", MODELS),
    "models-cuda": (
        "pip",
        [*MODELS, "filelock", "fsspec", "jinja2", "networkx", "setuptools", "sympy"],
    ),
    "analysis": (None, [*COMMON, "openai", "scikit-dimension", "scikit-learn", "umap-learn"]),
    "figures": (None, [*COMMON, "jinja2", "plotly", "scipy", "seaborn"]),
}


def locked() -> dict[str, str]:
    lines = (ENVS.parent / "requirements.lock").read_text().splitlines()
    pins = (line.split("==") for line in lines if not line.startswith("#"))
    return {canonicalize_name(name): version for name, version in pins}


def closure(roots: list[str]) -> list[str]:
    """The packages and all that they need, short of torch and what only it needs."""
    found: set[str] = set()
    pending = list(roots)
    while pending:
        name = canonicalize_name(pending.pop())
        if name not in found and name != "torch":
            found.add(name)
            needs = map(Requirement, metadata.requires(name) or [])
            pending += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return sorted(found)


def described(name: str) -> dict[str, str]:
    """The text of an environment's YAML file and post-deploy script, by file name."""
    (torch, roots), versions = ENVIRONMENTS[name], locked()
    conda = ["python=3.11", "pip", *[f"pytorch-cpu={versions['torch']}"] * (torch == "conda")]
    notice = "# Written by envs/pin.py from requirements.lock."
    install = '"$CONDA_PREFIX/bin/python" -m pip install --quiet'
    pins = [f"{package}=={versions[package]}" for package in closure(roots)]
    script = ["#!/usr/bin/env bash", notice, "set -euo pipefail"]
    script.append(" \\\n    ".join([f"{install} --no-deps", *pins]))
    if torch == "pip":
        script.append("# PyPI's build for Linux is the CUDA one, and pins its own CUDA libraries.")
        script.append(f"{install} torch=={versions['torch']}")
    yaml = [notice, "channels:", "  - conda-forge", "dependencies:", *(f"  - {s}" for s in conda)]
    return {
        f"{name}.yaml": "\n".join(yaml) + "\n",
        f"{name}.post-deploy.sh": "\n".join(script) + "\n",
    }


def solve(name: str) -> str:
    """The explicit list of conda packages for Linux on x86-64."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["micromamba", "create", "--dry-run", "--json", "--yes", "--platform=linux-64"]
        command += [f"--prefix={folder}/env", f"--file={ENVS / name}.yaml"]
        result = subprocess.run(command, capture_output=True, check=True)
    packages = json.loads(result.stdout)["actions"]["LINK"]
    return "@EXPLICIT\n" + "".join(sorted(f"{p['url']}#{p['md5']}\n" for p in packages))


if __name__ == "__main__":
    for environment in ENVIRONMENTS:
        for file, text in described(environment).items():
            (ENVS / file).write_text(text)
        (ENVS / f"{environment}.linux-64.pin.txt").write_text(solve(environment))
