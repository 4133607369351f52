#!/usr/bin/env bash
# The smoke study under conda, on a one-node SLURM, or both at once (the default).
#   ./run test-cluster [conda|slurm|both] [Snakemake arguments]
# conda needs `conda` on the PATH. SLURM needs root and Debian's slurmctld, slurmd, slurm-client, munge.
set -euo pipefail
mode=${1:-both}
home=$PWD
work=${ARITHLENS_TEST_FOLDER:-$(mktemp -d)}
echo "Working in $work"
cd "$work"
python=python
options=(--snakefile "$home/Snakefile" --configfile "$home/presets/smoke.yaml")

if [[ $mode != slurm ]]; then
    # A host with nothing but Snakemake and what the Snakefile imports.
    python -m venv host
    host/bin/pip install --quiet --constraint "$home/requirements.lock" \
        snakemake snakemake-executor-plugin-slurm pydantic
    python=$work/host/bin/python
    PATH=$work/host/bin:$PATH
    options+=(--sdm conda)
fi

if [[ $mode != conda ]]; then
    source "$home/tests/cluster/slurm.sh"
    start_slurm "$work/slurm"
    # The node's GPU is make-believe, so jobs ask for it and then run on the CPU.
    options+=(--profile "$home/profiles/slurm" --slurm-status-command squeue --slurm-no-account)
    options+=(--slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2)
    # The most GPU jobs ever queued together.
    while squeue --noheader --Format=tres-per-job | grep -c gpu || true; do sleep 2; done >gpu-jobs &
    slurm_daemons+=($!)
fi

"$python" -m snakemake "${options[@]}" "${@:2}"

test -s results/smoke/report.html
if [[ $mode != slurm ]]; then
    if grep -rh '^Ran with' results/smoke/logs | grep -v '/.snakemake/conda/'; then
        echo "Those jobs ran outside their conda environments." >&2
        exit 1
    fi
fi
if [[ $mode != conda && $(sort -n gpu-jobs | tail -1) -lt 2 ]]; then
    echo "The local GPU budget kept GPU jobs out of the cluster's queue." >&2
    exit 1
fi
echo "The smoke study completed ($mode)."
