"""Who may import what, and the public names."""

import ast
import inspect
import pydoc
import re
import subprocess
import sys
from importlib import import_module

import pytest

import arithlens
from arithlens.spec.catalogue import LIBRARY, built_in, included_by
from arithlens.workflow.fingerprint import Sources
from workspaces import HOME

MODULES = {
    ".".join(path.relative_to(LIBRARY.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in LIBRARY.rglob("*.py")
}
RELEASED_PATHS = [
    "addition.activations:load_states",
    "addition.bathtub:fit_bathtub",
    "addition.corrector:load_corrector",
    "addition.extraction:trace_addition",
    "cli:SNAKEFILE",
    "errors:InputError",
    "models.subject:load_subject",
    "repair.linearity:linearity_test",
    "repair.readouts:repair_readouts",
]


def loaded_by(code):
    code += "\nimport sys; print(*sys.modules)"
    return set(
        subprocess.check_output([sys.executable, "-c", code], cwd=LIBRARY.parent, text=True).split()
    )


def test_the_snakefile_includes_every_analysis():
    assert built_in().keys() == included_by(HOME / "Snakefile").analyses.keys()


@pytest.mark.parametrize(
    ("pattern", "absent"),
    [
        (r"\.jobs$", "torch"),
        (
            r"figures$|schematics$|\.(plotting|report|verdicts|publishing)\b",
            "torch sklearn umap safetensors.torch",
        ),
        (r"\.model_jobs$", "umap matplotlib"),
        (r"\.(workflow|jobs|spec|settings)\.|\.contents$|\.sources$", "numpy pandas"),
    ],
)
@pytest.mark.slow
def test_each_kind_of_module_needs_only_its_environment(pattern, absent):
    code = "import " + ", ".join(module for module in MODULES if re.search(pattern, module))
    code += "\nfrom arithlens.spec.catalogue import built_in; built_in()"
    assert not {*absent.split(), "snakemake"} & loaded_by(code)


def test_no_method_that_the_hash_counts_by_name_is_called_only_by_other_libraries():
    texts = [
        path.read_text()
        for path in (*MODULES.values(), *HOME.glob("rules/*"), *HOME.glob("docs/*.md"))
    ]
    mentioned = set(re.findall(r"\.(\w+)", "\n".join(texts)))
    sources = Sources(LIBRARY.parent)
    classes = [
        f"{module}:{node.name}"
        for module, path in MODULES.items()
        for node in ast.parse(path.read_text()).body
        # The Snakefile's own class imports by name, and no job can reach it.
        if isinstance(node, ast.ClassDef) and node.name != "Library"
    ]
    methods = {name for entry in classes for name in next(sources.reach(entry)).methods}
    assert "gradients" in methods
    assert methods <= mentioned


def test_the_package_alone_loads_no_library_and_what_needs_no_model_no_torch():
    assert not {"numpy", "pydantic"} & loaded_by("import arithlens")
    assert "torch" not in loaded_by("import arithlens as al; al.load_states, al.fit_bathtub")


@pytest.mark.parametrize("path", RELEASED_PATHS)
def test_a_released_import_path_gives_the_public_name(path):
    module, name = path.split(":")
    value = getattr(import_module(f"arithlens.{module}"), name)
    assert value is getattr(arithlens, name)
    assert getattr(value, "__module__", f"arithlens.{module}") == f"arithlens.{module}"


def test_every_public_name_is_in_the_help_the_docs_and_the_hashs_view():
    followed = Sources(LIBRARY.parent).outline("arithlens").imports
    docs = (HOME / "docs/python.md").read_text()
    for name in arithlens.__all__:
        [(module, _)], value = followed[name], getattr(arithlens, name)
        assert getattr(import_module(module), name) is value
        assert name in arithlens.__doc__ and f"`{name}" in docs
        if inspect.isfunction(value):
            options = [p for p in inspect.signature(value).parameters if p != "subject"]
            assert [p for p in options if f"`{p}" not in value.__doc__] == [], name
    assert "load_subject(model" in pydoc.render_doc(arithlens, renderer=pydoc.plaintext)
    with pytest.raises(AttributeError):
        _ = arithlens.load_subjects
