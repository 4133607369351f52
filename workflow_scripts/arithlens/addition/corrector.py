"""The probes that a run saved, and corrected sums from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from arithlens.addition.decoding.lookahead import ColumnProbe, column_policy
from arithlens.addition.decoding.loop import decode, plain
from arithlens.addition.decoding.policies import dual_stream_policy, probed
from arithlens.addition.migration import PROBES_VERSION, upgrade_probes
from arithlens.addition.probing.probe import Probe
from arithlens.addition.task.prompting import EXAMPLE, SumFormat, digit_anchors
from arithlens.arithmetic.problems import checked
from arithlens.errors import InputError
from arithlens.io.storage import load_arrays, load_notes, save_arrays
from arithlens.models.subject import Subject
from arithlens.settings.prompt import Prompt

# The fields that a file keeps in its notes. The others are arrays.
NOTED = ("ahead", "subtracts", "delta", "operands", "digits", "prompt", "asked", "helps")


@dataclass(frozen=True)
class Corrector:
    """Probes on a model's states, which correct each digit as it is written. Use `sums`."""

    raw_sum: Probe
    potential: Probe
    delta: float
    operands: int
    digits: int
    prompt: Prompt
    # The model's digit unembeddings, by which it is recognised.
    anchors: np.ndarray
    # None if the dual-stream check is the best that was found.
    column: Probe | None = None
    # Whether `column` reads a digit's carry one token later.
    ahead: bool = False
    subtracts: bool = False
    # `EXAMPLE` as the model read it when the probes were fitted. Older files do not record that.
    asked: str | None = None
    # False if every method did harm on validation problems, so that the best is to change nothing.
    helps: bool = True

    def sums(
        self,
        subject: Subject,
        problems: Sequence[Sequence[int]],
        method: Literal["best", "dual stream"] = "best",
    ) -> list[int | None]:
        """Return each problem's sum as the corrected model writes it, under the probes' prompt.

        A sum is None if the model wrote no digit, or more than digits, as in 1.5 or 1,000.

        `method` is "best", that row of Table 6, or "dual stream", the paper's check with the tuned
        tolerance. A file that holds only the second uses it for both.
        """
        if method not in ("best", "dual stream"):
            raise InputError(f"There is no method {method!r}. Pass 'best' or 'dual stream'.")
        problems, form = checked(problems), SumFormat.of(subject, self.prompt)
        anchors = digit_anchors(subject, form)
        if anchors.shape != self.anchors.shape or not np.allclose(
            anchors, self.anchors, rtol=0.01, atol=1e-6
        ):
            raise InputError(
                f"These probes were fitted on another model than {subject.name}. Load that model, "
                "or its own probes."
            )
        if self.asked not in (None, asked := form.render(EXAMPLE)):
            raise InputError(
                f"These probes were fitted on prompts like {self.asked!r}, and {subject.name} "
                f"would read {asked!r}. Load it with the tokenizer and chat template of that run."
            )
        shape = [(self.digits, self.subtracts and i > 0) for i in range(self.operands)]
        for index, problem in enumerate(problems):
            if [(len(str(abs(n))), n < 0) for n in problem] != shape:
                raise InputError(
                    f"Problem {index} is {problem}, and these probes were fitted on "
                    f"{self.operands} operands of {self.digits} digits, "
                    f"{'subtracted' if self.subtracts else 'added'}. Add that task to the config "
                    "to get probes for it."
                )
        policy = dual_stream_policy(probed(self.raw_sum), probed(self.potential), self.delta)
        if method == "best" and not self.helps:
            policy = plain
        elif method == "best" and self.column is not None:
            policy = column_policy(subject, form, ColumnProbe(self.column), self.ahead)
        steps = pd.concat(decode(subject, form, problems, {method: policy}))
        steps, written = steps[~steps.runs_on], dict[int, int]()
        for problem, digit in zip(steps.problem.tolist(), steps.chosen.tolist(), strict=True):
            written[problem] = 10 * written.get(problem, 0) + digit
        return [written.get(index) for index in range(len(problems))]

    def save(self, path: Path) -> None:
        arrays = {
            "anchors": self.anchors,
            **self.raw_sum.arrays("raw_sum"),
            **self.potential.arrays("potential"),
            **(self.column.arrays("column") if self.column else {}),
        }
        notes = {name: getattr(self, name) for name in NOTED} | {"prompt": self.prompt.model_dump()}
        save_arrays(path, arrays, version=PROBES_VERSION, **notes)


def load_corrector(path: str | Path) -> Corrector:
    """Load the `Corrector` saved at `path`: results/<name>/probes/<model>/<task>.safetensors."""
    if not Path(path).is_file():
        raise InputError(f"{path} does not exist. Build it with: ./run {path}")
    notes = load_notes(Path(path))
    if "delta" not in notes:
        raise InputError(
            f"{path} holds no probes: {notes.get('note', 'it is another kind of file')}."
        )
    notes, arrays = upgrade_probes(notes, Path(path)), load_arrays(Path(path))
    # The probes hold for the prompt as it was, even one that a config could no longer give.
    notes["prompt"] = Prompt.model_construct(**notes["prompt"])
    return Corrector(
        raw_sum=Probe.from_arrays(arrays, "raw_sum"),
        potential=Probe.from_arrays(arrays, "potential"),
        column=Probe.from_arrays(arrays, "column") if "column.classes" in arrays else None,
        anchors=arrays["anchors"],
        **{name: notes[name] for name in NOTED},
    )
