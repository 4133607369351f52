"""Fetching a model once, so that every other job loads it by path and can be offline."""

from pathlib import Path

from arithlens.models.sources import locate


def fetch_model(source: str, revision: str | None, pointer: Path) -> None:
    locate(source, revision).save(pointer)
