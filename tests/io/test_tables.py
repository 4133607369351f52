import pandas as pd

from arithlens.io.tables import published


def test_stacked_tables_share_the_published_interval_and_keep_their_others():
    first = pd.DataFrame({"a": [2], "a_low": 1, "a_high": 3, "b": 5, "b_low": 4, "b_high": 6})
    second = pd.DataFrame({"c": [8], "c_low": 7, "c_high": 9})
    table = published(pd.concat([first, second]), ["a", "c"])
    assert list(table) == ["a", "ci_low", "ci_high", "b", "b_low", "b_high", "c"]
    assert table[["ci_low", "ci_high"]].to_numpy().tolist() == [[1, 3], [7, 9]]
