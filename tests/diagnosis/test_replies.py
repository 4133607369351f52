from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arithlens.diagnosis.reading.problems import read_problem
from arithlens.diagnosis.reading.replies import (
    CUT_OFF,
    EMPTY,
    ERROR,
    LOST_DIGITS,
    REFUSAL,
    read_reply,
)

PROBLEM = read_problem("4817 + 3695")
# Each gives its answer as N, or as G with a separator.
ANSWERS = [
    "N",
    " G\n",
    "N.",
    "0N",
    "N.0",
    "= N",
    "(N)",
    "__N__",
    "*N*",
    "`N`",
    "$G",
    "N<|im_end|>\n<|im_start|>user\n1 + 1 = 2",
    "Sure! N",
    "N is the sum.",
    "N, I think.",
    "The answer is N.",
    "That adds up to N.",
    "Die Summe ist N.",
    "答案是N。",
    "4817 + 3695 = N",
    "4,817+3,695=**G**",
    "4817 plus 3695 equals N, so there are N apples.",
    "The sum of 3695 and 4817 is N!",
    "4817 + 3695 = 4817 + 3000 + 695 = N",
    "$\\boxed{N}$",
    "\\[ \\boxed{\\mathbf{N}} \\]",
    "\\boxed{\\text{N}}",
    '{"answer": N}',
    '```json\n{"carries": 3, "answer": "N"}\n```',
    "<answer>N</answer>",
    "Step 1: add.\n#### N",
    "ANSWER: N",
    "**Final Answer:**\n\nN",
    "First 4817 + 3000 = 7817. Then add 695 to get N.",
    "7 + 5 = 12, carry the 1.\n1 + 9 + 1 = 11, carry the 1.\nSo the sum is **N**.",
    "1. 4817 + 3000 = 7817\n2. 7817 + 695 = N",
    "```\n  4817\n+ 3695\n------\n  N\n```",
    "4817 + 3695 = N\n\nCheck: N - 3695 = 4817.",
    "The answer is N. I carried a 1 in 3 columns.",
    "N\n\nExplanation: 7 + 5 = 12, so we write 2 and carry 1.",
    "4817 + 3695 = 8412. Wait, I forgot a carry. It should be N.",
    "The answer is 8412. No, the answer is N.",
    "4817 + 3695 = N. Let me verify: 7 + 5 = 12. Yes, that is correct.",
    "It is not 8412, it is N.",
    "The sum is N, not 8412.",
    "N\n\n2. 120 + 45 = 165\nAnswer: 165",
    "I'm sorry for the confusion. The sum is N.",
    "<think>4817 + 3695 = 8412? No.</think>\nN",
    "[THINK]It may be 8412.[/THINK]N",
    "<|channel|>analysis<|message|>8412?<|end|><|start|>assistant<|channel|>final<|message|>N",
    "analysisWe get 8412.assistantfinalN",
    "N\n\nQuestion: What is 120 plus 45?\nAnswer: 165",
    "N\nQ: 120 + 45\nA: 165\nQ: 1",
    "The sum is N.\n\nQuestion: What is 120 plus 45?\nAnswer: The answer is 165.",
    "N\n120 + 45 = 165\n7 + 8 = 15",
    "4817 + 3695 = N\n1200 + 4500 = 5700",
    "N. What is 120 + 45? The answer is 165.",
    "Question: What is 4817 plus 3695?\nAnswer: N",
    "Hm, 7 " * 1000 + "Answer: N",
]


@pytest.mark.parametrize("reply", ANSWERS, ids=lambda reply: reply[:50])
@pytest.mark.parametrize("value", [8512, 8502])
def test_the_final_answer_is_read_whether_it_is_right_or_wrong(reply, value):
    reply = reply.replace("ANSWER", "@").replace("THINK", "%").replace("No", "§")
    reply = reply.replace("N", str(value)).replace("G", f"{value:,}")
    reply = reply.replace("@", "ANSWER").replace("%", "THINK").replace("§", "No")
    assert read_reply(reply, PROBLEM).value == value


@pytest.mark.parametrize(
    "reply",
    [
        8512,
        np.int32(8512),
        8512.0,
        Decimal(8512),
        "8 512",
        "8\u202f512",
        "8{,}512",
        "8'512",
        "8.512e3",
    ],
)
def test_a_number_is_read_in_any_form(reply):
    assert read_reply(reply, PROBLEM).value == 8512


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (None, EMPTY),
        (np.nan, EMPTY),
        (" ", EMPTY),
        ("The sum is 8,", CUT_OFF),
        ("\\boxed{8{,}", CUT_OFF),
        ("\\boxed{85", CUT_OFF),
        ("The sum is **85", CUT_OFF),
        ("<answer>85", CUT_OFF),
        ("Let me add them. First, the ones digit is 2", CUT_OFF),
        ("4817 + 3695 = 8412? Hmm, let me check, because", CUT_OFF),
        ("4817 + 3695 = 8412. Wait, let me check: 7 + 5 = 12", CUT_OFF),
        ("4817 + 3695 =", CUT_OFF),
        ("4817+3695=4817+3695=4817+", CUT_OFF),
        ("First 4817 + 3000 = 7817. Then add 695 to get 85", CUT_OFF),
        ("<think>It is 8512", CUT_OFF),
        ("<|channel|>analysis<|message|>It is 8512.", CUT_OFF),
        ("Error code: 429", ERROR),
        ("429 Too Many Requests", ERROR),
        ("503 Service Unavailable", ERROR),
        ("HTTP 500", ERROR),
        ("The context length is 4096.", ERROR),
        ("Sorry, I cannot help with that. Call 988.", REFUSAL),
        ("openai.RateLimitError: try again in 20", ERROR),
        ('{"error": {"code": 429}}', ERROR),
        ("I'm sorry, I can't help with that.", REFUSAL),
        ("As an AI, I cannot do sums. My limit is 3.", REFUSAL),
        ("1.23457e11", LOST_DIGITS),
        ("1.23E+15", LOST_DIGITS),
        (1.23457e11, LOST_DIGITS),
        ("123457000000.0", LOST_DIGITS),
        (2.0**53 + 2, LOST_DIGITS),
    ],
)
def test_a_reply_with_no_answer_says_why(reply, reason):
    assert read_reply(reply, PROBLEM) == (None, reason)


@pytest.mark.parametrize(
    "reply",
    [
        True,
        [8512],
        "4817 + 3695 = 56*152",
        "2**13",
        "\\frac{17024}{2}",
        "8.512",
        "85,12",
        "8.5 thousand",
        "8k",
        "85...",
        "about 8500",
        "The answer is between 8000 and 9000.",
        "The ones column gives 12",
        "≈ 8500",
        "It cannot be 8512.",
        "It is not 8512.",
        "The answer is 8512 or 8522.",
        "4817 + 3695 = 8512. No, wait.",
        "First 4817 + 3000 = 7817.",
        "7 + 5 = 12.",
        "7 + 5 = 12, so we write down 2.",
        "To add 4817 and 3695:\n\n1. Convert the numbers",
        "To add 4817 and 3695, I convert them.\n\n4817",
        pytest.param("1" * 5000, id="endless"),
    ],
)
def test_a_step_a_guess_or_a_doubtful_number_is_no_answer(reply):
    assert read_reply(reply, PROBLEM).value is None


@pytest.mark.parametrize(
    ("reply", "finish", "expected"),
    [
        ("85", "length", (None, CUT_OFF)),
        (85, "MAX_TOKENS", (None, CUT_OFF)),
        ("8512", "content_filter", (None, REFUSAL)),
        ("<answer>8512", "stop", (8512, "")),
        ("8512\n\nQuestion: What is", "length", (8512, "")),
    ],
)
def test_the_finish_reason_decides(reply, finish, expected):
    assert read_reply(reply, PROBLEM, finish) == expected


@pytest.mark.parametrize(
    ("problem", "reply", "value"),
    [
        ("503 - 178", "503−178 = −325", -325),
        ("178 - 503", "It is negative 325.", -325),
        ("12 + 0", "12 + 0 = 12", 12),
        ("4817 + 3695", "4817", 4817),
        ("4817 + 3695", "4817 + 3659 = 8476", 8476),
        ("0.1 + 0.2", 0.1 + 0.2, Fraction(3, 10)),
        ("1.5 x 2.25", "$1.5 \\times 2.25 = 3.375$", Fraction(27, 8)),
        ("10 - 3 + 25", "10 - 3 = 8\n8 + 25 = 33", 33),
        ("10 - 3 + 25", "10 - 3 = 7\n7 + 2", None),
        ("1000000 + 234567", "123,456,7", 1234567),
        ("1000000 + 234567", "1.234.567", 1234567),
        ("1000000 + 234567", "12,34,567", 1234567),
        ("1000000 + 234567", "The sum is 1,234,5", None),
        ("100000000000 + 100000000000", 2e11, 2 * 10**11),
    ],
)
def test_replies_to_other_problems(problem, reply, value):
    assert read_reply(reply, read_problem(problem)).value == value


@given(st.integers(-(10**200), 10**200), st.sampled_from(["{}", "{:,}", "So it is {:,}."]))
def test_any_whole_number_is_read_back(value, form):
    assert read_reply(form.format(value), PROBLEM).value == value


@given(st.text("0123456789+-*=,.e {}()\\\nQ:?_"))
def test_no_text_raises(text):
    value, reason = read_reply(text, PROBLEM)
    assert (value is None) == bool(reason)
    assert read_problem(text).text is not None
