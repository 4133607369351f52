"""The `arithlens` command."""

import argparse
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from arithlens.errors import InputError
from arithlens.why_commands import add_ask, add_explain
from arithlens.workflow.host import SPARE_CACHE, use_writable_caches
from arithlens.workflow.startup import do_without_a_compiler

if TYPE_CHECKING:
    from arithlens.settings.study import Study

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package; in a checkout the package is inside the workflow.
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = str(HOME / "Snakefile")
PUBLISHED = HOME / "results" / "reference"
# No config can have these names, so no study's results are overwritten.
REBUILT, REDRAWN = Path("results/_rebuilt"), Path("results/_redrawn")
STARTERS = (
    "config.yaml",
    "presets/smoke.yaml",
    "presets/quick.yaml",
    "presets/larger.yaml",
    "presets/full.yaml",
    "presets/paper.yaml",
    "profiles/slurm/config.yaml",
    "profiles/slurm/partitions.yaml",
)


def _defaults() -> dict[str, Any]:
    return dict(yaml.safe_load((HOME / "config.yaml").read_text(encoding="utf-8")))


def pinned(source: str) -> str | None:
    """Return the commit at which the default study fetches a hub id."""
    return _defaults()["revisions"].get(source)


def run(arguments: list[str]) -> None:
    """Become Snakemake, on this folder's own Snakefile if it has one."""
    snakefile = "Snakefile" if Path("Snakefile").is_file() else SNAKEFILE
    options = ["--snakefile", snakefile, "--workflow-profile", str(HOME / "profiles" / "default")]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *options, *arguments])


def init() -> None:
    if present := [name for name in STARTERS if os.path.lexists(name)]:
        raise InputError(
            f"{present[0]} is already here, so nothing was written. Move it away, or use another "
            "folder."
        )
    for name in STARTERS:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(HOME / name, name)
    print(f"Wrote {', '.join(STARTERS)}. Edit config.yaml, then: arithlens run")


def check_gpu(model: str) -> None:
    do_without_a_compiler()
    use_writable_caches(SPARE_CACHE)
    from arithlens.doctor.gpu_check import compare_with_cpu

    table = compare_with_cpu(model, "cuda", _default_study(), pinned(model))
    print(table.to_string(index=False))
    if not table.agrees.all():
        raise InputError("The GPU's numbers differ from the CPU's. Check the driver.")


def publish(folder: Path, alone: bool, replace: bool) -> None:
    from arithlens.doctor.reference_jobs import write_measured_jobs
    from arithlens.publishing.publish import publish as add
    from arithlens.publishing.publish import results_of
    from arithlens.publishing.reference import Reference
    from arithlens.spec.catalogue import included_by

    if not (HOME / ".git").exists():
        raise InputError(
            "Publishing rewrites a checkout's results/reference. Run it as ./run publish."
        )
    catalogue = included_by(Path(SNAKEFILE))
    added = add(folder, HOME, _default_study(), catalogue, alone, replace)
    write_measured_jobs(PUBLISHED, Reference.read(PUBLISHED, catalogue).runs, results_of(folder))
    print("Published:", *added, sep="\n  ")


def reference(figure: str | None, width: float | None, configfile: Path | None) -> None:
    use_writable_caches(SPARE_CACHE)
    from arithlens.publishing.rebuild import rebuild, redraw
    from arithlens.publishing.reference import Reference
    from arithlens.spec.catalogue import included_by

    catalogue, style = included_by(Path(SNAKEFILE)), _default_study(configfile, width)
    catalogue.check_titles(style.figures.titles)
    published = Reference.read(PUBLISHED, catalogue)
    if not published.parts:
        raise InputError("The reference comes with a checkout. Run this there, as ./run reference.")
    if figure:
        print(f"The figure is {redraw(published, style, catalogue, figure, REDRAWN)}")
    else:
        print(f"The report is {rebuild(published, style, catalogue, REBUILT)}")


def compare(run: Path, other: Path) -> None:
    from arithlens.publishing.comparison import REVERSED, compare_verdicts, in_words

    if other == PUBLISHED and not other.exists():
        raise InputError("The reference comes with a checkout. Name its results/reference as well.")
    compared = compare_verdicts(run, other)
    print(in_words(compared))
    sys.exit(int(REVERSED in set(compared.outcome)))


def _default_study(configfile: Path | None = None, width: float | None = None) -> "Study":
    """Return the default config, with the `figures` of `configfile` and the `width`, if given."""
    from arithlens.settings.study import validate

    config = _defaults()
    wide = {} if width is None else {"width": width}
    if configfile is None:
        return validate(config | {"figures": config["figures"] | wide})
    try:
        text = configfile.read_text(encoding="utf-8-sig")
        config["figures"] |= yaml.safe_load(text)["figures"] | wide
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise InputError(f"{configfile} cannot be read: {error}") from None
    except (KeyError, TypeError):
        raise InputError(
            f"{configfile} has no section `figures`, the one that counts here."
        ) from None
    return validate(config, [(str(configfile), text)])


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        run(sys.argv[2:])
    if sys.argv[1:2] == ["doctor"]:
        run(sys.argv[1:])
    parser = argparse.ArgumentParser(
        prog="arithlens", description="How transformers fail at arithmetic."
    )
    commands = parser.add_subparsers(required=True)
    commands.add_parser("run", help="run the study in this folder; all arguments go to Snakemake")
    commands.add_parser("doctor", help="check this machine for a run; takes the arguments of run")
    commands.add_parser("init", help="write a config to edit").set_defaults(command=init)
    add_explain(commands.add_parser("explain", help="say why a model's answers are wrong"))
    add_ask(commands.add_parser("ask", help="ask a model, and say why its answers are wrong"))
    check = commands.add_parser("check-gpu", help="compare a GPU's numbers with the CPU's")
    check.add_argument("model", nargs="?", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    check.set_defaults(command=check_gpu)
    copy = commands.add_parser("publish", help="add what a run has finished to the reference")
    copy.add_argument("folder", nargs="?", type=Path, default=Path("results/default"))
    copy.add_argument("--alone", action="store_true", help="keep nothing of the present reference")
    copy.add_argument("--replace", action="store_true", help="allow published rows to be lost")
    copy.set_defaults(command=publish)
    again = commands.add_parser("reference", help="rebuild the published figures and report")
    again.add_argument("figure", nargs="?", help="draw only this one, such as addition_fig05")
    again.add_argument("--width", type=float, help="in inches")
    again.add_argument("--configfile", type=Path, help="a config whose `figures` are used")
    again.set_defaults(command=reference)
    beside = commands.add_parser("compare", help="set a run's verdicts beside the published ones")
    beside.add_argument("run", nargs="?", type=Path, default=Path("results/default"))
    beside.add_argument(
        "other", nargs="?", type=Path, default=PUBLISHED, help="another run instead"
    )
    beside.set_defaults(command=compare)
    arguments = vars(parser.parse_args())
    try:
        arguments.pop("command")(**arguments)
    except InputError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
