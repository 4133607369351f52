"""Fetching a model once, so that every other job loads it by path and can be offline."""

from pathlib import Path

from arithlens.models.sources import locate


def fetch_model(
    source: str,
    revision: str | None,
    base: str | None,
    base_pin: str | None,
    tokenizer: str | None,
    pointer: Path,
) -> None:
    locate(source, revision, base=base, base_pin=base_pin, tokenizer=tokenizer).save(pointer)
