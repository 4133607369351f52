"""What each edit mends, and how far the mended model's gain reaches."""

import pandas as pd

from arithlens.plotting.canvas import BLUE, GREY, Drawing, Tables, subject_of, whiskers
from arithlens.plotting.layout import grid


def mending(tables: Tables) -> Drawing:
    edits, sums = tables["addition_mending"], tables["addition_mended_sums"]
    text = tables.optional("addition_mended_text")[:1]
    title = subject_of(edits) + "".join(
        f"\nThe loss on ordinary text changes by {rise:+.4f} nats" for rise in text.get("rise", [])
    )
    figure, [[left, right]] = grid(title, 1, 2, 0.34, least=30)
    places = [
        f"layer {layer}" if pd.isna(head) else f"{layer}.{head:.0f}"
        for layer, head in zip(edits.layer, edits["head"], strict=True)
    ]
    whiskers(left, edits, "removed", edits.edit + ", " + places)
    left.axvline(0, color=GREY, linewidth=0.8)
    left.set_xlabel("share of wrong digits removed")
    left.set_title(
        f"Edits of about {edits.weights.iloc[0]:,} weights\n(n = {edits.n.iloc[0]:,} sums)"
    )
    for name, colour in (("before", GREY), ("after", BLUE)):
        whiskers(right, sums, f"wrong_{name}", sums.sums, color=colour, label=name)
    right.set(xlabel="share of digits wrong", xlim=(0, None))
    right.set_title(f"The saved model\n(n = {sums.n.iloc[0]:,} new sums each)")
    figure.legend(loc="outside lower center", ncols=2)
    return figure, pd.concat([edits, sums, text], ignore_index=True)
