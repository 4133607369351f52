"""Fetching a model once, so that every other job loads it by path and can be offline."""

from dataclasses import replace
from pathlib import Path

from arithlens.models.loading.folders import files_digest
from arithlens.models.loading.sources import local_files, locate, tokenizer_files


def fetch_model(
    source: str,
    revision: str | None,
    base: str | None,
    base_pin: str | None,
    tokenizer: str | None,
    pointer: Path,
) -> None:
    found = locate(source, revision, base=base, base_pin=base_pin, tokenizer=tokenizer)
    if files := tokenizer_files(found.folders, found.tokenizer):
        found = replace(found, version=f"{found.version} with tokenizer {files_digest(files)}")
    found.save(pointer, list(map(Path, local_files(source, base, tokenizer))))
