"""The probes that a run saved, and corrected sums from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from arithlens.addition.correction.decoding import decode
from arithlens.addition.correction.policies import dual_stream_policy, probed
from arithlens.addition.probe import Probe
from arithlens.addition.prompting import SumFormat, checked, digit_anchors
from arithlens.errors import InputError
from arithlens.models.subject import Subject
from arithlens.settings.addition import Prompt
from arithlens.storage import load_arrays, load_notes, save_arrays


@dataclass(frozen=True)
class Corrector:
    """Probes for the raw sum and the carry potential, which check each digit. Use `sums`."""

    raw_sum: Probe
    potential: Probe
    delta: float
    operands: int
    digits: int
    prompt: Prompt
    # The model's digit unembeddings, by which it is recognised.
    anchors: np.ndarray

    def sums(self, subject: Subject, problems: Sequence[Sequence[int]]) -> list[int | None]:
        """Each problem's sum as the model writes it under the check; None if it wrote no digit."""
        problems, form = checked(problems), SumFormat.of(subject, self.prompt)
        anchors = digit_anchors(subject, form)
        if anchors.shape != self.anchors.shape or not np.allclose(
            anchors, self.anchors, rtol=0.01, atol=1e-6
        ):
            raise InputError(
                f"These probes were fitted on another model than {subject.name}. Load that model, "
                "or its own probes."
            )
        for index, problem in enumerate(problems):
            if [len(str(n)) for n in problem] != [self.digits] * self.operands:
                raise InputError(
                    f"Problem {index} is {problem}, and these probes were fitted on "
                    f"{self.operands} operands of {self.digits} digits. Add that task to the "
                    "config to get probes for it."
                )
        policy = dual_stream_policy(probed(self.raw_sum), probed(self.potential), self.delta)
        steps = pd.concat(decode(subject, form, problems, {"dual stream": policy}))
        written: dict[int, int] = {}
        for problem, digit in zip(steps.problem.tolist(), steps.chosen.tolist(), strict=True):
            written[problem] = 10 * written.get(problem, 0) + digit
        return [written.get(index) for index in range(len(problems))]

    def save(self, path: Path) -> None:
        arrays = {
            "anchors": self.anchors,
            **self.raw_sum.arrays("raw_sum"),
            **self.potential.arrays("potential"),
        }
        save_arrays(
            path,
            arrays,
            delta=self.delta,
            operands=self.operands,
            digits=self.digits,
            prompt=self.prompt.model_dump(exclude_defaults=True),
        )


def load_corrector(path: str | Path) -> Corrector:
    """The `Corrector` saved at `path`: results/<name>/probes/<model>/<task>.safetensors."""
    if not Path(path).is_file():
        raise InputError(f"{path} does not exist. Build it with: ./run {path}")
    notes, arrays = load_notes(Path(path)), load_arrays(Path(path))
    if "delta" not in notes:
        raise InputError(
            f"{path} holds no probes: {notes.get('note', 'it is another kind of file')}."
        )
    raw_sum, potential = (Probe.from_arrays(arrays, name) for name in ("raw_sum", "potential"))
    return Corrector(
        raw_sum,
        potential,
        notes["delta"],
        notes["operands"],
        notes["digits"],
        Prompt(**notes["prompt"]),
        arrays["anchors"],
    )
