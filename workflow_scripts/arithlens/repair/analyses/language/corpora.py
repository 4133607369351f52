"""BLiMP and SQuAD: fetching them and cutting them into `prefix, target` items.

BLiMP: Warstadt et al. (2020), CC BY 4.0. SQuAD v1.1: Rajpurkar et al. (2016), CC BY-SA 4.0.
"""

import json
import re
from pathlib import Path

import pandas as pd

from arithlens.io.downloads import fetch_file
from arithlens.repair.analyses.language.corpus_files import FILES

TITLES = {"agreement": "BLiMP", "cloze": "SQuAD v1.1", "cloze-context": "SQuAD v1.1"}
# A full stop after one capital is taken for an initial's.
SENTENCE_END = re.compile(r"(?<!\b[A-Z])[.?!][\"')]*\s+(?=[A-Z\"])")
AUXILIARY = re.compile(r" (is|are|has|have|does|do)(?=[\s.?!,]|$)")


def agreement_items(files: list[bytes]) -> pd.DataFrame:
    """Cut each grammatical sentence before its first auxiliary. `dropped` says why one is unfit."""
    items = []
    for line in b"\n".join(files).splitlines():
        if line.strip():
            sentence = json.loads(line)["sentence_good"]
            if match := AUXILIARY.search(sentence):
                items.append((sentence[: match.start()], match[1], ""))
            else:
                items.append((sentence, "", "no auxiliary"))
    return pd.DataFrame(items, columns=["prefix", "target", "dropped"])


def sentence_with(passage: str, start: int, end: int) -> str:
    """Return the sentence that holds `passage[start:end]`, with that span marked to be kept."""
    cuts = [0, *(match.end() for match in SENTENCE_END.finditer(passage)), len(passage)]
    first, last = max(c for c in cuts if c <= start), min(c for c in cuts if c >= end)
    marked = f"{passage[first:start]}<keep>{passage[start:end]}</keep>{passage[end:last]}"
    return " ".join(marked.split())


def cloze_items(files: list[bytes], context: bool = False) -> pd.DataFrame:
    """Return each question and its first answer; with `context`, after the answer's sentence."""
    items = []
    for article in json.loads(files[0])["data"]:
        for paragraph in article["paragraphs"]:
            for pair in paragraph["qas"]:
                answer = pair["answers"][0]["text"].strip()
                prefix = f"<keep>Question:</keep> {pair['question'].strip()} Answer:"
                if context:
                    start = pair["answers"][0]["answer_start"]
                    sentence = sentence_with(paragraph["context"], start, start + len(answer))
                    prefix = f"{sentence} {prefix}"
                items.append((prefix, answer, "" if len(answer.split()) == 1 else "several words"))
    return pd.DataFrame(items, columns=["prefix", "target", "dropped"])


def corpus_items(task: str, local_copies: Path | None) -> pd.DataFrame:
    files = [
        fetch_file(
            url, sha256, local_copies, "language.local_copies", "set language.corpora to false"
        )
        for url, sha256 in FILES[task].items()
    ]
    return agreement_items(files) if task == "agreement" else cloze_items(files, task != "cloze")
