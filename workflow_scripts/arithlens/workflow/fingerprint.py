"""A hash of the code that a job can run, which Snakemake compares to decide on a rerun.

Snakemake sees a script's timestamp and nothing of what it imports. This follows names instead: from
the job's function to each top-level definition that it mentions, and on from there, through any
form of import. Comments, docstrings, formatting and timestamps count for nothing.

A method of one of the library's plain classes counts only if the job's code mentions its name
somewhere. Any other class counts whole, because another library may call into it.
"""

import ast
import copy
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from arithlens.errors import InputError
from arithlens.workflow.outline import ON_IMPORT, Chain, Mentions, Outline, Reference

# Ways to run code that its source does not name.
UNFOLLOWABLE = [
    *["builtins.exec", "builtins.eval", "builtins.globals", "builtins.__import__"],
    *["importlib.import_module", "importlib.util", "pkgutil.resolve_name", "runpy"],
    *["sys.modules", "sys.path"],
]
# These use them on code that is hashed by other means: users' files, and the public names.
EXEMPT = ("arithlens.io.plugins", "arithlens")


@dataclass(frozen=True)
class Piece:
    """What a reference adds to a hash. Each of `methods` is added once its name is mentioned."""

    label: str
    code: str = ""
    references: frozenset[Reference] = frozenset()
    words: frozenset[str] = frozenset()
    methods: dict[str, "Piece"] = field(default_factory=dict)


class Sources:
    """The Python files under some folders. Modules that lie elsewhere are not followed."""

    def __init__(self, *roots: Path) -> None:
        self.roots = list(roots)
        self._texts: dict[Path, str] = {}
        self._outlines: dict[str, Outline | None] = {}
        self._pieces: dict[Reference, Piece] = {}
        self._hashes: dict[tuple[str, ...], str] = {}

    def add_root(self, root: Path) -> None:
        self.roots.append(root)
        self._outlines = {name: outline for name, outline in self._outlines.items() if outline}
        self._pieces.clear()

    def text(self, path: Path) -> str:
        """Return a file's text as first read, so that an edit during planning is not half seen."""
        if path not in self._texts:
            self._texts[path] = path.read_text(encoding="utf-8-sig")
        return self._texts[path]

    def outline(self, module: str) -> Outline | None:
        if module not in self._outlines:
            self._outlines[module] = self._read(module)
        return self._outlines[module]

    def _read(self, module: str) -> Outline | None:
        for root in self.roots:
            stem = root.joinpath(*module.split("."))
            for path, package in (
                (stem / "__init__.py", module),
                (stem.with_suffix(".py"), module.rpartition(".")[0]),
            ):
                if path.is_file():
                    try:
                        return Outline(self.text(path), str(path), package)
                    except SyntaxError as error:
                        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
        # A folder without an __init__.py is a package too.
        is_folder = any(root.joinpath(*module.split(".")).is_dir() for root in self.roots)
        return Outline("", module, module) if is_folder else None

    def parameters(self, entry: str) -> dict[str, str] | None:
        """Return each parameter's annotation for the function `module:name`, if that exists."""
        module, _, name = entry.partition(":")
        outline = self.outline(module)
        for statement in reversed(outline.definitions.get(name, []) if outline else []):
            if isinstance(statement, ast.FunctionDef):
                arguments = [*statement.args.args, *statement.args.kwonlyargs]
                return {a.arg: ast.unparse(a.annotation) if a.annotation else "" for a in arguments}
        return None

    def fingerprint(self, *entries: str) -> str:
        """Return a hash of all the code that these definitions, each `module:name`, can reach."""
        if entries not in self._hashes:
            code = sorted(
                {(piece.label, piece.code) for piece in self.reach(*entries) if piece.code}
            )
            self._hashes[entries] = hashlib.sha256(repr(code).encode()).hexdigest()[:16]
        return self._hashes[entries]

    def reach(self, *entries: str) -> Iterator[Piece]:
        seen: set[Reference] = set()
        for module, _, name in (entry.partition(":") for entry in entries):
            outline = self.outline(module)
            if not name or outline is None or name not in {*outline.definitions, *outline.imports}:
                raise InputError(f"There is no {name} in {module}. Correct the name.")
            seen.add((module, (name,)))
        pending = [self._piece(reference) for reference in seen]
        words: set[str] = set()
        waiting: dict[str, list[Piece]] = defaultdict(list)
        while pending:
            piece = pending.pop()
            yield piece
            pending += map(self._piece, piece.references - seen)
            seen |= piece.references
            words |= piece.words
            for name, method in piece.methods.items():
                waiting[name].append(method)
            for name in (piece.words | piece.methods.keys()) & words & waiting.keys():
                pending += waiting.pop(name)

    def _piece(self, reference: Reference) -> Piece:
        if reference not in self._pieces:
            self._pieces[reference] = self._resolve(*reference)
        return self._pieces[reference]

    def _resolve(self, module: str, chain: Chain) -> Piece:
        outline = self.outline(module)
        if outline is None:
            return Piece(module)
        if not chain:
            names = [*outline.definitions, *outline.imports, ON_IMPORT]
            return Piece(module, references=frozenset((module, (name,)) for name in names))
        name, rest = chain[0], chain[1:]
        if name == ON_IMPORT:
            return self._on_import(module, outline)

        targets = outline.imports.get(name, [])
        references = {(other, (*start, *rest)) for other, start in targets}
        if outline.package == module and self.outline(f"{module}.{name}"):
            references.add((f"{module}.{name}", rest))
        statements = outline.definitions.get(name, [])
        if statements and rest:
            references.add((module, (name,)))
        elif not statements and not references:
            # It can only come from a star import or a conditional definition.
            references.add((module, ()))
        references.add((module, (ON_IMPORT,)))
        label = f"{module}:{name}"
        piece = self._definition(label, module, [] if rest else statements)
        code = piece.code + (repr(targets) if targets else "")
        return Piece(label, code, piece.references | references, piece.words, piece.methods)

    def _on_import(self, module: str, outline: Outline) -> Piece:
        """Return what importing a module runs: its top-level statements, and its imports'."""
        piece = self._code(f"{module}:", module, outline.definitions.get(ON_IMPORT, []))
        modules = {".".join([other, *chain[:n]]) for other, chain in outline.loads for n in (0, 1)}
        modules.add(module.rpartition(".")[0] or module)
        references: set[Reference] = {
            (other, (ON_IMPORT,)) for other in modules if self.outline(other.partition(".")[0])
        }
        references.update(outline.imports.get("*", []))
        # A decorator of the project's own may file its function where no name leads.
        for name, statements in outline.definitions.items():
            decorators = Mentions(outline.package)
            for statement in statements:
                for decorator in getattr(statement, "decorator_list", []):
                    decorators.visit(decorator)
            if any(self._is_ours(outline, chain[0]) for chain in decorators.chains):
                references.add((module, (name,)))
        return Piece(piece.label, piece.code, piece.references | references, piece.words)

    def _is_ours(self, outline: Outline, name: str) -> bool:
        targets = outline.imports.get(name, [])
        return name in outline.definitions or any(self.outline(other) for other, _ in targets)

    def _definition(self, label: str, module: str, statements: list[ast.stmt]) -> Piece:
        whole = statements[0] if len(statements) == 1 else None
        if not isinstance(whole, ast.ClassDef) or not self._is_plain(module, whole.name):
            return self._code(label, module, statements)
        shell = copy.copy(whole)
        methods: dict[str, list[ast.stmt]] = defaultdict(list)
        shell.body = []
        for member in whole.body:
            is_method = isinstance(member, ast.FunctionDef) and not member.name.startswith("__")
            (methods[getattr(member, "name", "")] if is_method else shell.body).append(member)
        piece = self._code(label, module, [shell])
        pieces = {name: self._code(f"{label}.{name}", module, m) for name, m in methods.items()}
        return Piece(label, piece.code, piece.references, piece.words, pieces)

    def _is_plain(self, module: str, name: str) -> bool:
        """Return whether this is a class of the library's with no base in another library."""
        outline = self.outline(module)
        if outline is None or module.partition(".")[0] != "arithlens":
            return False
        if name in outline.imports:
            return all(
                chain and self._is_plain(other, chain[0]) for other, chain in outline.imports[name]
            )
        return name in outline.definitions and all(
            isinstance(statement, ast.ClassDef)
            and all(self._is_plain(module, ast.unparse(base)) for base in statement.bases)
            for statement in outline.definitions[name]
        )

    def _code(self, label: str, module: str, statements: list[ast.stmt]) -> Piece:
        outline = self.outline(module)
        assert outline is not None
        mentions = Mentions(outline.package)
        for statement in statements:
            mentions.visit(statement)
        references, outside = set(mentions.imports), set(mentions.imports)
        for name, *rest in mentions.chains:
            if name in outline.definitions or name in outline.imports:
                references.add((module, (name, *rest)))
                outside.update((m, (*start, *rest)) for m, start in outline.imports.get(name, []))
            else:
                outside.add(("builtins", (name,)))
        if module not in EXEMPT:
            _refuse_unfollowable(label, outside)
        code = "\n".join(map(ast.unparse, statements))
        return Piece(label, code, frozenset(references), frozenset(mentions.words))


def _refuse_unfollowable(label: str, references: set[Reference]) -> None:
    for module, chain in references:
        used = ".".join([module, *chain, ""])
        for dynamic in UNFOLLOWABLE:
            if used.startswith(f"{dynamic}.") or used == "importlib.":
                raise InputError(
                    f"{label.removesuffix(':')} uses {used.removeprefix('builtins.')[:-1]}, so "
                    "there is no telling what code it runs, or when to run it again. Use a plain "
                    "import."
                )
