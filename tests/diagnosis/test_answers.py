import numpy as np
import pytest

from arithlens.diagnosis.answers import read_answer


@pytest.mark.parametrize(
    "answer",
    [
        1234,
        np.int32(1234),
        1234.0,
        " 1,234\n",
        "1234.",
        "01234",
        "1234.0",
        "1\u202f234",
        "The answer is 1234.",
        "1200 + 34 = 1234",
        "1,200+34=**1,234**<|im_end|>",
        "The sum of 34 and 1200 is 1234!",
        "Sure! 1234",
        "1234 is the sum.",
        "$\\boxed{1{,}234}$",
        "1200 + 34 = 1200 + 30 + 4.\n1200 + 30 = 1230, so the answer is: 1234",
        "Step 1: add.\n#### 1234",
        "<think>1200 + 34 = 1235? No.</think>\n1234",
        "1200 + 34 = 1234\n\nSo the result is 1234.",
        pytest.param("Hm, 7 " * 1000 + "Answer: 1234", id="long"),
    ],
)
def test_one_clear_result_is_read(answer):
    assert read_answer(answer, [1200, 34]) == 1234


@pytest.mark.parametrize(
    "answer",
    [
        None,
        np.nan,
        np.inf,
        True,
        1234.5,
        2.0**53 + 2,
        [1234],
        "",
        "I cannot add.",
        "1200 + 34 =",
        "1.234",
        "12,34",
        "1 234",
        "1.23E+03",
        "1.2 thousand",
        "It is 1 thousand",
        "1k",
        "12...",
        "about 1230",
        "≈ 1230",
        ".1234",
        "It cannot be 1234.",
        "It is not 1234.",
        "1234 or 1244",
        "The answer is 1234 or 1244.",
        "1200 + 34 = 1234. No, 1244.",
        "The answer is 1234. The answer is 1244.",
        "1200 + 35 = 1235",
        "1200 + 34 = 1200 +",
        "To add 1200 and 34:\n\n1. Convert the numbers",
        "1. Convert the numbers",
        "To add 1200 and 34, I convert them.\n\n1200",
        "<think>It is 1234",
        pytest.param("1" * 5000, id="endless"),
    ],
)
def test_anything_else_is_unreadable(answer):
    assert read_answer(answer, [1200, 34]) is None


def test_a_sign_is_read_and_a_result_may_equal_an_operand():
    assert read_answer("503 - 178 = 325", [503, -178]) == 325
    assert read_answer("503−178 = −325", [503, -178]) == -325
    assert read_answer("12 + 0 = 12", [12, 0]) == 12
