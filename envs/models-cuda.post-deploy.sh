#!/usr/bin/env bash
# Written by envs/pin.py from requirements.lock.
set -euo pipefail
"$CONDA_PREFIX/bin/python" -m pip install --quiet --no-deps \
    accelerate==1.16.0 \
    annotated-doc==0.0.7 \
    annotated-types==0.8.0 \
    anyio==4.16.0 \
    certifi==2026.10.19.post1 \
    click==8.5.1 \
    cloudpickle==3.1.3 \
    filelock==4.7.0 \
    fsspec==2026.9.0 \
    greenlet==3.5.6 \
    h11==0.16.0 \
    hf-xet==1.8.2 \
    httpcore==1.0.9 \
    httpx==0.29.0 \
    huggingface-hub==1.33.0 \
    idna==3.22 \
    jinja2==3.1.6 \
    joblib==1.6.0 \
    markdown-it-py==4.4.0 \
    markupsafe==3.0.4 \
    mdurl==0.1.2 \
    mpmath==1.3.0 \
    narwhals==2.31.0 \
    networkx==3.6.1 \
    nnsight==0.8.1 \
    numpy==2.4.6 \
    packaging==25.0 \
    pandas==3.1.2 \
    peft==0.22.0 \
    psutil==7.2.2 \
    pyarrow==27.0.0 \
    pydantic==2.14.4 \
    pydantic-core==2.50.5 \
    pygments==2.21.1 \
    python-dateutil==4.0.0 \
    pyyaml==6.0.5 \
    regex==2026.12.23 \
    rich==15.0.0 \
    safetensors==0.8.0 \
    scikit-learn==1.9.1 \
    scipy==1.17.1 \
    setuptools==84.2.1 \
    shellingham==1.5.4 \
    sympy==1.14.0 \
    threadpoolctl==3.8.0 \
    tokenizers==0.23.3 \
    tqdm==4.70.2 \
    transformers==5.17.0 \
    typer==0.29.5 \
    typing-extensions==4.16.0 \
    typing-inspection==0.4.5 \
    tzdata==2026.6 \
    websocket-client==1.9.2 \
    zstandard==0.26.0
# PyPI's build for Linux is the CUDA one, and pins its own CUDA libraries.
"$CONDA_PREFIX/bin/python" -m pip install --quiet torch==2.13.0
