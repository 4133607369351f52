import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from arithlens.errors import InputError
from arithlens.io.downloads import fetch_file
from arithlens.repair.analyses.language.corpora import (
    FILES,
    agreement_items,
    cloze_items,
    corpus_items,
)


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


def test_a_question_can_follow_the_sentence_that_answers_it():
    passage = "Ann sang. Then J. R. Bell met  Ann in Rome! She left."
    answer = {"text": "Ann", "answer_start": passage.rindex("Ann")}
    paragraph = {"context": passage, "qas": [{"question": "Who?", "answers": [answer]}]}
    items = cloze_items([json.dumps({"data": [{"paragraphs": [paragraph]}]}).encode()], True)
    assert items.prefix[0] == (
        "Then J. R. Bell met <keep>Ann</keep> in Rome! <keep>Question:</keep> Who? Answer:"
    )


def test_a_failed_download_of_a_corpus_names_both_remedies(tmp_path, monkeypatch):
    monkeypatch.setitem(FILES, "cloze", {(tmp_path / "absent.json").as_uri(): "0" * 64})
    with pytest.raises(InputError, match=r"local_copies, or set language\.corpora to false\.$"):
        corpus_items("cloze", None)


def test_a_corpus_is_checked_whether_downloaded_or_copied(tmp_path):
    (tmp_path / "dev.json").write_bytes(b"{}")
    digest = hashlib.sha256(b"{}").hexdigest()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        for copies in (None, tmp_path):
            assert fetch_file(f"{base}/dev.json", digest, copies, "language.local_copies") == b"{}"
            with pytest.raises(InputError, match="not the published file"):
                fetch_file(f"{base}/dev.json", "0" * 64, copies, "language.local_copies")
            with pytest.raises(InputError, match="local_copies"):
                fetch_file(f"{base}/absent.json", digest, copies, "language.local_copies")
        server.shutdown()
