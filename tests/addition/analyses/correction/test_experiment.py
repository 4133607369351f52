"""Nothing that the correction study chooses may depend on its test problems."""

from types import SimpleNamespace

import numpy as np

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.correction import evaluation, experiment
from arithlens.addition.analyses.correction.scores import score_table
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import operands_of
from arithlens.settings.prompt import PAPER_PROMPT
from simulated import MLP
from workspaces import study


def chosen(adder, results, poisoned, monkeypatch):
    """The probes and the tuned settings, with one split's states, labels and scores spoilt."""
    stored = Activations(results / "activations/adder-early/3x3/natural", by_last_digit=True)
    rows = stored.rows
    at, form = (rows.split == poisoned).to_numpy(), SumFormat.of(adder, PAPER_PROMPT)
    spoilt = rows.assign(
        **{name: rows[name].mask(at, 1) for name in ("raw_sum", "potential", "digit")}
    )
    given = SimpleNamespace(
        read=lambda name: (spoilt, np.where(at[:, None], -1, 1) * stored.read(name)[1]),
        rows=spoilt,
        anchors=stored.anchors,
    )
    victims = [form.answer(p) for p in operands_of(rows.expression[at].unique()).tolist()]

    def score(steps, answers, policies):
        """On the poisoned problems, the worst setting looks the best."""
        scores = score_table(steps, answers, policies)
        return -scores if answers == victims[: len(answers)] else scores

    monkeypatch.setattr(evaluation, "score_table", score)
    settings = study("smoke").addition.correction.model_copy(
        update={"transfer_problems": 0, "fits": 2}
    )
    corrector, tables = experiment.correction_study(adder, form, given, 1, settings, MLP)
    methods = tables["addition_table6"].set_index("method")
    arrays = corrector.raw_sum.arrays("r") | corrector.potential.arrays("p")
    return (
        np.concatenate([array.flatten() for array in arrays.values()]),
        [corrector.delta, *methods.setting[["steering", "weighed", "small margin", "best"]]],
        methods.token_accuracy["original"],
    )


def test_probes_and_tolerances_never_see_test_problems(adder, results, monkeypatch):
    clean, test, validation = (
        chosen(adder, results, split, monkeypatch) for split in ("none", "test", "validation")
    )
    assert (test[0] == clean[0]).all()
    assert test[1] == clean[1]
    # The poison reached the test scores, and the same poison in validation changes the choices.
    assert test[2] == -clean[2]
    assert validation[1] != clean[1]
