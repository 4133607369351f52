"""Each fast path beside what researchers would otherwise write. Run it as ./run benchmark."""

import sys

from addition_pairs import decoding, extraction
from patching_pairs import patching
from repair_pairs import linearity, readouts
from scaling import scaling
from subspace_pairs import attribution, subspaces
from whole_study import workflow

BENCHMARKS = {
    f.__name__: f
    for f in (
        linearity,
        readouts,
        patching,
        attribution,
        subspaces,
        extraction,
        decoding,
        scaling,
        workflow,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n{name}", flush=True)
        BENCHMARKS[name]()
