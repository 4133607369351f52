import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arithlens.errors import InputError
from arithlens.repair import task_files
from arithlens.repair.corpora import agreement_items, cloze_items, fetch_file
from arithlens.repair.text_tasks import language_prompts, user_prompts
from arithlens.repair.words import corrupt_words, split_words
from arithlens.settings.repair import LanguageTasks, PromptTask
from workspaces import HOME

ROWS = [["Agent", "007"], ["  Sodium, in short,", "NA"], ["Café", " crème"]]


def read(tmp_path, content):
    path = tmp_path / "task.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return task_files.read_task(path)


@pytest.mark.parametrize(
    "content",
    [
        'prefix,target\nAgent,007\n"  Sodium, in short,",NA\nCafé, crème\n',
        "\ufeffPrefix;TARGET\r\nAgent;007\r\n;\r\n\r\n  Sodium, in short,;NA\r\nCafé; crème",
        'My task, version 2\n\n"prefix", target ,\nAgent,007,\n"  Sodium, in short,",NA,\nCafé, '
        "crème,\n,,\n",
        "note\ttarget\tprefix\rx\t007\tAgent\r\tNA\t  Sodium, in short,\ry\t crème\tCafé\r",
    ],
)
def test_files_as_spreadsheets_save_them_read_alike(tmp_path, content):
    assert read(tmp_path, content)[["prefix", "target"]].to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('prefix,target\n"two\nlines",a\n\nno target\n', "line 5 has no target"),
        ("prefix,target\nOne, two,three\n", "line 2 has more cells"),
        ('prefix,target\na,b\n"open,c\nd,e\n', "line 3: .* Close each quoted cell"),
        ("question,answer\na,b\n", "has no header"),
        ("prefix,clean,corrupted,target\na,b,c,d\n", "ambiguous"),
        ("prefix,target\n", "no rows"),
        ("prefix,target\nCafé,a\n".encode("cp1252"), "Save it as 'CSV UTF-8'"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 100,000 rows"):
        read(tmp_path, "prefix,target\n" + "a,b\n" * 100_001)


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


def test_each_filter_counts_what_it_drops(distilgpt2):
    items = pd.DataFrame(
        [
            ("The old dogs", "are"),
            ("The old dogs", "are"),
            ("Dogs", "are"),
            ("Where in Paris is it", "paris"),
            ("The longest word is", "antidisestablishmentarianism"),
            ("He said Rome and then", "Rome"),
        ],
        columns=["prefix", "target"],
    )
    settings = LanguageTasks(corruptions=["dropout"], examples=100, space="target")
    prompts, fates = language_prompts(items, "own", distilgpt2.text, settings, 0)
    assert fates.set_index("fate").n.to_dict() == {
        "repeated": 1,
        "spans the join": 0,
        "several tokens": 2,
        "leaked in the prefix": 1,
        "short prefix": 1,
        "not needed": 0,
        "used": 1,
    }
    assert prompts[["clean", "target"]].drop_duplicates().to_numpy().tolist() == [
        ["The old dogs", " are"]
    ]
    literal, _ = language_prompts(
        items, "own", distilgpt2.text, settings.model_copy(update={"space": "prompt"}), 0
    )
    assert (literal.corrupted.str.endswith("dogs ") & (literal.target == "are")).all()


@pytest.mark.parametrize("task", ["agreement", "cloze"])
def test_the_shipped_tasks_fill_every_cell_evenly(distilgpt2, task):
    items = task_files.read_task(HOME / "examples" / f"{task}.csv")
    settings = LanguageTasks(corruptions=["dropout", "constant"], examples=90, space="target")
    prompts, _ = language_prompts(items, task, distilgpt2.text, settings, 0)
    assert prompts.groupby(["regime", "rate"]).size().tolist() == [15] * 6
    assert prompts["item"].is_unique


def test_users_rows_are_spaced_rejected_or_refused_by_line(distilgpt2):
    rows = pd.DataFrame(
        {
            "line": [2, 3, 4],
            "prefix": ["In Paris", "In Rome ", "The cat"],
            "target": [" we", "we", "s"],
        }
    )
    prompts, _ = user_prompts(rows, "own", distilgpt2, PromptTask(), 0)
    assert (prompts.clean + "|" + prompts.target).unique().tolist() == [
        "In Paris| we",
        "In Rome| we",
        "The cat| s",
    ]
    prompts, fates = user_prompts(rows, "own", distilgpt2, PromptTask(add_space=False), 0)
    assert (set(prompts["item"]), fates.lines[0]) == ({2, 3}, "4")
    with pytest.raises(InputError, match="line 3, has 1100 tokens"):
        user_prompts(rows.replace("In Rome ", "word " * 1100), "own", distilgpt2, PromptTask(), 0)
    with pytest.raises(InputError, match="line 4: each <keep> needs"):
        user_prompts(rows.replace("The cat", "The <keep>cat"), "own", distilgpt2, PromptTask(), 0)


def test_corpora_are_cut_into_items():
    sentences = ["This island does sink.", "Those dogs aren't here.", "The cats have it, as it is."]
    blimp = "\n".join(json.dumps({"sentence_good": sentence}) for sentence in sentences).encode()
    assert agreement_items([blimp]).to_numpy().tolist() == [
        ["This island", "does", ""],
        [sentences[1], "", "no auxiliary"],
        ["The cats", "have", ""],
    ]
    questions = [{"question": "Who? ", "answers": [{"text": text}]} for text in ("Ann", "the cook")]
    squad = cloze_items([json.dumps({"data": [{"paragraphs": [{"qas": questions}]}]}).encode()])
    assert squad.prefix[0] == "<keep>Question:</keep> Who? Answer:"
    assert squad.dropped.tolist() == ["", "several words"]


def test_a_corpus_is_checked_whether_downloaded_or_copied(tmp_path):
    (tmp_path / "dev.json").write_bytes(b"{}")
    digest = hashlib.sha256(b"{}").hexdigest()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        for copies in (None, tmp_path):
            assert fetch_file(f"{base}/dev.json", digest, copies) == b"{}"
            with pytest.raises(InputError, match="not the published file"):
                fetch_file(f"{base}/dev.json", "0" * 64, copies)
            with pytest.raises(InputError, match="local_copies"):
                fetch_file(f"{base}/absent.json", digest, copies)
        server.shutdown()
