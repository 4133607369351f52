"""A hash of a function that the config names as `my_file.py:my_function`, with all that it uses."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from arithlens.errors import InputError
from arithlens.io.checksums import Checksums
from arithlens.workflow.bytecode import is_installed
from arithlens.workflow.fingerprint import Sources
from arithlens.workflow.outline import imported


def _module_files(root: Path, dotted: list[str]) -> Iterator[Path]:
    """Yield the files that Python runs to import this from `root`."""
    for end in range(len(dotted) + 1):
        stem = root.joinpath(*dotted[:end])
        yield from filter(Path.is_file, [stem / "__init__.py", Path(f"{stem}.py")])


def _parsed(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), str(file))
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}.") from None


def _named_files(file: Path, tree: ast.Module, roots: list[Path]) -> Iterator[Path]:
    """Yield the user's modules that `file` imports, and the data files that its strings name."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            paths = (folder / node.value for folder in (Path(), file.parent))
            yield from filter(os.path.isfile, paths)
        elif isinstance(node, ast.Import):
            for root, alias in ((root, alias) for root in roots for alias in node.names):
                yield from _module_files(root, alias.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            places = file.resolve().parents[node.level - 1 : node.level] if node.level else roots
            module = node.module.split(".") if node.module else []
            for root, alias in ((root, alias) for root in places for alias in node.names):
                yield from _module_files(root, [*module, alias.name])


def _library_names(tree: ast.Module, library: Sources) -> Iterator[str]:
    """Yield the definitions of arithlens that a module imports or takes from it, as module:name."""
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for _, (module, chain) in imported(node, ""):
                candidates = [(module, name) for name in chain]
                candidates += [(".".join([module, *chain]), name) for name in attributes]
                for home, name in candidates:
                    outline = library.outline(home) if home.startswith("arithlens") else None
                    if outline and (name in outline.definitions or name in outline.imports):
                        yield f"{home}:{name}"


def plugin_hash(reference: str, library: Sources, checksums: Checksums) -> str:
    """Hash the function's file, the user's files that it leads to, and the library code it uses."""
    first = Path(reference.rpartition(":")[0])
    places = [first.parent, Path(), *map(Path, sys.path)]
    roots = [place for place in places if not is_installed(place)]
    seen, pending, names = {first.resolve()}, [first], set[str]()
    while pending:
        file = pending.pop()
        if file.suffix == ".py":
            tree = _parsed(file)
            names.update(_library_names(tree, library))
            found = {path.resolve() for path in _named_files(file, tree, roots)}
            new = {path for path in found - seen if not is_installed(path)}
            seen |= new
            pending += new
    # In the order of their paths, which stay out of the hash so that the folder can be moved.
    parts = [checksums.of_file(path) for path in sorted(seen)]
    if names:
        parts.append(library.fingerprint(*sorted(names)))
    return parts[0] if len(parts) == 1 else hashlib.sha256(repr(parts).encode()).hexdigest()
