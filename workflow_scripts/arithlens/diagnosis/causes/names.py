"""The names of the causes, and what each means."""

CARRY, MISREAD, MISALIGNED = "carry", "operand misread", "operands misaligned"
WRONG_OPERATION, SIGN, COPIED = "wrong operation", "sign", "operand copied"
SKIPPED, DECIMAL_POINT, ROUNDED = "operand skipped", "decimal point", "rounded"
DROPPED, SWAPPED = "digit dropped or repeated", "digits swapped"
WRONG_DIGIT, UNEXPLAINED = "wrong digit", "unexplained"
# These two say what a wrong answer looks like, and not how it came about.
DESCRIPTIONS = (WRONG_DIGIT, UNEXPLAINED)

MEANINGS = {
    CARRY: "a carry or borrow is lost or invented",
    MISREAD: "the arithmetic is right, but for a misread operand",
    MISALIGNED: "digits of different places are combined",
    WRONG_OPERATION: "the answer is that of another operation",
    SIGN: "the digits are right, but a sign is not",
    COPIED: "the answer just repeats an operand",
    SKIPPED: "one operand is left out",
    DECIMAL_POINT: "the digits are right, but the decimal point is not",
    ROUNDED: "the last digits are lost to rounding",
    DROPPED: "the right answer is written with a digit too few or too many",
    SWAPPED: "the right answer is written with digits in the wrong order",
    WRONG_DIGIT: "one digit is wrong",
    UNEXPLAINED: "no known fault yields the answer more often than chance would",
}
# What to try for each cause, unless the answers show something that helps.
ADVICE = {
    CARRY: "ask for the working column by column, or train on sums whose columns come to 9 or 10",
    MISREAD: "check how the operands are tokenized, and have the model copy them before it works",
    MISALIGNED: "pad the operands with zeros to one length, or group their digits from the right",
    WRONG_OPERATION: "name the operation in words, and check that the prompt's examples use it too",
    SIGN: "add examples with negative numbers, and check that your extraction keeps a minus sign",
    COPIED: "check that the token limit and stop sequences let the model go on after it restates "
    "the problem, and ask for the result alone",
    SKIPPED: "ask for a running total, one operand at a time",
    DECIMAL_POINT: "ask the model to estimate the result's size first",
    ROUNDED: "check whether a spreadsheet or a float has held the answers, and ask for all digits",
    DROPPED: "check the token limit and any penalty on repeated tokens, and ask for separators",
    SWAPPED: "ask for separators in the answer, and set the temperature to 0",
    WRONG_DIGIT: "write the numbers with separators, which moves the boundaries of their tokens",
    UNEXPLAINED: "ask for the working, or try shorter problems, whose errors are easier to trace",
}
