"""Telling the user which finished results a run is about to replace."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from arithlens.io.files import read_record

# Folders with a file for each job and table, which are counted and not listed.
INTERMEDIATE = ("analyses", "datasets", "measurements")


def changed_keys(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    """Yield the dotted keys at which two configs differ."""
    for key in {**before, **now}:
        old, new = before.get(key), now.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from (f"{key}.{inner}" for inner in changed_keys(old, new))
        elif old != new:
            yield key


def _listing(results: Path, outputs: Iterable[Path]) -> list[str]:
    folders = defaultdict(list)
    for path in sorted(outputs):
        first, *rest = path.relative_to(results).parts
        folders[f"{first}/: " if rest else ""].append("/".join(rest) or first)
    lines = []
    for folder, names in sorted(folders.items()):
        if folder.partition("/")[0] in INTERMEDIATE:
            makers = ", ".join(dict.fromkeys(name.partition("/")[0] for name in names))
            lines.append(f"{folder}{len(names)} under {makers}")
        else:
            # A figure's PDF and CSV go with its PNG.
            pictures = {name[:-4] for name in names if name.endswith(".png")}
            shown = [n for n in names if n.endswith(".png") or n[:-4] not in pictures]
            lines.append(folder + ", ".join(shown))
    return lines


def replacement_notice(results: Path, outputs: Iterable[Path], config: Mapping[str, Any]) -> str:
    """List those of the pending jobs' `outputs` that exist in `results`. Empty if none does."""
    finished = [path for path in outputs if path.is_relative_to(results) and path.exists()]
    if not finished:
        return ""
    heading = f"This run will replace these finished results in {results}"
    earlier = read_record(results / "provenance.json").get("config", config)
    if keys := list(changed_keys(earlier, config)):
        heading += (
            f". The last run there had another config, which differs in {', '.join(keys)}. "
            "To keep both, give this one another `name`"
        )
    wrap = textwrap.TextWrapper(100, break_long_words=False, break_on_hyphens=False)
    lines = [wrap.fill(f"{heading}.")]
    wrap.initial_indent, wrap.subsequent_indent = "  ", "    "
    return "\n".join([*lines, *map(wrap.fill, _listing(results, finished))])
