"""What a rule file asks of a folder: the call of one of its jobs, and the files of its tables."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from arithlens.errors import InputError
from arithlens.spec.catalogue import LIBRARY, Catalogue
from arithlens.workflow.fingerprint import Sources
from arithlens.workflow.hash_cache import RememberedSources
from arithlens.workflow.startup import refusing

# Where a folder keeps its jobs. Only the second may import torch, which other environments lack.
JOB_MODULES = ("jobs", "model_jobs")
# How jobs learn where users' own analyses are.
ROOTS = "ARITHLENS_ROOTS"
HASHES = Path(".snakemake/arithlens-hashes.json")
# From a job's wildcards to its settings, by the names of its function's parameters.
Settings = Callable[[Any], Mapping[str, object]]


@dataclass(frozen=True)
class Folder:
    """A package whose jobs rules can call."""

    package: str
    sources: Sources
    catalogue: Catalogue

    def tables(self, job: str) -> dict[str, str]:
        """Return a rule's outputs: its part of each table that the job is declared to write."""
        with refusing():
            if job not in self.catalogue.jobs:
                raise InputError(f"{self.package} declares no TableJob {job}. Correct the name.")
        tables = self.catalogue.jobs[job].tables
        return {table.name: f"<run>/analyses/<job>/{table.name}.csv" for table in tables}

    def job(
        self, name: str, settings: Settings = lambda wildcards: {}, writes: str | None = None
    ) -> Callable[[Any], object]:
        """Return a rule's parameter `job`: the function to call, its settings and its code's hash.

        Snakemake reruns a job when this changes. It is one plain dict with sorted keys, because a
        change inside any other kind of object would be missed. `writes` names the TableJob whose
        tables it writes, if that has another name.
        """
        entries = [f"{self.package}.{module}:{name}" for module in JOB_MODULES]
        with refusing():
            found = [(e, known) for e in entries if (known := self.sources.parameters(e))]
            if not found:
                raise InputError(
                    f"A rule calls {name}, which is not a function in the jobs.py or model_jobs.py "
                    f"of {self.package}. Correct the name."
                )
        entry, parameters = found[0]
        writer = self.catalogue.jobs.get(writes or name)
        declared = writer.tables if writer else []
        tables = {table.name: [table.required_columns, table.all_columns] for table in declared}

        def call(wildcards: Any) -> object:
            # Snakemake would take an exception here for "no such job", and keep an old output.
            with refusing():
                given = to_jsonable_python(settings(wildcards))
                # A setting that begins with _ only decides reruns.
                if unknown := {key for key in given if key[0] != "_"} - parameters.keys():
                    raise InputError(
                        f"A rule gives {entry} the setting {min(unknown)}, which it does not take."
                    )
                named = [given[key] for key in given if parameters.get(key) == "ImportString"]
                code = self.sources.fingerprint(entry, *named)
            whole = {"function": entry, "code": code, "settings": given, "tables": tables}
            return json.loads(json.dumps(whole, sort_keys=True))

        return call


@dataclass(frozen=True)
class Library:
    """All the code that this workflow's rules can call."""

    sources: Sources = field(default_factory=lambda: RememberedSources(LIBRARY, HASHES))
    catalogue: Catalogue = field(default_factory=Catalogue)

    def folder(self, package: str) -> Folder:
        return Folder(package, self.sources, self.catalogue)

    def analysis(self, package: str, beside: Path) -> Folder:
        """Add one of the library's analyses, or the folder `package` in `beside`."""
        with refusing():
            root = LIBRARY.parent if package.startswith("arithlens.") else beside.resolve()
            folder = root.joinpath(*package.split("."))
            if not (folder / "__init__.py").is_file():
                raise InputError(f"There is no analysis {package}: {folder} has no __init__.py.")
            if root not in self.sources.roots:
                self.sources.add_root(root)
                sys.path.append(str(root))
                os.environ[ROOTS] = os.pathsep.join(map(str, self.sources.roots[1:]))
            found = find_spec(package)
            if found is None or found.origin != str(folder / "__init__.py"):
                raise InputError(f"Python already has a module {package}. Rename {folder}.")
            for figure in self.catalogue.add(package, folder).figures:
                if not self.sources.parameters(f"{package}.{figure.draw}"):
                    raise InputError(
                        f"The figure {figure.name} is drawn by {figure.draw}, and {folder} has no "
                        "such module:function."
                    )
        return self.folder(package)
