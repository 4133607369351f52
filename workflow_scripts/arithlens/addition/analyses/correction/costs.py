"""What each method costs, and what it is told beside the model's states. Needs no torch."""

import pandas as pd

# The column probe's settings, and whether each reads a token ahead.
AHEAD = {"column probe": False, "column probe, one token ahead": True}
# Re-prompting as in the paper's text, and as in its authors' code.
REPROMPTING, NOTE_KEPT = "re-prompting", "re-prompting, note kept"
GIVEN = {
    NOTE_KEPT: "the answer's length",
    "operands only": "aligned columns",
    "true carry": "the true carry",
    "true raw sum": "the true raw sum",
}


def with_costs(table: pd.DataFrame) -> pd.DataFrame:
    """Add, by each row's `setting`, its forward `passes` per digit and what it is `given`.

    The operand probe reads no state, but the model's pass still says where the answer ends.
    Re-prompting's passes depend on how many digits are doubted, so they must be in the table.
    """
    passes = (1 + table.setting.map(lambda setting: AHEAD.get(setting, False))).astype(float)
    passes = passes.mask(table.setting.isin([REPROMPTING, NOTE_KEPT]), table.get("passes"))
    return table.assign(passes=passes, given=table.setting.map(GIVEN))


def labels(table: pd.DataFrame) -> pd.Series:
    """Return each method's name, with whatever it takes beyond one pass and the model's states."""

    def label(row: pd.Series) -> str:
        if pd.notna(row.get("given")):
            return f"{row.method} ({row.given})"
        return f"{row.method} ({row.passes:.3g} passes)" if row.get("passes", 1) > 1 else row.method

    return (with_costs(table) if "setting" in table else table).apply(label, axis=1)
