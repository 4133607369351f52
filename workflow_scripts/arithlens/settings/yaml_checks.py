"""Values that YAML, or the merging of its files, silently turns into what was not typed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

KeyPath = tuple[str | int, ...]
OCTAL = re.compile(r"[-+]?0[0-7_]+")


def _nodes(node: yaml.Node | None, path: KeyPath = ()) -> Iterator[tuple[KeyPath, yaml.Node]]:
    if node is not None:
        yield path, node
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _nodes(value, (*path, key.value))
    elif isinstance(node, yaml.SequenceNode):
        for index, value in enumerate(node.value):
            yield from _nodes(value, (*path, index))


def _walk(text: str) -> list[tuple[KeyPath, yaml.Node]]:
    try:
        nodes = list(_nodes(yaml.compose(text, yaml.CSafeLoader)))
    except yaml.YAMLError:
        # Snakemake has read it, so it is JSON or a bare value that YAML cannot hold.
        return []
    return [(path, node) for path, node in nodes if path[:1] != ("mine",)]


def _where(name: str, node: yaml.Node, path: KeyPath) -> str:
    return f"{'.'.join(map(str, path))} ({name}, line {node.start_mark.line + 1})"


def repeated_keys(name: str, text: str) -> Iterator[str]:
    for path, node in _walk(text):
        first: dict[str, int] = {}
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else []:
            if key.value in first and key.value != "<<":
                yield (
                    f"{_where(name, key, (*path, key.value))}: given twice, so what line "
                    f"{first[key.value]} says would be dropped. Join the two."
                )
            first.setdefault(key.value, key.start_mark.line + 1)


def _at(config: Any, path: KeyPath) -> Any:
    try:
        for part in path:
            config = config[part]
    except (LookupError, TypeError):
        return None
    return config


def restore_empty_sections(config: dict[str, Any], texts: Sequence[str]) -> None:
    """Set each null to `{}` if that is what the last of the merged `texts` to name it says.

    Snakemake merges a mapping key by key, so an empty one leaves an earlier null as it was.
    """
    for path, node in {path: node for text in texts for path, node in _walk(text)}.items():
        if path and isinstance(node, yaml.MappingNode) and not node.value:
            section = _at(config, path[:-1])
            if isinstance(section, dict) and section.get(path[-1], {}) is None:
                section[path[-1]] = {}


def _number(node: yaml.Node) -> object:
    """Return the number that a node is read as if that prints differently, and otherwise None."""
    if not node.tag.endswith((":int", ":float")):
        return None
    value = yaml.safe_load(node.value)
    return None if str(value) == node.value else value


def misread_values(name: str, text: str, checked: Mapping[str, Any]) -> Iterator[str]:
    """Yield a message for each name that is read as a number (007, 1.10), or number as octal."""
    for path, node in _walk(text):
        entries = node.value if isinstance(node, yaml.MappingNode) else []
        misread = [key for key, _ in entries if _number(key) is not None]
        if (value := _number(node)) is not None:
            is_octal = OCTAL.fullmatch(node.value) and value != int(node.value)
            # On the command line, 010 is ten.
            parsed = [str(value), *([value, str(int(node.value))] if is_octal else [])]
            if _at(checked, path) in parsed:
                misread.append(node)
        for scalar in misread:
            fault = f"{scalar.value} would not be read as it is typed. Put quotes round it."
            yield f"{_where(name, scalar, path)}: {fault}"


def booleans_as_numbers(given: Any, checked: Any, path: KeyPath = ()) -> Iterator[str]:
    if isinstance(given, Mapping | list):
        for part in given if isinstance(given, Mapping) else range(len(given)):
            key = str(part) if isinstance(given, Mapping) else part
            yield from booleans_as_numbers(given[part], _at(checked, (key,)), (*path, key))
    elif isinstance(given, bool) and type(checked) in (int, float):
        yield f"{'.'.join(map(str, path))}: needs a number, not {str(given).lower()}."
