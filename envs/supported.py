"""Whether requirements.lock can be installed here. ./run asks before it installs anything.

This must run on Pythons that are too old, so it uses no recent syntax.
"""

import platform
import shutil
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

# The limits are those of these releases' wheels. No other package of the lock sets a tighter one.
DERIVED_FROM = ("torch==2.13.0", "numpy==2.4.6", "safetensors==0.8.0", "immutables==0.21")
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_MACOS, OLDEST_GLIBC = (14,), (2, 28)
# Snakemake needs immutables, which is built from its C source after this version.
NEWEST_WITHOUT_COMPILER = (3, 13)
OTHER_PYTHON = "Name another, as in PYTHON=python3.13 ./run"
LINUX = "run it on Linux, or in a container such as python:3.13"


def numbers(version: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def dotted(version: "tuple[int, ...]") -> str:
    return ".".join(map(str, version))


def python_fault() -> "str | None":
    version = numbers(platform.python_version())
    if not OLDEST_PYTHON <= version <= NEWEST_PYTHON:
        return (
            f"This is Python {dotted(version)}, and the locked packages are built for "
            f"{dotted(OLDEST_PYTHON)} to {dotted(NEWEST_PYTHON)}. {OTHER_PYTHON}"
        )
    if platform.python_implementation() != "CPython":
        return (
            f"This is {platform.python_implementation()}, and torch needs CPython. {OTHER_PYTHON}"
        )
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        return f"This Python is free-threaded, and safetensors is not built for it. {OTHER_PYTHON}"
    if not find_spec("ensurepip"):
        return (
            "This Python cannot make a virtual environment. On Debian or Ubuntu, install the "
            f"package python{dotted(version)}-venv."
        )
    if version > NEWEST_WITHOUT_COMPILER and not can_compile():
        return (
            f"On Python {dotted(version)}, the package immutables must be compiled. Install a C "
            "compiler and Python's headers, or use PYTHON=python3.13 ./run"
        )
    return None


def can_compile() -> bool:
    compiler = (sysconfig.get_config_var("CC") or "cc").split()[0]
    return bool(shutil.which(compiler)) and Path(sysconfig.get_path("include"), "Python.h").exists()


def platform_fault() -> "str | None":
    system, machine = platform.system(), platform.machine()
    if system == "Darwin":
        if machine != "arm64":
            return (
                "torch is not built for Intel Macs, nor for a Python that runs under Rosetta. On "
                f"Apple silicon, name an arm64 Python with PYTHON=. Otherwise, {LINUX}."
            )
        if numbers(platform.mac_ver()[0]) < OLDEST_MACOS:
            return (
                f"This is macOS {platform.mac_ver()[0]}, and torch needs {dotted(OLDEST_MACOS)} "
                f"or later. Update macOS, or {LINUX}."
            )
        return None
    if system != "Linux":
        return f"This is {system}, and arithlens needs Linux or macOS. On Windows, use WSL."
    if machine not in ("x86_64", "aarch64") or sys.maxsize < 2**32:
        return f"This is {machine}, and torch needs a 64-bit Python on x86_64 or aarch64. Use one."
    library, version = platform.libc_ver()
    if library != "glibc" or numbers(version) < OLDEST_GLIBC:
        found = f"glibc {version}" if library == "glibc" else "no glibc"
        return (
            f"This Linux has {found}, and torch needs glibc {dotted(OLDEST_GLIBC)} or later. Use a "
            "newer distribution, or a container such as python:3.13."
        )
    return None


if __name__ == "__main__":
    faults = [fault for fault in (platform_fault(), python_fault()) if fault]
    if faults:
        sys.exit("\n".join(["arithlens cannot be installed here.", *faults]))
