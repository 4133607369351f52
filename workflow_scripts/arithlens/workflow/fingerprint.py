"""A hash of the code that a job can reach, which Snakemake compares to decide on a rerun.

Snakemake sees a script's timestamp and nothing of what it imports. This follows names instead: from
the script to each top-level definition that it mentions, and on from there, across modules. So an
edit reruns the jobs that use the edited function or class, and comments, docstrings, formatting
and timestamps rerun nothing.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

Symbol = tuple[str, str]
# Pseudo-names: every definition in a module, and the statements that define no name.
EVERYTHING, PREAMBLE = "*", ""


def _strip_docstrings(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
        node.body = node.body[ast.get_docstring(node, clean=False) is not None :]
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            _strip_docstrings(child)


def _bindings(statement: ast.stmt) -> Iterator[tuple[str, ast.stmt]]:
    """The names that a top-level statement defines, each with the code that defines it."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name, statement
    elif isinstance(statement, ast.ImportFrom):
        for alias in statement.names:
            yield alias.asname or alias.name, ast.ImportFrom(statement.module, [alias], 0)
    elif isinstance(statement, ast.Import):
        for alias in statement.names:
            yield (alias.asname or alias.name).split(".")[0], ast.Import([alias])
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        stored = [
            n.id
            for n in ast.walk(statement)
            if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        ]
        for name in stored or [PREAMBLE]:
            yield name, statement
    else:
        yield PREAMBLE, statement


@cache
def _definitions(root: Path, module: str) -> dict[str, list[ast.stmt]]:
    """Empty for a module that is not the project's."""
    path = root / f"{module.replace('.', '/')}.py"
    definitions = defaultdict(list)
    if path.is_file():
        tree = ast.parse(path.read_text(encoding="utf-8"))
        _strip_docstrings(tree)
        for statement in tree.body:
            for name, code in _bindings(statement):
                definitions[name].append(code)
    return dict(definitions)


@cache
def _inspect(root: Path, symbol: Symbol) -> tuple[str, set[Symbol]]:
    """A symbol's code, and the symbols that it may refer to."""
    module, name = symbol
    definitions = _definitions(root, module)
    if name == EVERYTHING:
        return "", {(module, own) for own in definitions}
    code = definitions.get(name, [])
    uses = {(module, PREAMBLE)} if definitions else set()
    for node in (node for statement in code for node in ast.walk(statement)):
        if isinstance(node, ast.Name) and node.id in definitions:
            uses.add((module, node.id))
        elif isinstance(node, ast.Import):
            uses |= {(alias.name, EVERYTHING) for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                uses |= {(node.module, alias.name), (f"{node.module}.{alias.name}", EVERYTHING)}
    return "\n".join(map(ast.unparse, code)), uses


@cache
def fingerprint(root: Path, *entries: str) -> str:
    """`entries` are modules under `root`, or single definitions written `module:name`."""
    pending = [
        (module, name or EVERYTHING) for module, _, name in (e.partition(":") for e in entries)
    ]
    reached: dict[Symbol, str] = {}
    while pending:
        symbol = pending.pop()
        if symbol not in reached:
            reached[symbol], uses = _inspect(root, symbol)
            pending += uses
    code = sorted(item for item in reached.items() if item[1])
    return hashlib.sha256(repr(code).encode()).hexdigest()[:16]
