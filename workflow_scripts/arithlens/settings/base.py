"""Building blocks of the config schema."""

from collections.abc import Hashable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

T = TypeVar("T", bound=Hashable)


def _distinct(values: list[T]) -> list[T]:
    if len(set(values)) < len(values):
        raise ValueError("lists an entry twice; keep one of each")
    return values


def _function(reference: str) -> str:
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise ValueError("should look like my_file.py:my_function")
    if not Path(file).expanduser().is_file():
        raise ValueError(f"{file} does not exist; give its path from where you run")
    return f"{Path(file).expanduser()}:{name}"


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(
            f"{name!r} is no encoding; common ones are utf-8, cp1252 and utf-16"
        ) from None
    return name


Encoding = Annotated[str, AfterValidator(_encoding)]
Function = Annotated[str, AfterValidator(_function)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
# Every size has a limit, far above real use, so that a slip of the finger is refused at once.
Count = Annotated[int, Field(gt=0, le=1_000_000)]
Small = Annotated[int, Field(gt=0, le=10_000)]
Index = Annotated[int, Field(ge=0, le=10_000)]
Positive = Annotated[float, Field(gt=0, le=1e6)]
NonNegative = Annotated[float, Field(ge=0, le=1e6)]
Share = Annotated[float, Field(gt=0, lt=1)]
Percent = Annotated[int, Field(ge=0, lt=100)]
Precision = Literal["auto", "fast", "float64", "float32", "bfloat16", "float16"]
# Names become parts of paths and of commands.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=80)]
Distinct = Annotated[list[T], AfterValidator(_distinct), Field(max_length=1000)]
Several = Annotated[list[T], AfterValidator(_distinct), Field(min_length=1, max_length=1000)]


class Section(BaseModel):
    """A part of the config. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
