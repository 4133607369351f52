"""The script of every rule. It prepares the process before any library is imported."""

import os
import sys

# Snakemake lends each script the host's whole path, which would mix the host's packages into a
# conda environment's.
if sys.prefix != os.environ["ARITHLENS_HOST"]:
    sys.path[:] = [path for path in sys.path if path.startswith(sys.prefix)]
# The library beside this workflow comes before any installed copy, and users' analyses come last.
sys.path.insert(0, os.environ["ARITHLENS_SCRIPTS"])
sys.path += filter(None, os.environ.get("ARITHLENS_ROOTS", "").split(os.pathsep))
# Snakemake sizes the pools of torch and BLAS, but not numba's.
os.environ["NUMBA_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"]
# Huge pages for torch's large tensors, whose page faults take a twentieth of a pass without them.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
os.environ.setdefault("TQDM_MININTERVAL", "15")
os.environ.setdefault("TQDM_DELAY", "10")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

if __name__ == "__main__":
    from arithlens.jobs import runner
    from arithlens.workflow import bytecode, startup

    bytecode.import_by_content()
    startup.collect_rarely()
    startup.do_without_a_compiler()
    startup.end_with(int(os.environ[startup.PARENT]))
    runner.run(sys.modules[__name__].snakemake)
