"""A Snakemake logger plugin that reports a run's progress in place of ten lines a job.

Snakemake loads the plugins of `--logger` from installed packages, before it reads a Snakefile. A
checkout need not be installed, and that option is the user's, so the Snakefile attaches this one.
"""

import logging
import threading
from dataclasses import dataclass

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

from arithlens.workflow.progress import Progress

EVERY_SECONDS = 20
ROUTINE = (
    *(LogEvent.JOB_INFO, LogEvent.GROUP_INFO, LogEvent.JOB_STARTED),
    *(LogEvent.JOB_FINISHED, LogEvent.PROGRESS),
)
# Routine messages that have no event.
CHATTER = ("Select jobs to execute", "Removing output files of failed job")


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    progress: Progress


class LogHandler(LogHandlerBase):
    """Tells `Progress` of each job's events, and shows only the messages that add to its lines."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False
    settings: LogHandlerSettings

    def __post_init__(self) -> None:
        self._terminal: logging.Handler = logging.NullHandler()
        self._ended = threading.Event()

    def emit(self, record: logging.LogRecord) -> None:
        progress, fields = self.settings.progress, vars(record)
        if self.common_settings.verbose or self._is_news(record):
            self._terminal.handle(record)
        match fields.get("event"):
            case LogEvent.JOB_INFO:
                progress.start(fields["jobid"])
            case LogEvent.JOB_FINISHED:
                progress.finish(fields["job_id"])
            case LogEvent.JOB_ERROR | LogEvent.GROUP_ERROR:
                progress.fail([job["jobid"] for job in fields.get("job_error_info", [fields])])

    def _is_news(self, record: logging.LogRecord) -> bool:
        event, text = getattr(record, "event", None), str(record.msg)
        if event == LogEvent.JOB_ERROR:
            return not self.settings.progress.cause(vars(record)["jobid"])
        is_failed_script = event == LogEvent.ERROR and "run_job.py" in text and "Command '" in text
        return not (event in ROUTINE or is_failed_script or text.startswith(CHATTER))

    def attach(self, logger: logging.Logger) -> None:
        """Take the place of the handler that writes to the terminal, and begin to report.

        There is none if a user's own logger plugin writes there, which then shows our lines.
        """
        for handler in logger.handlers:
            is_file = isinstance(handler, logging.FileHandler)
            if isinstance(handler, logging.StreamHandler) and not is_file:
                self._terminal = handler
                break
        logger.removeHandler(self._terminal)
        logger.addHandler(self)
        threading.Thread(target=self._report, daemon=True).start()

    def _report(self) -> None:
        while not self._ended.wait(EVERY_SECONDS):
            with self.lock:  # type: ignore[union-attr]
                self.settings.progress.say(self.settings.progress.status())

    def close(self) -> None:
        self._ended.set()
        super().close()
