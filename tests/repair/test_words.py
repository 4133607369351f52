import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arithlens.repair.data.words import corrupt_words, split_words


@pytest.mark.parametrize(
    ("corruption", "expected"),
    [("dropout", " New York, is very"), ("constant", " the (the) New York, the is very")],
)
def test_protected_words_survive_full_corruption(corruption, expected):
    words = split_words(" Old (big) <keep>New Yo</keep>rk, city is very", protect_last=2)
    assert corrupt_words(words, corruption, 100, np.random.default_rng(0)) == expected


@given(
    st.text("ab c\n.7", min_size=1).filter(str.strip),
    st.sampled_from(["dropout", "constant", "typos"]),
)
def test_a_rate_of_zero_changes_nothing(text, corruption):
    assert (
        corrupt_words(split_words(text, 0), corruption, 0, np.random.default_rng(0))
        == text.rstrip()
    )


def test_words_are_hit_at_the_rate_and_typos_spare_digits():
    shown = corrupt_words(
        split_words("word42 " * 2000, 0), "typos", 30, np.random.default_rng(0)
    ).split()
    assert np.mean([word != "word42" for word in shown]) == pytest.approx(0.3, abs=0.03)
    assert all(word.endswith("42") for word in shown)
