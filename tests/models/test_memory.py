import platform

import psutil
import pytest

from arithlens.models.memory import release_freed_memory


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators need no help")
def test_holes_between_kept_results_go_back_to_the_system():
    blocks = [b"x" * (50_000 + size) for size in range(2000)]
    kept = blocks[::20]
    del blocks
    before = psutil.Process().memory_info().rss
    release_freed_memory()
    # Nineteen in twenty of the 100 MB were freed.
    assert before - psutil.Process().memory_info().rss > 70e6
    assert all(set(block) == set(b"x") for block in kept)
