"""A job's log: writing it, and reading how far the job is or why it failed."""

import io
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ERROR = "Error: "
# A line of tqdm's, such as `training:  12%|#  | 480/4000 [00:31<03:47, 15step/s]`.
BAR = re.compile(r"(?P<step>.+?): +(?P<percent>\d+)%\|.*<(?P<left>[\d:]+)")


class JobLog(io.TextIOBase):
    """Writes to the file, and to the terminal with the job's name before each line.

    Progress bars go to the file alone, since the run's own line of progress quotes them.
    """

    def __init__(self, path: Path, name: str) -> None:
        self._file, self._name = path.open("wb", buffering=0), name

    def write(self, text: str) -> int:
        self.record(text)
        if not text.startswith("\r"):
            for line in filter(str.strip, text.splitlines()):
                print(f"[{self._name}] {line}", file=sys.__stderr__, flush=True)
        return len(text)

    def record(self, text: str) -> None:
        """Write to the file alone, ignoring a full disk so that the terminal still shows why."""
        with suppress(OSError):
            for line in filter(str.strip, text.splitlines()):
                self._file.write(f"{line}\n".encode(errors="replace"))


@dataclass(frozen=True)
class Bar:
    step: str
    percent: int
    seconds_left: int


def _text(log: Path) -> str:
    return log.read_text(encoding="utf-8", errors="replace") if log.is_file() else ""


def latest_bar(log: Path) -> Bar | None:
    """Return a job's unfinished progress bar, if that is the last thing that it logged."""
    found = BAR.match(_text(log).rstrip().rpartition("\n")[2])
    if not found or found["percent"] == "100":
        return None
    parts = reversed(found["left"].split(":"))
    left = sum(int(part) * 60**power for power, part in enumerate(parts))
    return Bar(found["step"], int(found["percent"]), left)


def cause(log: Path) -> str | None:
    """Return the error that a job logged last, or None if it has none, as when it was killed."""
    _, marker, message = f"\n{_text(log)}".rpartition(f"\n{ERROR}")
    return message.strip() if marker else None
