"""What YAML silently reads otherwise than it was typed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

Place = tuple[str | int, ...]
OCTAL = re.compile(r"[-+]?0[0-7_]+")


def _nodes(node: yaml.Node | None, place: Place = ()) -> Iterator[tuple[Place, yaml.Node]]:
    if node is not None:
        yield place, node
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _nodes(value, (*place, key.value))
    elif isinstance(node, yaml.SequenceNode):
        for index, value in enumerate(node.value):
            yield from _nodes(value, (*place, index))


def _walk(text: str) -> list[tuple[Place, yaml.Node]]:
    try:
        nodes = list(_nodes(yaml.compose(text, yaml.CSafeLoader)))
    except yaml.YAMLError:
        # Snakemake has read it, so it is JSON or a bare value that YAML cannot hold.
        return []
    return [(place, node) for place, node in nodes if place[:1] != ("mine",)]


def _where(name: str, node: yaml.Node, place: Place) -> str:
    return f"{'.'.join(map(str, place))} ({name}, line {node.start_mark.line + 1})"


def repeated_keys(name: str, text: str) -> Iterator[str]:
    for place, node in _walk(text):
        first: dict[str, int] = {}
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else []:
            if key.value in first and key.value != "<<":
                yield (
                    f"{_where(name, key, (*place, key.value))}: given twice, so what line "
                    f"{first[key.value]} says would be dropped. Join the two."
                )
            first.setdefault(key.value, key.start_mark.line + 1)


def _at(config: Any, place: Place) -> Any:
    try:
        for part in place:
            config = config[part]
    except (LookupError, TypeError):
        return None
    return config


def _number(node: yaml.Node) -> object:
    """The number that a node is read as, if it is one and is not written as it was typed."""
    if not node.tag.endswith((":int", ":float")):
        return None
    value = yaml.safe_load(node.value)
    return None if str(value) == node.value else value


def misread_values(name: str, text: str, checked: Mapping[str, Any]) -> Iterator[str]:
    """Names such as 007 and 1.10, which become numbers, and numbers such as 010, which is octal."""
    for place, node in _walk(text):
        slips = (
            [(place, key) for key, _ in node.value] if isinstance(node, yaml.MappingNode) else []
        )
        slips = [(own, key) for own, key in slips if _number(key) is not None]
        if (value := _number(node)) is not None:
            is_octal = OCTAL.fullmatch(node.value) and value != int(node.value)
            # On the command line, 010 is ten.
            readings = [str(value), *([value, str(int(node.value))] if is_octal else [])]
            slips += [(place, node)] * (_at(checked, place) in readings)
        for own, slip in slips:
            fault = f"{slip.value} would not be read as it is typed. Put quotes round it."
            yield f"{_where(name, slip, own)}: {fault}"


def truths_as_numbers(given: Any, checked: Any, place: Place = ()) -> Iterator[str]:
    if isinstance(given, Mapping | list):
        for part in given if isinstance(given, Mapping) else range(len(given)):
            key = str(part) if isinstance(given, Mapping) else part
            yield from truths_as_numbers(given[part], _at(checked, (key,)), (*place, key))
    elif isinstance(given, bool) and type(checked) in (int, float):
        yield f"{'.'.join(map(str, place))}: needs a number, not {str(given).lower()}."
