"""BLiMP and SQuAD: fetching them and cutting them into `prefix, target` items.

BLiMP: Warstadt et al. (2020), CC BY 4.0. SQuAD v1.1: Rajpurkar et al. (2016), CC BY-SA 4.0.
"""

import hashlib
import json
import re
from pathlib import Path
from urllib.request import urlopen

import pandas as pd

from arithlens.errors import InputError

BLIMP = "https://raw.githubusercontent.com/alexwarstadt/blimp/master/data"
SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
# For each task, the address and sha256 of each file.
FILES = {
    "agreement": {
        f"{BLIMP}/distractor_agreement_relational_noun.jsonl": "37c1553f4c6594b162256edce0f6b40bad1898b311c8aaa69605b526b6494a34",
        f"{BLIMP}/distractor_agreement_relative_clause.jsonl": "854728b6db8f23f12583f7332b654835351eaedb50783e6f2a3bf6c101b8c422",
        f"{BLIMP}/irregular_plural_subject_verb_agreement_1.jsonl": "0066174143671bffa54232d89254d14221afab666273edfefdfb625fbb75e226",
        f"{BLIMP}/irregular_plural_subject_verb_agreement_2.jsonl": "9b22db814e7b7251f4abafe8beb9616f2f46eaa58f7cdb701cbc737cc8f1a124",
        f"{BLIMP}/regular_plural_subject_verb_agreement_1.jsonl": "1a18d94062c8e792c0a200a3b00dff0e051a92bb084c05e9b5e5c73bee32a620",
        f"{BLIMP}/regular_plural_subject_verb_agreement_2.jsonl": "e5b4668811e63b00ac4c9569cb9553281a39c21df43256905ad78e59ae24942c",
    },
    "cloze": {
        f"{SQUAD}/dev-v1.1.json": "95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9",
    },
}
FILES["cloze-context"] = FILES["cloze"]
TITLES = {"agreement": "BLiMP", "cloze": "SQuAD v1.1", "cloze-context": "SQuAD v1.1"}
# A full stop after one capital is taken for an initial's.
SENTENCE_END = re.compile(r"(?<!\b[A-Z])[.?!][\"')]*\s+(?=[A-Z\"])")
AUXILIARY = re.compile(r" (is|are|has|have|does|do)(?=[\s.?!,]|$)")


def fetch_file(url: str, sha256: str, local_copies: Path | None) -> bytes:
    """The file from anywhere under `local_copies`, or else from its address."""
    name = url.rsplit("/", 1)[1]
    if local_copies is not None:
        copy = next(local_copies.rglob(name), None)
        if copy is None:
            raise InputError(
                f"language.local_copies: {local_copies} holds no {name}. Get it from {url}."
            )
        content = copy.read_bytes()
    else:
        try:
            with urlopen(url, timeout=60) as response:
                content = response.read()
        except OSError as error:
            raise InputError(
                f"Could not download {url} ({error}). Name a folder with a copy as "
                "language.local_copies, or set language.corpora to false."
            ) from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(
            f"{name} is not the published file: its sha256 should be {sha256}. Get it again from {url}."
        )
    return content


def agreement_items(files: list[bytes]) -> pd.DataFrame:
    """Each grammatical sentence, cut before its first auxiliary. `dropped` says why one is unfit."""
    items = []
    for line in b"\n".join(files).splitlines():
        if line.strip():
            sentence = json.loads(line)["sentence_good"]
            match = AUXILIARY.search(sentence)
            items.append(
                (sentence[: match.start()], match[1], "")
                if match
                else (sentence, "", "no auxiliary")
            )
    return pd.DataFrame(items, columns=["prefix", "target", "dropped"])


def sentence_with(passage: str, start: int, end: int) -> str:
    """The sentence that holds `passage[start:end]`, which is marked to be kept."""
    cuts = [0, *(match.end() for match in SENTENCE_END.finditer(passage)), len(passage)]
    first, last = max(c for c in cuts if c <= start), min(c for c in cuts if c >= end)
    marked = f"{passage[first:start]}<keep>{passage[start:end]}</keep>{passage[end:last]}"
    return " ".join(marked.split())


def cloze_items(files: list[bytes], context: bool = False) -> pd.DataFrame:
    """Each question with its first reference answer; with `context`, after that one's sentence."""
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
    files = [fetch_file(url, sha256, local_copies) for url, sha256 in FILES[task].items()]
    return agreement_items(files) if task == "agreement" else cloze_items(files, task != "cloze")
