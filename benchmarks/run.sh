#!/usr/bin/env bash
# ./run benchmark [linearity] [readouts] [patching] [attribution] [subspaces] [extraction] [decoding]
#                 [scaling] [workflow]
# The peers get an environment of their own, which sees the project's packages behind its own.
set -euo pipefail
peers=benchmarks/.venv
packages() { "$1" -c 'import site; print(site.getsitepackages()[0])'; }

if ! cmp -s benchmarks/peers.txt $peers/peers.txt; then
    python -m venv $peers
    printf '%s\n' "$(packages python)" "$PWD/workflow_scripts" >"$(packages $peers/bin/python)/project.pth"
    $peers/bin/python -m pip install --quiet --constraint requirements.lock --requirement benchmarks/peers.txt
    cp benchmarks/peers.txt $peers/
fi
HF_HUB_DISABLE_PROGRESS_BARS=1 TQDM_DISABLE=1 exec $peers/bin/python benchmarks/compare.py "$@"
