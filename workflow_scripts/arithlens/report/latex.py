"""A table for a user's own paper. It needs the packages booktabs and graphicx."""

from collections.abc import Mapping

import pandas as pd

from arithlens.report.readable import readable

SPECIAL = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    # After a line's end, LaTeX would take either for the start of that command's argument.
    | {"[": "{[}", "*": "{*}"}
)


def as_latex(
    table: pd.DataFrame, name: str, title: str, shown: str, names: Mapping[str, str]
) -> str:
    """Return a table as LaTeX, scaled down if it is wider than the line.

    `shown` lists the columns to show, and `names` maps models to the names to show for them.
    """
    if "model" in table:
        table = table.assign(model=table.model.replace(dict(names)))
    cells = readable(table, shown).cells
    if cells.empty:
        cells = pd.DataFrame({"Note": ["This run gave the table no rows."]})
    head, *rows = (
        " & ".join(str(cell).translate(SPECIAL) for cell in row) + r" \\"
        for row in (cells.columns, *cells.to_numpy())
    )
    caption = f"{title.partition(': ')[2] or title}. Ranges are 95 % intervals."
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{(caption[0].upper() + caption[1:]).translate(SPECIAL)}}}",
        rf"\label{{tab:{name.replace('_', '-')}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * cells.shape[1]}}}",
        *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
