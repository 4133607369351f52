"""A module's source as named pieces, and what each piece mentions. Nothing is imported or run."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

# A name and the attributes taken from it in a row: `np.linalg.norm` is ("np", "linalg", "norm").
Chain = tuple[str, ...]
# A module, and a chain within it. An empty chain is the whole module.
Reference = tuple[str, Chain]
# Stands for the statements that run on import, whatever is used of a module.
ON_IMPORT = ""
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def imported(
    statement: ast.Import | ast.ImportFrom, package: str
) -> Iterator[tuple[str, Reference]]:
    """Yield each name that an import within `package` binds, and what it stands for."""
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            top = alias.name.partition(".")[0]
            yield (alias.asname, (alias.name, ())) if alias.asname else (top, (top, ()))
        else:
            above = package.rsplit(".", statement.level - 1)[0] if statement.level else None
            module = ".".join(filter(None, [above, statement.module]))
            yield alias.asname or alias.name, (module, () if alias.name == "*" else (alias.name,))


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes below `node`, without entering functions, classes or comprehensions."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (ast.FunctionDef, ast.ClassDef, ast.Lambda, *COMPREHENSIONS)):
            yield from _in_scope(child)


def _assigned(node: ast.AST) -> set[str]:
    nodes = list(_in_scope(node))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored - {name for n in nodes if isinstance(n, ast.Global) for name in n.names}


def _strip_docstrings(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
        node.body = node.body[ast.get_docstring(node, clean=False) is not None :]
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            _strip_docstrings(child)


@dataclass
class Mentions:
    """Global `chains`, `imports` made inside the code, and `words` that could name a method."""

    package: str
    chains: set[Chain] = field(default_factory=set)
    imports: set[Reference] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def visit(self, node: ast.AST, local: frozenset[str] = frozenset()) -> None:
        chain: Chain = ()
        while isinstance(node, ast.Attribute):
            chain = (node.attr, *chain)
            node = node.value
        self.words.update(chain)
        if isinstance(node, ast.Name):
            if node.id not in local:
                self.chains.add((node.id, *chain))
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str) and node.value.isidentifier():
                self.words.add(node.value)
        elif isinstance(node, ast.Import):
            self.imports.update((alias.name, ()) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            self.imports.update(target for _, target in imported(node, self.package))
        elif isinstance(node, ast.FunctionDef):
            arguments = {n.arg for n in ast.iter_child_nodes(node.args) if isinstance(n, ast.arg)}
            inside = local | arguments | _assigned(node)
            for child in ast.iter_child_nodes(node):
                self.visit(child, inside if isinstance(child, ast.stmt) else local)
        else:
            for child in ast.iter_child_nodes(node):
                self.visit(child, local)


class Outline:
    """The statements that define each top-level name, and the names that are imported."""

    def __init__(self, source: str, file: str, package: str) -> None:
        self.package = package
        self.definitions: dict[str, list[ast.stmt]] = defaultdict(list)
        self.imports: dict[str, list[Reference]] = defaultdict(list)
        # All that importing this module imports, used or not.
        self.loads: list[Reference] = []
        tree = ast.parse(source, file)
        _strip_docstrings(tree)
        is_lazy = any(getattr(node, "name", None) == "__getattr__" for node in tree.body)
        for statement in tree.body:
            if isinstance(statement, ast.If) and _is_for_types(statement):
                # These never run, but they say where a lazy module finds its names.
                for inner in statement.body if is_lazy else []:
                    self._add(inner, loads=False)
                for inner in statement.orelse:
                    self._add(inner)
            else:
                self._add(statement)

    def _add(self, statement: ast.stmt, loads: bool = True) -> None:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias, (name, target) in zip(
                statement.names, imported(statement, self.package), strict=True
            ):
                self.imports[name].append(target)
                if loads:
                    self.loads.append(
                        (alias.name, ()) if isinstance(statement, ast.Import) else target
                    )
            return
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names = {statement.name}
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
            names = _assigned(statement)
        else:
            names = set()
        for name in names or {ON_IMPORT}:
            self.definitions[name].append(statement)


def _is_for_types(statement: ast.If) -> bool:
    return ast.unparse(statement.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING")
