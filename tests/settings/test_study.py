import re

import pytest

from arithlens.errors import InputError
from arithlens.settings.addition import PAPER_PROMPT
from workspaces import Workspace, study

TASK = {"operands": 2, "digits": 3}


def task(**changes):
    return {"addition": {"tasks": {"smollm2": [TASK | changes]}}}


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"repair": {"ratse": [0, 10]}}, r"repair\.ratse: unknown key\. Did you mean rates\?"),
        (
            task(problem=5),
            r"addition\.tasks\.smollm2\.0\.problem: unknown key\. Did you mean problems",
        ),
        (
            {"models": {"mine": {"sorce": "a"}}},
            r"models\.mine\.sorce: unknown key\. Did you mean source",
        ),
        ({"repair": {"models": ["gpt-5"]}}, r"repair\.models: unknown model 'gpt-5'\. Use one of"),
        (
            {"repair": {"pretrained": {"families": ["variable"]}}},
            r"repair\.pretrained: variable .* Raise cap",
        ),
        ({"repair": {"pretrained": {"start": {"mean": 9000}}}}, "cannot fit under the cap of 360"),
        ({"sequence": {"terms": 150}}, r"sequence\.terms and repair\.trained: variable"),
        ({"repair": {"trained": {"lengths": [51]}}}, "trained on 50 terms"),
        ({"repair": {"rates": [10, 20]}}, r"repair\.rates: needs 0"),
        ({"repair": {"regimes": ["zeros"]}}, "regimes names 'zeros'"),
        ({"repair": {"custom_regimes": {"own": "absent.py:f"}}}, r"absent\.py does not exist"),
        (task(digits=1, problems=200), "too few distinct problems of 2x1: 45"),
        (task(steer_carry=1), "2 operands never carry 2"),
        (task(position=4), "no position 4"),
        ({"name": "reference"}, "holds the published run"),
        ({"name": "../elsewhere"}, "is not a name"),
        (
            {"prompts": {"own": {"file": "absent.csv", "models": ["gpt2"]}}},
            r"prompts\.own: file absent\.csv",
        ),
    ],
)
def test_a_fault_is_named_with_its_remedy(overlay, message):
    with pytest.raises(InputError, match=message):
        study(overlay)


def test_text_that_yaml_or_the_command_line_leaves_is_read_as_its_type():
    typed = study(
        {"adder": {"optimiser": {"learning_rate": "3e-3"}}, "sequence": {"commas": "false"}}
    )
    assert typed == study()


@pytest.mark.parametrize("presets", [[], ["smoke"], ["paper"]])
def test_every_hub_model_is_pinned_to_a_commit(presets):
    own = study(*presets)
    assert all(re.fullmatch("[0-9a-f]{40}", own.revision_of(model)) for model in own.models)


@pytest.mark.parametrize(
    ("entry", "revision"), [({"source": "someone/else"}, None), ({"revision": "main"}, "main")]
)
def test_a_pin_gives_way_to_another_source_or_revision(entry, revision):
    assert study({"models": {"smollm2": entry}}).revision_of("smollm2") == revision


def test_the_default_prompt_is_the_papers():
    assert study().addition.prompt == PAPER_PROMPT


def test_a_bad_config_stops_the_workflow_without_a_traceback(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    result = workspace.run("--configfile", workspace.overlay({"sed": 1}), check=False)
    assert result.returncode == 1
    assert "sed: unknown key. Did you mean seed?" in result.stdout
    assert "Traceback" not in result.stdout
    assert not (tmp_path / "results").exists()


def test_qwens_states_stay_under_20_gb_in_the_paper_preset():
    layers, width, total = 36, 2560, 0
    for own in study("paper").addition.tasks["qwen3-4b"][:1]:
        for untrained in (False, True):
            for problems, at_every_layer in own.counts(untrained).values():
                rows = own.digits + 1
                total += (
                    4
                    * rows
                    * (problems * (2 * width + 10) + at_every_layer * layers * (3 * width + 10))
                )
    assert total < 20e9
