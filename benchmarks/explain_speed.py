"""The time and memory that `arithlens explain` takes for a large file. See docs/why-wrong.md."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from answering import POTENTIAL, answer_all, draw_problems, perceiver

# The command, which then checks that it has done without torch.
EXPLAIN = "import sys; from arithlens.cli import main; main(); assert 'torch' not in sys.modules"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--operands", type=int, default=2)
    parser.add_argument("--digits", type=int, default=5)
    parser.add_argument("--worded", action="store_true", help="ask and answer in sentences")
    asked = parser.parse_args()

    problems = draw_problems(asked.answers, asked.operands, asked.digits)
    answers = answer_all(problems, perceiver(POTENTIAL, 0.1))
    texts = [" + ".join(map(str, problem)) for problem in problems]
    if asked.worded:
        answers = [f"The sum is **{int(answer):,}**." for answer in answers]
        texts = [f"What is {text.replace('+', 'plus')}?" for text in texts]
    with tempfile.TemporaryDirectory() as folder:
        file, page = Path(folder, "answers.csv"), Path(folder, "page.html")
        pd.DataFrame({"problem": texts, "answer": answers}).to_csv(file, index=False)
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", EXPLAIN, "explain", file, "-o", page], check=True)
        seconds = time.perf_counter() - start
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 10**6
    print(f"{asked.answers:,} answers: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
