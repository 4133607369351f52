import json

import numpy as np
import pandas as pd
import pytest
import yaml

from arithlens.addition.activations import load_states
from arithlens.addition.corrector import load_corrector
from arithlens.addition.extraction import trace_addition
from arithlens.arithmetic.problems import operands_of
from arithlens.errors import InputError
from arithlens.io.files import atomically
from arithlens.io.storage import load_arrays, load_table, save_arrays, save_table
from arithlens.models.subject import load_subject
from arithlens.repair.linearity import linearity_test
from arithlens.repair.readouts import repair_readouts
from arithlens.settings.study import validate
from workspaces import HOME

# Written by the first release, with what that release made of them. Never write these again.
RELEASED = HOME / "tests" / "stored" / "format-1"


def test_a_half_written_file_never_takes_the_name(tmp_path):
    path = tmp_path / "weights.safetensors"
    save_arrays(path, {"a": np.ones(3)})
    with pytest.raises(KeyboardInterrupt), atomically(path) as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt
    assert load_arrays(path)["a"].tolist() == [1, 1, 1]


def test_a_file_from_a_later_format_is_refused_by_version(tmp_path):
    save_arrays(tmp_path / "new.safetensors", {}, format=2)
    with pytest.raises(InputError, match="has format 2, and this release reads format 1"):
        load_arrays(tmp_path / "new.safetensors")


@pytest.mark.parametrize("name", ["007", "1e3", "NA", "true"])
def test_a_name_that_looks_like_a_value_stays_a_name(tmp_path, name):
    table = pd.DataFrame([[name] * 5], columns=["model", "base", "family", "regime", "target"])
    save_table(tmp_path / "table.csv", table)
    assert load_table(tmp_path / "table.csv").iloc[0].tolist() == [name] * 5


def test_a_released_config_is_read_whole():
    config = yaml.safe_load((RELEASED / "config.yaml").read_text())
    assert validate(config).model_dump(mode="json", exclude_unset=True) == config


def test_a_released_sequence_model_gives_the_numbers_that_it_gave():
    subject = load_subject(RELEASED / "models/sequence", device="cpu")
    prompts = ["2, 4, 6, 8,"], ["2, 0, 6, 8,"]
    for measure, options in ((repair_readouts, {"reference": "final"}), (linearity_test, {})):
        then = pd.read_csv(RELEASED / f"{measure.__name__}.csv")
        pd.testing.assert_frame_equal(
            measure(subject, *prompts, **options), then, check_dtype=False, atol=1e-5
        )


def test_a_released_adder_its_states_and_its_probes_still_agree():
    adder = load_subject(RELEASED / "models/adder", device="cpu")
    rows, states = load_states(RELEASED, "adder", 1, component="mlp")
    problems = operands_of(rows.expression.unique()).tolist()
    np.testing.assert_allclose(trace_addition(adder, problems).states["mlp.1"], states, atol=1e-5)
    sums = load_corrector(RELEASED / "probes.safetensors").sums(adder, problems)
    assert sums == json.loads((RELEASED / "sums.json").read_text())
