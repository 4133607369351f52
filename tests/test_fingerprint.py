import pytest

from arithlens.workflow.fingerprint import fingerprint

FILES = {
    "script": "from lib.a import used\nfrom lib import whole\nused(whole.anything)\n",
    "lib/a": '''
import math
LIMIT = 3
def used(x):
    """Old words."""
    from lib.b import Late
    return helper(x) + Late().size  # old remark
def helper(x):
    return math.floor(LIMIT * x)
def unused():
    return 1
''',
    "lib/b": "print('on import')\nclass Late:\n    size = 4\n",
    "lib/whole": "anything = 5\n",
}


def hashed(folder, old="", new=""):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.py").write_text(text.replace(old, new))
    return fingerprint(folder, "script")


@pytest.mark.parametrize(
    ("old", "new", "reruns"),
    [
        ("LIMIT = 3", "LIMIT = 4", True),
        ("math.floor", "math.ceil", True),
        ("import math", "import numpy as math", True),
        ("size = 4", "size = 5", True),
        ("on import", "changed", True),
        ("anything = 5", "anything = 6", True),
        ("return 1", "return 2", False),
        ("Old words", "New words", False),
        ("old remark", "new remark", False),
        ("LIMIT * x", "\n        LIMIT*x\n    ", False),
    ],
)
def test_only_reachable_code_counts(tmp_path, old, new, reruns):
    assert (hashed(tmp_path / "before") != hashed(tmp_path / "after", old, new)) == reruns
