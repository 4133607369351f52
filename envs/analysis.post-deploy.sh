#!/usr/bin/env bash
# Written by envs/pin.py from requirements.lock.
set -euo pipefail
"$CONDA_PREFIX/bin/python" -m pip install --quiet --no-deps \
    annotated-types==0.8.0 \
    anyio==4.16.0 \
    cloudpickle==3.1.3 \
    contourpy==1.3.3 \
    cycler==0.12.1 \
    fonttools==4.69.1 \
    h11==0.16.0 \
    httpcore2==2.18.4 \
    httpx2==2.18.4 \
    idna==3.22 \
    jiter==0.21.0 \
    joblib==1.6.0 \
    kiwisolver==1.5.1 \
    llvmlite==0.50.0 \
    matplotlib==3.11.2 \
    narwhals==2.31.0 \
    numba==0.68.1 \
    numpy==2.4.6 \
    openai==3.77.0 \
    packaging==25.0 \
    pandas==3.1.2 \
    pillow==13.0.0 \
    pyarrow==27.0.0 \
    pydantic==2.14.4 \
    pydantic-core==2.50.5 \
    pynndescent==0.8.0 \
    pyparsing==3.3.4 \
    python-dateutil==4.0.0 \
    pyyaml==6.0.5 \
    safetensors==0.8.0 \
    scikit-dimension==0.5.0 \
    scikit-learn==1.9.1 \
    scipy==1.17.1 \
    sniffio==1.3.1 \
    threadpoolctl==3.8.0 \
    tqdm==4.70.2 \
    truststore==0.10.5 \
    typing-extensions==4.16.0 \
    typing-inspection==0.4.5 \
    tzdata==2026.6 \
    umap-learn==0.6.1
