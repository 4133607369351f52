import pytest

from arithlens.errors import InputError
from arithlens.workflow.fingerprint import Sources
from arithlens.workflow.hash_cache import RememberedSources

FILES = {
    "script": """
import arithlens as al
import lib.dotted
import lib.patches
from typing import TYPE_CHECKING
from lib import exported, whole
from lib.a import used
from lib.star import *
from loose import bare
if TYPE_CHECKING:
    from lib.types import Hinted
def main(hinted: "Hinted") -> Hinted:
    unused = al.Model().run()
    return used(exported, unused, lib.dotted.taken, vars(whole), starred, bare.value)
""",
    "lib/__init__": "from .inner.deep import exported, not_exported\n",
    "lib/inner/__init__": "print('parent')\n",
    "lib/inner/deep": "from ..b import relative\nexported = relative + 1\nnot_exported = 10\n",
    "lib/a": """
import math
try:
    from lib.b import tried
except ImportError:
    tried = None
LIMIT = 3
KINDS = {}
def kind(function):
    KINDS[function.__name__] = function
@kind
def filed():
    return 11
def used(*x):
    "Old words."
    from .b import Late
    unused = KINDS
    return helper(x) + Late().size + tried + unused  # old remark
def helper(x):
    return math.floor(LIMIT * x)
def unused():
    return 12
""",
    "lib/b": """
print('on import')
relative = 13
tried = 14
class Late:
    size = 4
    def called_by_a_library(self):
        return 15
""",
    "lib/whole": "anything = 16\n",
    "lib/dotted": "taken = 17\nleft = 18\n",
    "lib/patches": "import math\nmath.pi = 19\n",
    "lib/star": "starred = 20\n",
    "lib/types": "class Hinted:\n    size = 21\n",
    "loose/bare": "value = 22\n",
    "arithlens/__init__": """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from arithlens.model import Model, other
def __getattr__(name): ...
""",
    "arithlens/model": """
from torch import nn
other = 23
class Base:
    def __init__(self):
        self.inner = Network(24)
    def step(self):
        return getattr(self, "by_name")(25)
    def spare(self):
        return 26
class Model(Base):
    def run(self):
        return self.step(27)
    def by_name(self):
        return 28
    def gradients(self):
        return self.spare(29)
class Network(nn.Module):
    def forward(self):
        return 30
""",
}


def sources(folder, old="", new=""):
    assert not old or sum(text.count(old) for text in FILES.values()) == 1
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.py").write_text(text.replace(old, new))
    return Sources(folder)


def reruns(folder, old, new):
    before, after = sources(folder / "before"), sources(folder / "after", old, new)
    return before.fingerprint("script:main") != after.fingerprint("script:main")


@pytest.mark.parametrize(
    "old",
    [
        *["LIMIT = 3", "math.floor", "size = 4", "on import", "parent", "relative + 1"],
        *["11", "13", "14", "15", "16", "17", "19", "20", "22", "24", "25", "27", "28", "30"],
    ],
)
def test_code_that_can_run_counts(tmp_path, old):
    assert reruns(tmp_path, old, old + "0")


@pytest.mark.parametrize(
    "old", ["10", "12", "18", "21", "23", "26", "29", "Old words", "old remark"]
)
def test_code_that_cannot_run_does_not(tmp_path, old):
    assert not reruns(tmp_path, old, old + "0")


def test_formatting_does_not_count_and_another_library_does(tmp_path):
    assert not reruns(tmp_path / "a", "LIMIT * x", "\n        LIMIT*x\n    ")
    assert reruns(tmp_path / "b", "import math\ntry", "import numpy as math\ntry")


@pytest.mark.parametrize("entry", ["script:mian", "scirpt:main", "script"])
def test_a_misspelt_entry_is_refused(tmp_path, entry):
    with pytest.raises(InputError, match="Correct the name"):
        sources(tmp_path).fingerprint(entry)


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("def main(): eval('1')", "eval"),
        ("import importlib as i\ndef main(): i.import_module('a')", "importlib.import_module"),
        ("def main():\n from runpy import run_path", "runpy.run_path"),
        ("import sys\nsys.path.append('elsewhere')\ndef main(): ...", "sys.path"),
        ("def main(): globals()['other']()", "globals"),
    ],
)
def test_what_cannot_be_followed_is_refused(tmp_path, code, named):
    (tmp_path / "script.py").write_text(code)
    with pytest.raises(InputError, match=f"uses {named}"):
        Sources(tmp_path).fingerprint("script:main")


def test_remembered_hashes_serve_only_while_the_library_is_the_same(tmp_path, monkeypatch):
    def hashed(*edit):
        plain = sources(tmp_path, *edit).fingerprint("lib.a:used")
        return plain, RememberedSources(tmp_path / "lib", tmp_path / "hashes.json")

    for edit in ([], ["size = 4", "size = 5"], []):
        plain, remembered = hashed(*edit)
        assert remembered.fingerprint("lib.a:used") == plain
    plain, remembered = hashed()
    monkeypatch.delattr(Sources, "reach")
    assert remembered.fingerprint("lib.a:used") == plain
