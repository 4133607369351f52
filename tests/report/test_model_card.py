import numpy as np
import pandas as pd
import pytest

from arithlens.report.model_card import model_card

ACCURACY = {
    "model": "mine",
    "operands": 2,
    "digits": 5,
    "task": "2x5-subtract",
    "problems": 4000,
    "whole_sums": 0.5,
    "whole_sums_low": 0.48,
    "whole_sums_high": 0.52,
}
PATH = {
    "columns_tested": 3,
    "columns_flipping": 2,
    "patched": 12,
    "layers": 32,
    "arrives_half": 24.0,
    "top_heads": "L24H3",
}


def card(**tables):
    tables = {f"addition_{name}": rows for name, rows in tables.items()}
    return model_card(lambda name: pd.DataFrame(tables.get(name)))


def method(name, accuracy, low, high):
    gain = {"token_gain_low": low, "token_gain_high": high}
    return {"method": name, "token_accuracy": accuracy, **gain}


def test_a_card_says_what_was_not_tested():
    assert card(accuracy=[ACCURACY], explanation=[{"sentences": "It drops carries."}]) == (
        "With greedy decoding, mine answered 50 % (95 % interval 48 to 52 %) of 4,000 problems "
        "correctly. The task was subtraction of 5-digit numbers. It drops carries. Where the carry "
        "is computed was not tested. Correction was not tested."
    )
    assert card() == ""


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "up to two columns away, of three tested"),
        ({}, "by layer 24 (of 0 to 31). The heads that matter most there are L24H3."),
        ({"top_heads": np.nan}, "(of 0 to 31). Correction"),
        ({"columns_flipping": 0}, "no column to the right is shown"),
        ({"columns_flipping": np.nan}, "Too few minimal pairs"),
        ({"arrives_half": np.nan}, "Patching did not show"),
    ],
)
def test_a_card_says_how_far_and_where(changes, expected):
    assert expected in card(accuracy=[ACCURACY], carry_summary=[PATH | changes])


def test_a_card_says_how_rarely_a_far_column_changes_the_digit():
    pairs = [
        {"kind": "redrawn", "column": 1, "flipped": np.nan},
        {"kind": "decides", "column": 1, "flipped": 0.75},
        {"kind": "decides", "column": 2, "flipped": 0.12},
        {"kind": "decides", "column": 3, "flipped": np.nan},
    ]
    text = card(accuracy=[ACCURACY], carry_summary=[PATH], pairs=pairs)
    assert "pairs: 75 % from column 1, 12 % from column 2. In patching" in text


@pytest.mark.parametrize(
    ("low", "high", "does"),
    [(0.01, 0.03, "helps"), (0, 0.03, "makes no clear difference"), (-0.03, -0.01, "harms")],
)
def test_correction_helps_only_if_its_interval_says_so(low, high, does):
    methods = [
        method("original", 0.8, 0, 0),
        method("dual stream, tuned", 0.82, low, high),
        method("best", 0.9, 0.08, 0.12),
    ]
    text = card(accuracy=[ACCURACY], table6=methods)
    assert f"The dual-stream correction {does}: digits right go from 80 % to 82 %" in text
    assert "helps: digits right go from 80 % to 90 % (95 % interval of the change +8.0 to" in text
