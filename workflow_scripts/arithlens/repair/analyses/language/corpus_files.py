# ruff: noqa: E501
"""The files of BLiMP and SQuAD, and where a user's copies of them are."""

from pathlib import Path

from arithlens.io.downloads import local_copy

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


def local_copies(task: str, folder: Path | None) -> list[str]:
    """Return those of a task's files that `folder` holds."""
    copies = [local_copy(url, folder) for url in FILES.get(task, ())] if folder else []
    return [str(copy) for copy in copies if copy]
